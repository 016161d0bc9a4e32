package ancestry

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/query"
)

func archiveEagerly(t *testing.T) {
	usual := keptRecent
	keptRecent = 2
	t.Cleanup(func() { keptRecent = usual })
}

func TestArchivedWorkIsSeenAsBefore(t *testing.T) {
	archiveEagerly(t)
	w := newWorld(t, t.TempDir(), "")
	w.play(`git branch release
		git switch -qc late
		ask plan
		work late
		git switch -qc a main
		work one
		ask after
		land a
		work two
		work three
		work four
		work five
		sees one after two three four five`)
	archiveOf := func(word string) string {
		archives, err := column(w.ix.DB(), "SELECT substr(shelf, 1, 1) FROM work WHERE stamp = ?", w.stampOf(word))
		w.check(err)
		return archives[0]
	}
	if got := archiveOf("one") + archiveOf("late") + archiveOf("five"); got != "@-" {
		t.Fatalf("the archives are %q", got)
	}
	if visible, why := w.project().Explainer(ctx)(w.stampOf("one")); !visible || !strings.HasPrefix(why, "carried by") {
		t.Errorf("got %v, %s", visible, why)
	}
	view, err := w.project().BriefView(ctx)
	w.check(err)
	rows, err := query.Newest(ctx, w.ix, query.Filter{Visibility: query.Visibility(view)}, 100)
	if len(rows) != 6 || err != nil || slices.Contains(view.Stamps, w.stampOf("one")) {
		t.Errorf("the brief view %v shows %d rows: %v", view, len(rows), err)
	}
	w.play(`git switch -q release
		sees
		git cherry-pick main~4
		sees one after
		git switch -q --detach main~3
		sees one after two
		git switch -q main; git merge -q --squash late; commit squash
		sees plan late one after two three four five
		sees plan late one after two three four five`)
}

func TestArchivingChangesNoView(t *testing.T) {
	archiveEagerly(t)
	TestMainSeesMergedWorkAndNoOther(t)
}

func TestCollectKeepsWhatRowsGoWith(t *testing.T) {
	w := newWorld(t, t.TempDir(), "")
	w.play("git worktree add -qb gone ../gone\ncd gone\nwork unused\ncd dev\ngit worktree remove ../gone\ngit switch -qc a\nask plan\nwork one\nland a")
	w.check(Collect(ctx, w.ix.DB(), map[string]bool{w.stampOf("plan"): true}, time.Now().Add(time.Second)))
	left, err := column(w.ix.DB(), "SELECT stamp FROM work WHERE branch = 'gone' UNION SELECT name FROM ancestry_state WHERE name LIKE '%/gone'")
	if len(left) > 0 || err != nil {
		t.Errorf("%v is left: %v", left, err)
	}
	w.play("sees plan one")
}

func TestCollectSparesWorkWhoseRowsMayBeOnTheirWay(t *testing.T) {
	w := newWorld(t, t.TempDir(), "")
	w.play("git switch -qc a\nwork fresh")
	w.check(Collect(ctx, w.ix.DB(), nil, time.Unix(1, 0)))
	if left, err := column(w.ix.DB(), "SELECT stamp FROM work"); !slices.Contains(left, w.stampOf("fresh")) {
		t.Errorf("%v is left: %v", left, err)
	}
}

func TestAStatesNameEndsInItsFolder(t *testing.T) {
	for name, want := range map[string]string{"ancestors:p:/a/.git:/a": "/a", "ancestors:p:C:/a/.git:D:/b": "D:/b"} {
		if got := lastFolderIn(name); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
