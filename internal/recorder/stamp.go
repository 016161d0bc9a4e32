package recorder

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// FinalizeTurn gives the rows of a session's turn their final stamps, and returns the stamp of the worktree as it is now.
func FinalizeTurn(ctx context.Context, p *ancestry.Project, session string) (string, error) {
	ctx, cancel := timeouts.ForGit(ctx)
	defer cancel()
	stamp, err := p.Settle(ctx, session, index.Restamp)
	if err != nil {
		return "", fmt.Errorf("finalize the turn: %w", index.Classify(err))
	}
	return stamp, nil
}

// PresentStamp returns the stamp for a row that belongs to no turn. If git fails, the row goes with its branch and HEAD.
func PresentStamp(ctx context.Context, w *workspace.Workspace, p *ancestry.Project) (string, error) {
	stamp, err := FinalizeTurn(ctx, p, "")
	if err == nil || errors.Is(err, index.ErrBusy) {
		return stamp, err
	}
	turn := ancestry.Turn{Time: time.Now()}
	err = w.Index.Transact(ctx, func(tx *sql.Tx) error { return p.Begin(tx, turn) })
	return p.Checkout.Provisional(turn), err
}
