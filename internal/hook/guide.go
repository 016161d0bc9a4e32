package hook

import (
	"context"
	"database/sql"
	"errors"
	"io"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/guide"
	"github.com/backtrail-dev/backtrail/internal/importer"
	"github.com/backtrail-dev/backtrail/internal/stats"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// brief returns the briefing, if the hook asks for one and its session is new.
func brief(ctx context.Context, w *workspace.Workspace, hook agent.Hook) (string, error) {
	if !hook.Briefs || w.Index == nil || w.HasSession(ctx, hook.Session) {
		return "", nil
	}
	if p, err := w.RecordingHere(ctx); err == nil {
		syncAtStart(ctx, w, p, hook.Session)
	}
	return Guide(ctx, w, guide.GuideRequest{Session: hook.Session, Client: hook.Client, MaxBytes: hook.MaxBytes, IfNew: true})
}

// guideIfDue returns the guide if there was a compaction that none has followed.
func guideIfDue(ctx context.Context, w *workspace.Workspace, hook agent.Hook) (string, error) {
	name, mark, markErr := "guided "+hook.Session, "", w.Broken
	if markErr == nil {
		mark, markErr = w.Index.Bookmark(ctx, name)
	}
	isDue, next := hook.IsGuideDue(mark)
	if next != mark && markErr == nil {
		markErr = w.Transact(ctx, func(tx *sql.Tx) error { return index.SetBookmark(tx, name, next) })
	}
	// A client that keeps asking would get the guide each time until the mark can be saved.
	if !isDue || hook.IsPolled && markErr != nil {
		return "", nil //nolint:nilerr // The store's trouble is logged with the event.
	}
	importer.CatchUp(ctx, w, hook.Session, hook.Transcript)
	var snapshotErr error
	if hook.IsPolled && next != mark {
		_, snapshotErr = Snapshot(ctx, w, hook.Session)
	}
	guide, err := Guide(ctx, w, guide.GuideRequest{Session: hook.Session, MaxBytes: hook.MaxBytes})
	return guide, errors.Join(snapshotErr, err)
}

// giveGuide prints a hook's answer, and counts it.
func giveGuide(ctx context.Context, w *workspace.Workspace, stdout io.Writer, answer string) error {
	_, err := io.WriteString(stdout, answer)
	if w.Index != nil && err == nil {
		// The count is not worth a wait, or a line in the log.
		_ = w.Transact(timeouts.ShortLock(ctx, timeouts.Brief), func(tx *sql.Tx) error { return index.CountUp(tx, stats.GuidesGiven) })
	}
	return err
}
