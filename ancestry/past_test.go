package ancestry

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

func TestAnOldBranchIsSeenOnceItsLinesArrive(t *testing.T) {
	numbered := func(from, to int) (text string) {
		for i := from; i < to; i++ {
			text += fmt.Sprintf("line number %d\n", i)
		}
		return text
	}
	// The lines arrive one commit at a time.
	for _, c := range []struct {
		written, arrived int
		want             bool
	}{{20, 4, true}, {20, 3, false}, {10, 3, true}, {10, 2, false}, {9, 0, true}} {
		w := newWorld(t, t.TempDir(), "")
		p, at := w.project(), time.Unix(int64(w.clock), 0)
		edits := []Edit{{"f", lines.OfEdit("f", "", numbered(0, c.written)).Bytes()}}
		wrote, wroteErr := p.PastWork(ctx, "wrote", "gone", at, at, edits)
		talked, talkedErr := p.PastWork(ctx, "talked", "gone", at, at, nil)
		reused, reusedErr := p.PastWork(ctx, "reused", "gone", at, at.Add(2*nameReusedAfter), edits)
		w.check(errors.Join(wroteErr, talkedErr, reusedErr, p.Import(ctx, slices.Concat(wrote.Records, talked.Records, reused.Records))))
		for i := range c.arrived {
			w.sh(fmt.Sprintf("printf '%s' >> f; commit more", numbered(i, i+1)))
		}
		view, err := w.project().View(ctx)
		w.check(err)
		if slices.Contains(view.Stamps, wrote.Stamp) != c.want || slices.Contains(view.Stamps, talked.Stamp) != c.want || c.arrived > 0 && slices.Contains(view.Stamps, reused.Stamp) {
			t.Errorf("%+v: the view is %v", c, view.Stamps)
		}
	}
}

func TestOnlyATrunkDraftOfTheSameWorktreeIsOverwrittenFromATopic(t *testing.T) {
	added := lines.OfEdit("f", "", "first line\nsecond line")
	for worktree, want := range map[string]int{"/here": 1, "/there": 0} {
		earlier := &work{stamp: "a+1", branch: "main", worktree: worktree, uncommitted: true, lines: added}
		later := &work{stamp: "a+2", branch: "fix", topic: "t", worktree: "/here"}
		(&ledger{work: []*work{earlier, later}}).overwrite(later, added.Reversed())
		if len(earlier.links) != want {
			t.Errorf("a draft in %s has the links %v", worktree, earlier.links)
		}
	}
}
