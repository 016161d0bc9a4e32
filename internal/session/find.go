package session

import (
	"context"

	"github.com/backtrail-dev/backtrail/internal/importer"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/sessionid"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// Find returns the session that a person means, caught up with its transcript, and the workspace of its worktree.
// The session is "" if no name is given and this worktree has none.
func Find(ctx context.Context, w *workspace.Workspace, name string) (there *workspace.Workspace, session string, err error) {
	p, err := w.Project(ctx)
	if err != nil {
		return w, "", err
	}
	filter := query.Filter{Project: p.ID, Worktree: p.Checkout.Root, InSession: true}
	if name != "" {
		session, err = sessionid.Complete(ctx, w.Index, name)
		if err != nil {
			return w, "", err
		}
		filter = query.Filter{Session: session}
	}
	newest, err := query.Newest(ctx, w.Index, filter, 1)
	if len(newest) == 0 {
		return w, session, err
	}
	last := newest[0]
	if last.Worktree != "" && (paths.Exists(last.Worktree) || last.Project != p.ID) {
		w = w.In(last.Worktree)
	}
	about, err := w.Index.Session(ctx, last.Session)
	if paths.Exists(about.Transcript) {
		importer.CatchUp(ctx, w, last.Session, about.Transcript)
	}
	return w, last.Session, err
}
