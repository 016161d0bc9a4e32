package guide

import (
	"context"
	"errors"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/recorder"
	"github.com/backtrail-dev/backtrail/internal/recording"
	"github.com/backtrail-dev/backtrail/internal/spool"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/snapshot"
)

// StoreSnapshot stores a session's guide as it is now, and returns its ID. If the store fails, the guide is spooled.
func StoreSnapshot(ctx context.Context, w *workspace.Workspace, session string) (string, error) {
	p, err := w.RecordedProject(ctx)
	if errors.Is(err, recording.ErrOff) {
		return "", err
	}
	if err != nil {
		return "", SpoolSnapshot(ctx, w.Config, session, err)
	}
	stamp, stampErr := recorder.FinalizeTurn(ctx, p, session)
	signals, gatherErr := gather(ctx, w, session)
	entry := snapshotEntry(p.Checkout, signals)
	entry.Rows[0].Stamp = stamp
	if _, err := recorder.Write(ctx, w, p, entry); err != nil {
		return "", recorder.Spool(w.Store, entry, err)
	}
	// A snapshot that lacks something is still worth having.
	if err := errors.Join(stampErr, gatherErr); err != nil {
		w.Log("session", err)
	}
	return entry.Rows[0].ID, nil
}

// SpoolSnapshot is [StoreSnapshot] for a store that cannot be used because of cause. It returns what should be logged.
func SpoolSnapshot(ctx context.Context, config workspace.Config, session string, cause error) error {
	signals, isRecorded := gatherWithoutStore(ctx, config, session)
	if !isRecorded {
		return nil
	}
	return recorder.Spool(config.Store, snapshotEntry(config.Locate(ctx), signals), cause)
}

func snapshotEntry(c ancestry.Checkout, signals snapshot.Signals) spool.Entry {
	now := time.Now()
	// A snapshot does not compare itself with the one before.
	signals.Stored = index.Row{}
	row := index.Row{
		ID: index.Key("snapshot", signals.Session, now.String()), Kind: index.Snapshot, Time: now,
		Session: signals.Session, Branch: c.Branch, Worktree: c.Root, Text: snapshot.New(signals).Guide(0),
	}
	if len(signals.Rows) > 0 {
		last := signals.Rows[len(signals.Rows)-1]
		row.Client = last.Client
		if last.Time.After(now) {
			// The clock has stepped back, and a snapshot must not be older than what it quotes.
			row.Time = last.Time.Add(time.Millisecond)
		}
	}
	return spool.Entry{Checkout: c, Turn: ancestry.Turn{Session: signals.Session, Time: row.Time}, Rows: []index.Row{row}}
}
