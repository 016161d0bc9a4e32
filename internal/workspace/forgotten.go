package workspace

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

// A period is when snapshots may have quoted rows that were then forgotten.
type period struct{ Since, Until time.Time }

func (w *Workspace) forgotten(ctx context.Context, project string) (periods []period) {
	// With no bookmark, nothing was forgotten.
	bookmark, _ := w.Index.Bookmark(ctx, "forgotten "+project)
	_ = json.Unmarshal([]byte(bookmark), &periods)
	return periods
}

// noteForgotten records that snapshots from since until now may quote a forgotten row.
func (w *Workspace) noteForgotten(ctx context.Context, project string, since time.Time) error {
	value, err := json.Marshal(append(w.forgotten(ctx, project), period{since, time.Now()}))
	if err == nil {
		err = w.Transact(ctx, func(tx *sql.Tx) error { return index.SetBookmark(tx, "forgotten "+project, string(value)) })
	}
	return err
}

// MayQuoteForgotten reports whether a snapshot from that time may quote a row that was forgotten.
func (w *Workspace) MayQuoteForgotten(ctx context.Context, project string, at time.Time) bool {
	return slices.ContainsFunc(w.forgotten(ctx, project), func(p period) bool { return !at.Before(p.Since) && at.Before(p.Until) })
}

// LastForgotten returns when rows of a project were last forgotten, or zero.
func (w *Workspace) LastForgotten(ctx context.Context, project string) time.Time {
	periods := w.forgotten(ctx, project)
	if len(periods) == 0 {
		return time.Time{}
	}
	return periods[len(periods)-1].Until
}
