package hook

import (
	"context"
	"database/sql"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/autosync"
	"github.com/backtrail-dev/backtrail/internal/guide"
	"github.com/backtrail-dev/backtrail/internal/importer"
	"github.com/backtrail-dev/backtrail/internal/recorder"
	"github.com/backtrail-dev/backtrail/internal/state"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// greet returns what a new session starts with: another client's unfinished task, or else the briefing.
func (c *call) greet(ctx context.Context, w *workspace.Workspace) string {
	if p, err := w.RecordedProject(ctx); err == nil {
		startSyncIfDue(ctx, w, p, c.hook.Session)
		if text := c.handOver(ctx, w, p); text != "" {
			return text
		}
	}
	return c.render(ctx, w)
}

// handOver returns the guide of another client's session, if that one stopped in mid-task here a short while ago.
func (c *call) handOver(ctx context.Context, w *workspace.Workspace, p *ancestry.Project) string {
	earlier, found := guide.Predecessor(ctx, w, p, c.client.Name)
	if !found {
		return ""
	}
	// An agent that runs out of quota ends no turn, so its last words are only in its transcript.
	importer.CatchUp(ctx, w, earlier.ID, earlier.Transcript)
	text, err := guide.Handoff(ctx, w, earlier, c.request)
	if text == "" {
		return ""
	}
	c.note(err)
	// Its last turn is tied to the work that it left, before the new agent adds to that.
	_, err = recorder.FinalizeTurn(ctx, p, earlier.ID)
	c.note(err)
	writeIfFree(ctx, w, func(tx *sql.Tx) error { return state.SetHandedOver(tx, c.hook.Session, earlier.ID) })
	return text
}

// guideIfDue returns the session's guide if the hook asks for it, or finds a compaction that no guide has followed.
func (c *call) guideIfDue(ctx context.Context, w *workspace.Workspace) string {
	wants := c.hook.Wants
	isDue, isNew := wants.Guide, false
	var snapshot string
	if wants.FollowsSnapshot {
		if snapshot = c.newest(ctx, w, index.Snapshot); snapshot == "" {
			return ""
		}
	}
	if wants.FindCompaction != nil {
		isDue, isNew = c.findCompaction(ctx, w)
	}
	if snapshot != "" && c.isFirstTo(ctx, w, "guide", snapshot) {
		isDue = true
	}
	if !isDue {
		return ""
	}
	c.catchUp(ctx, w)
	if wants.IsPolled && isNew {
		// No hook came before this compaction to store its snapshot.
		c.snapshot(ctx, w)
	}
	if !c.request.IfSnapshot && !w.Index.HasSession(ctx, c.hook.Session) {
		return c.greet(ctx, w)
	}
	return c.render(ctx, w)
}

// findCompaction reports whether the transcript has a compaction past the stored cursor, and whether the cursor has now moved past it.
func (c *call) findCompaction(ctx context.Context, w *workspace.Workspace) (found, hasMoved bool) {
	cursor, err := state.GuideCursor(ctx, w.Index, c.hook.Session)
	found, next := c.hook.Wants.FindCompaction(cursor)
	if err == nil && next != cursor {
		err = w.Index.Transact(ctx, func(tx *sql.Tx) error { return state.SetGuideCursor(tx, c.hook.Session, next) })
	}
	// A client that polls would get the guide again and again until the cursor can be stored.
	if err != nil && c.hook.Wants.IsPolled {
		return false, false
	}
	return found, next != cursor
}

func (c *call) catchUp(ctx context.Context, w *workspace.Workspace) {
	importer.CatchUp(ctx, w, c.hook.Session, c.hook.Transcript)
}

func (c *call) snapshot(ctx context.Context, w *workspace.Workspace) {
	_, err := guide.StoreSnapshot(ctx, w, c.hook.Session)
	c.note(err)
}

func (c *call) render(ctx context.Context, w *workspace.Workspace) string {
	text, err := guide.Render(ctx, w, c.request)
	c.note(err)
	return text
}

func countGuide(ctx context.Context, w *workspace.Workspace) { writeIfFree(ctx, w, state.CountGuide) }

// writeIfFree is for a write that is not worth a wait for the lock, or a line in the log.
func writeIfFree(ctx context.Context, w *workspace.Workspace, write func(*sql.Tx) error) {
	_ = w.Index.Transact(timeouts.ShortLock(ctx, timeouts.Brief), write)
}

// startSyncIfDue launches a sync in the background if the session is new and one is due.
func startSyncIfDue(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, session string) {
	if timer := autosync.TimerOf(w.Store, p.ID); timer.IsDue() && !w.Index.HasSession(ctx, session) {
		w.Guard(workspace.SyncLog, func() error { return timer.Launch(w.Store, p.Checkout.Root) })
	}
}
