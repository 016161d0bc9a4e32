package workspace

import (
	"context"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/internal/recording"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
)

const (
	// splitStep is how many rows are looked for at once.
	splitStep = 2000
	// splitTime is how long a call with a deadline, such as a hook, moves rows. What is left is for the next call.
	splitTime = 200 * time.Millisecond
)

// finishSplits moves the rows of each clone that has turned out to be a project of its own.
func (w *Workspace) finishSplits(ctx context.Context) error {
	splits, err := ancestry.Splits(w.Index.DB())
	if err != nil {
		return err
	}
	start, hasDeadline := time.Now(), !timeouts.Of(ctx).Until.IsZero()
	for _, split := range splits {
		if err := w.splitDisabled(ctx, split); err != nil {
			return err
		}
		for isDone := false; !isDone; {
			if hasDeadline && time.Since(start) > splitTime {
				return nil
			}
			isDone, err = w.moveSome(ctx, split)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// splitDisabled leaves recording off for the project in whose folder it was turned off, or for both if no rule says.
func (w *Workspace) splitDisabled(ctx context.Context, split ancestry.Split) error {
	isDisabled, err := w.Index.Disabled(ctx, split.From)
	if err != nil || !isDisabled {
		return err
	}
	clones, err := ancestry.Named(w.Index.DB(), split.From).RelatedClones()
	if err != nil {
		return err
	}
	isOff := map[string]bool{}
	for _, p := range clones {
		if recording.RulesOf(w.Store).IsOffIn(p.Checkout) {
			isOff[p.ID] = true
		}
	}
	if isOff[split.To] || !isOff[split.From] {
		if err := w.Index.SetDisabled(ctx, split.To, true); err != nil {
			return err
		}
	}
	return w.Index.SetDisabled(ctx, split.From, isOff[split.From] || !isOff[split.To])
}

func (w *Workspace) moveSome(ctx context.Context, split ancestry.Split) (isDone bool, err error) {
	ids, err := w.Index.IDsInWorktrees(ctx, split.From, split.Worktrees, splitStep)
	if err != nil {
		return false, err
	}
	if len(ids) == 0 {
		return true, w.Index.Transact(ctx, split.Done)
	}
	return false, w.Index.Move(ctx, ids, split.To)
}
