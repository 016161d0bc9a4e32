package guide

import (
	"context"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// handoffAge is how long ago a session may have stopped and still be taken over. Later, its user has moved on.
const handoffAge = 6 * time.Hour

// Predecessor returns the last session in this worktree, if it is another client's, recent, and was on this branch.
func Predecessor(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, client string) (about index.Session, found bool) {
	filter := query.Filter{Project: p.ID, Worktree: p.Checkout.Root, InSession: true, Since: time.Now().Add(-handoffAge)}
	rows, _ := query.Newest(ctx, w.Index, filter, 20)
	// A note or a fetched page may carry a session and no client.
	at := slices.IndexFunc(rows, func(row index.Row) bool { return row.Client != "" && row.Kind != index.Doc })
	if at < 0 || rows[at].Client == client || rows[at].Branch != p.Checkout.Branch {
		return about, false
	}
	about, err := w.Index.Session(ctx, rows[at].Session)
	about.Client = rows[at].Client
	return about, err == nil
}

// Handoff renders another client's session for a new one to take over. It returns "" if that session left nothing unfinished.
func Handoff(ctx context.Context, w *workspace.Workspace, other index.Session, request Request) (string, error) {
	signals, err := gather(ctx, w, other.ID)
	if !signals.IsMidTask() {
		return "", err
	}
	signals.OtherAgent = clients.TitleOf(other.Client)
	return request.render(signals), err
}
