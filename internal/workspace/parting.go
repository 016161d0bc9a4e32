package workspace

import (
	"context"
	"encoding/json"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
)

const (
	// partingStep is how many rows are looked for at once.
	partingStep = 2000
	// partingTime is how long a hook moves rows. What is left is for the next call.
	partingTime = 200 * time.Millisecond
)

// finishPartings moves the rows of each clone that has turned out to be a project of its own.
func (w *Workspace) finishPartings(ctx context.Context) error {
	partings, err := ancestry.Partings(w.Index.DB())
	if err != nil {
		return err
	}
	start, isHook := time.Now(), !timeouts.Of(ctx).Until.IsZero()
	for _, parting := range partings {
		if err := w.partDisabled(ctx, parting); err != nil {
			return err
		}
		for isDone := false; !isDone; {
			if isHook && time.Since(start) > partingTime {
				return nil
			}
			if isDone, err = w.moveSome(ctx, parting); err != nil {
				return err
			}
		}
	}
	return nil
}

// partDisabled leaves recording off for the side in whose folder it was turned off, or for both if no rule says.
func (w *Workspace) partDisabled(ctx context.Context, parting ancestry.Parting) error {
	disabled, err := w.Index.Disabled(ctx, parting.From)
	if err != nil || !disabled {
		return err
	}
	kin, err := ancestry.Named(w.Index.DB(), parting.From).Kin()
	if err != nil {
		return err
	}
	isOff := map[string]bool{}
	for _, p := range kin {
		isOff[p.ID] = isOff[p.ID] || w.IsOffIn(p.Checkout)
	}
	if isOff[parting.To] || !isOff[parting.From] {
		if err := w.Index.SetDisabled(ctx, parting.To, true); err != nil {
			return err
		}
	}
	return w.Index.SetDisabled(ctx, parting.From, isOff[parting.From] || !isOff[parting.To])
}

// moveSome takes notes first, since those are what the other's guide would show.
func (w *Workspace) moveSome(ctx context.Context, parting ancestry.Parting) (isDone bool, err error) {
	worktrees, err := json.Marshal(parting.Worktrees)
	if err != nil {
		return false, err
	}
	const leaving = " WHERE project = ?1 AND worktree IN (SELECT value FROM json_each(?2))"
	ids, err := w.Column(ctx, `SELECT key FROM (SELECT key, kind = 'note' AS first, time FROM observations`+leaving+`
		UNION ALL SELECT key, 0, 0 FROM session_snapshots`+leaving+`) ORDER BY first DESC, time LIMIT ?3`, parting.From, string(worktrees), partingStep)
	if err != nil {
		return false, err
	}
	if len(ids) == 0 {
		return true, w.Transact(ctx, parting.Done)
	}
	return false, w.Index.Move(ctx, ids, parting.To)
}
