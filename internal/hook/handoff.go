package hook

import (
	"context"
	"database/sql"
	"errors"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/guide"
	"github.com/backtrail-dev/backtrail/internal/importer"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// Guide is [guide.Guide], except that a client's new session gets the guide of
// another client's, if that one stopped in mid-task here a short while ago.
func Guide(ctx context.Context, w *workspace.Workspace, request guide.GuideRequest) (string, error) {
	if request.Client == "" || request.IfSnapshot || w.Broken != nil || w.HasSession(ctx, request.Session) {
		return guide.Guide(ctx, w, request)
	}
	other, found := guide.Predecessor(ctx, w, request.Client)
	if !found {
		return guide.Guide(ctx, w, request)
	}
	// An agent that runs out of quota ends no turn, so its last words are only in its transcript.
	importer.CatchUp(ctx, w, other.ID, other.Transcript)
	text, err := guide.Handoff(ctx, w, other, request)
	if text == "" {
		return guide.Guide(ctx, w, request)
	}
	if p, projectErr := w.RecordingHere(ctx); projectErr == nil {
		// Its last turn is tied to the work that it left, before the new agent adds to that.
		_, settleErr := workspace.Settle(ctx, p, other.ID)
		err = errors.Join(err, settleErr)
	}
	// Without the bookmark the two sessions only stay apart, which is not worth a wait.
	_ = w.Transact(timeouts.ShortLock(ctx, timeouts.Brief), func(tx *sql.Tx) error {
		return index.SetBookmark(tx, handoffName(request.Session), other.ID)
	})
	return text, err
}

func handoffName(session string) string { return "handoff " + session }

// continueHandoff makes a session the continuation of the one that was handed to it, whatever its first prompt says.
// Its own guide then keeps the earlier session's task, through a compaction or another handoff.
func continueHandoff(ctx context.Context, w *workspace.Workspace, prompt capture.Event, about *index.Session) {
	if w.HasSession(ctx, prompt.Session) {
		return
	}
	about.Parent, _ = w.Index.Bookmark(ctx, handoffName(prompt.Session))
	about.ForkedAt = prompt.Time
}
