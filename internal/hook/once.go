package hook

import (
	"context"
	"database/sql"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/state"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// Some clients run two sets of hooks, perhaps at the same time, or report one edit in two events. These keep each result single.

// isFirstTo reports whether no other hook has taken on a duty for an occasion. Twice is better than never, so in doubt it is true.
func (c *call) isFirstTo(ctx context.Context, w *workspace.Workspace, name, occasion string) (isFirst bool) {
	duty := state.Duty{Session: c.hook.Session, Name: name}
	// Most hooks learn this without the write lock.
	if isDone, _ := duty.IsDone(ctx, w.Index, occasion); isDone {
		return false
	}
	err := w.Index.Transact(ctx, func(tx *sql.Tx) (err error) {
		isFirst, err = duty.Take(tx, occasion)
		return err
	})
	return isFirst || err != nil
}

func (c *call) isBriefingDue(ctx context.Context, w *workspace.Workspace) bool {
	if !c.hook.Wants.Briefing || w.Index.HasSession(ctx, c.hook.Session) {
		return false
	}
	return !c.client.RepeatsHooks || c.isFirstTo(ctx, w, "brief", "start")
}

// isSnapshotDue reports whether no snapshot has been made since the session's last row.
func (c *call) isSnapshotDue(ctx context.Context, w *workspace.Workspace) bool {
	if !c.client.RepeatsHooks {
		return true
	}
	kinds := slices.DeleteFunc(index.Kinds(), func(kind index.Kind) bool { return kind == index.Snapshot })
	return c.isFirstTo(ctx, w, "snapshot", "after "+c.newest(ctx, w, kinds...))
}

// newest returns the ID of the session's last row of some kinds, or "".
func (c *call) newest(ctx context.Context, w *workspace.Workspace, kinds ...index.Kind) string {
	rows, err := query.Newest(ctx, w.Index, query.Filter{Session: c.hook.Session, Kinds: kinds}, 1)
	c.note(err)
	if len(rows) == 0 {
		return ""
	}
	return rows[0].ID
}

// meetEarlier looks for an event among the turn's last rows, and reports whether it adds nothing to them.
// It removes a command that an import has stored before it had ended, and joins a subagent that was taken for a session.
func meetEarlier(ctx context.Context, ix *index.Index, e preparedEvent) (isStored bool, err error) {
	const recent = 10
	row := e.entry.Rows[0].Clean()
	if row.Agent != "" && ix.HasSession(ctx, row.Agent) {
		return false, ix.Transact(ctx, func(tx *sql.Tx) error { return index.Adopt(tx, row.Agent, row.Session) })
	}
	if !e.IsRestated && row.Command == "" {
		return false, nil
	}
	rows, err := query.Newest(ctx, ix, query.Filter{Session: row.Session}, recent)
	for _, earlier := range rows {
		switch {
		case conversation.IsPrompt(earlier):
			return false, nil
		case row.Kind == index.Edit && earlier.Kind == index.Edit && earlier.Path == row.Path:
			return earlier.Digest == row.Digest, nil
		case row.Kind == index.Reply && earlier.Kind == index.Reply && earlier.Text == row.Text:
			return true, nil
		case row.Command != "" && earlier.ID != row.ID && earlier.Text == row.Command && earlier.ExitCode == nil && earlier.DurationMS == 0:
			return false, ix.Transact(ctx, func(tx *sql.Tx) error { return index.Unlink(tx, []string{earlier.ID}) })
		}
	}
	return false, err
}
