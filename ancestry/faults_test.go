package ancestry

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git"
)

// faultyGit puts a git on PATH that counts its calls, and on call number at does what fault says.
func faultyGit(t *testing.T, w *world, at int, fault string) (calls func() int) {
	folder, count := w.home.Path("faulty"), w.home.Path("calls")
	w.check(os.Mkdir(folder, 0o700))
	script := fmt.Sprintf("#!/bin/sh\nPATH=%s\necho >> %s\nif [ $(grep -c '' %[2]s) -ge %d ] && mkdir %[2]s.hit 2>/dev/null; then %[4]s; fi\nexec git \"$@\"\n", w.home.Path("bin"), count, at, fault)
	w.check(os.WriteFile(filepath.Join(folder, "git"), []byte(script), 0o700))
	t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
	return func() int {
		data, _ := os.ReadFile(count)
		return len(data)
	}
}

// everyView returns what each local branch sees after one more turn.
func (w *world) everyView() (views string) {
	w.isFaulty = false
	w.stop()
	for branch := range strings.FieldsSeq(w.sh("git stash -qu; git for-each-ref --format='%(refname:short)' refs/heads")) {
		w.sh("git switch -q --ignore-other-worktrees " + branch)
		views += fmt.Sprintln(branch, w.visible())
	}
	return views
}

var faultStories = []string{
	"squash merge, then gc", "true merge", "begun on main", "amend and rebase", "cherry-pick of one", "overwritten work", "stacked branches",
	"second clone", "soft reset", "reset: drops a commit", "turn: prompt on main, edits on a branch", "turn: one command does it all",
}

func TestAPassingFaultLeavesNoTrace(t *testing.T) {
	for seed, story := range faultStories {
		var want string
		var calls int
		t.Run(story, func(t *testing.T) {
			w := newWorld(t, t.TempDir(), "")
			count := faultyGit(t, w, 0, ":")
			w.play(workflows[story])
			calls, want = count(), w.everyView()
		})
		// A story's calls are many and alike, so a seeded few of them are tried.
		chosen := rand.New(rand.NewPCG(uint64(seed), 0)).Perm(calls)
		for i, at := range chosen[:min(len(chosen), *faultsTried)] {
			fault := "echo 'fatal: out of memory' >&2; exit 128"
			if i == 0 && seed%3 == 0 {
				fault = "exec sleep 60"
			}
			t.Run(fmt.Sprint(story, ", call ", at), func(t *testing.T) {
				w := newWorld(t, t.TempDir(), "")
				w.isFaulty = true
				faultyGit(t, w, at+1, fault)
				w.play(workflows[story])
				if got := w.everyView(); got != want {
					t.Errorf("after %s the views are\n%swant\n%s", fault, got, want)
				}
			})
		}
	}
}

var faultsTried = flag.Int("faults", 3, "how many of each story's git calls to fail")

func TestATurnThatGitCouldNotSeeWaitsForTheNext(t *testing.T) {
	w := newWorld(t, t.TempDir(), "")
	w.play("ask first\necho written by a command > made.txt\nprompt one")
	w.isFaulty = true
	faultyGit(t, w, 2, "exit 128")
	w.stop()
	w.isFaulty = false
	if interrupted, err := w.project().HasUnfinishedTurn(Turn{Session: "another"}); !interrupted || err != nil {
		t.Fatalf("no turn is waiting: %v", err)
	}
	_, err := w.project().Settle(ctx, "another", index.Restamp)
	w.check(err)
	w.play("git switch -qc a; commit one\nsees first one\ngit switch -q main\nsees first")
}

func TestNoFilterIsRun(t *testing.T) {
	w := newWorld(t, t.TempDir(), "")
	w.play("echo '* filter=spy' > .gitattributes; commit attributes\ngit config filter.spy.clean ': > .git/ran; cat'; git config filter.spy.required true\nedit one shared.txt")
	if dirty, err := w.project().Checkout.Dirty(ctx); len(dirty) != 1 || err != nil || git.FileVersion(w.dir, ".git", "ran") != "" {
		t.Errorf("the filter ran, or the status is %v, %v", dirty, err)
	}
}
