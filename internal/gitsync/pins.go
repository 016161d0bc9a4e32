package gitsync

import (
	"context"
	"database/sql"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/state"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// OfferedPins returns the notes that teammates have pinned, and that the user has yet to accept or decline.
func OfferedPins(ctx context.Context, w *workspace.Workspace) ([]index.Row, error) {
	p, err := w.Project(ctx)
	if err != nil {
		return nil, err
	}
	ids, err := w.Index.OfferedPins(ctx)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	return query.Oldest(ctx, w.Index, query.Filter{Project: p.ID, IDs: ids}, len(ids))
}

// AnswerPin accepts or declines a pin as it was shown. If another sync has changed its text since, it stays on offer.
func AnswerPin(ctx context.Context, w *workspace.Workspace, shown index.Row, isAccepted bool) error {
	return w.Index.Transact(ctx, func(tx *sql.Tx) error {
		isOpen, err := index.CloseOffer(tx, shown, isAccepted)
		if err != nil || !isOpen || isAccepted {
			// An accepted pin still follows its author's unpin.
			return err
		}
		return state.SetPinChoice(tx, shown.ID, false)
	})
}
