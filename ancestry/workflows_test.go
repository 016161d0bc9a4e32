package ancestry

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/backtrail-dev/backtrail/internal/git"
)

const squashStory = `
	ask question
	git switch -qc a
	ask plan
	work one
	ask after
	git switch -qc b main
	work sibling
	sees question sibling
	land a
	git reflog expire --expire=all --all; git gc -q --prune=now
	sees question plan one after`

var workflows = map[string]string{
	"squash merge, then gc": squashStory,
	"true merge":            "git switch -qc a\nwork one\nask after\ngit switch -q main\nsees\ngit merge -q --no-ff a\nsees one after",
	"fresh branch, stashed": "git switch -qc a\nask plan\nedit one\ngit stash -qu; git switch -qc b main\nsees\ngit switch -q a\nsees plan one",
	"begun on main":         "edit one\ngit switch -qc a; commit one; git switch -q main\nsees\ngit merge -q a\nsees one",
	"discarded on main":     "edit attempt\ngit clean -qf\nsees attempt",
	"committed in parts": "echo first part here > x; echo second part here > y\nedit one\n" +
		"git switch -qc a; git add x; git commit -qm x; git add y; git commit -qm y; commit z; git switch -q main\nsees",
	"amend and rebase": "git switch -qc a\nwork one\nask after\ngit commit -q --amend -m other\n" +
		"git switch -q main; echo moved on > m; commit m; git rebase -q main a\ngit switch -q main\nsees\ngit merge -q a\nsees one after",
	"cherry-pick of one":    "git switch -qc a\nwork one\nwork two\ngit switch -q main; git cherry-pick a\nsees two",
	"overwritten work":      "git switch -qc a\nwork draft f.txt\nwork final f.txt\nland a\nsees draft final",
	"hand-written commits":  "git switch -qc a\nask plan\necho by hand > h; commit h\nland a\nsees plan",
	"debugging removed":     "git switch -qc a; echo 'print(debug)' >> shared.txt\nwork one\ngit checkout -q main -- shared.txt\nask tidy\ncommit tidy\nland a\nsees one tidy",
	"operator changed":      "git switch -qc a; echo 'if limit != max' > shared.txt\nask one\ncommit one; git switch -q main\nsees\nland a\nsees one",
	"renamed on main":       "git switch -qc a; echo new line here >> shared.txt\nask one\ncommit one; cd ../origin; git mv shared.txt moved.txt; commit mv\nland a\nsees one",
	"branch renamed":        "git switch -qc a\nask plan\ngit branch -m b\nsees plan\nwork one\nland b\nsees plan one",
	"branch name reused":    "git switch -qc a\nask plan\nwork old\ngit switch -q main; git branch -qD a\ngit switch -qc a\nsees\nwork new\nland a\nsees new",
	"odd names":             "git switch -qc a\nwork one é\"\\*[x].txt\nland a\ngit switch -qc b; echo some words > ' a b.txt'\nask two\ncommit two\nland b\nsees one two",
	"binary file":           "printf 'a\\0b' > logo.bin\nask logo\ngit switch -qc a; commit logo; git switch -q main\nsees\nland a\nsees logo",
	"large file":            "git rev-parse HEAD > big; for i in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15; do cat big big > b; mv b big; done\nask big\ngit switch -qc a; commit big; git switch -q main\nsees\nland a\nsees big",
	"ignored file":          "echo '*.log' > .gitignore; commit ignore; git worktree add -qb w ../w; echo noisy output > a.log\nask question\ncd w\nsees question",
	"worktrees":             "git worktree add -qb w ../w\nedit mine\ncd w\nedit theirs\nsees theirs\ncd dev\nsees mine",
	"second clone":          "git switch -qc a\nwork one\ngit clone -q ../origin ../other\ncd other\nsees\ncd dev\nsquash a\ncd other\ngit pull -q\nsees one",
	"shallow clone":         "ask question\ngit switch -qc a\nwork one\nsquash a\ngit switch -qc b main\nwork sibling\ngit clone -q --depth 1 file://$HOME/origin ../shallow\ncd shallow\nsees question one",
	"moved, with a new URL": "work one\ngit remote set-url origin https://git.test/x; mkdir sub; cd ..; mv dev moved\ncd moved/sub\nsees one",
	"same folder name":      "ask one\nmkdir -p ../x/dev\ncd x/dev\ngit init -q; echo other > o; commit other\nsees",
	"replaced repository":   "ask one\nrm -rf .git; git init -q; commit unrelated\nsees",
	"submodule":             "git init -q lib; cd lib; echo lib > l; commit lib\nask outer\ncd dev/lib\nask inner\nsees inner\ncd dev\nsees outer",
	"folder, then git init": "mkdir ../plain\ncd plain\nedit one\ngit init -q\nask two\ncommit first\nwork three\nsees one two three",
	"broken HEAD":           "git switch -qc a\nwork one\ngit switch -q main; echo garbage > .git/HEAD\nsees one",

	// Each rule just inside its threshold, and just outside. A piece of work has four lines.
	"carry: half of the lines": "git switch -qc a\nwork one\ngit switch -q main; git show a:one.txt | head -n 2 > one.txt; commit half\nsees one",
	"carry: not one line":      "git switch -qc a\nwork one\ngit switch -q main; git show a:one.txt | head -n 1 > one.txt; commit part\nsees",
	"carry: not another file":  "git switch -qc a\nwork one\ngit switch -q main; git show a:one.txt > other.txt; commit copy\nsees",
	"carry: a rewritten copy": "git switch -qc a\nwork one\nask after\ngit push -q origin a\n" +
		"cd origin\necho all new words > one.txt; git add -A; git commit -qC a\ncd dev\ngit switch -q main; git pull -q\nsees one after",
	"carry: not a namesake": "git switch -qc a\nwork one\nask after\n" +
		"cd origin\necho all new words > one.txt; commit one\ncd dev\ngit switch -q main; git pull -q\nsees",
	"carry: not a sibling of the same second": "git switch -qc a; echo left words here > f; commit f; git switch -qc b main; echo other text > f; commit f\n" +
		"git switch -q a\nask one\ngit switch -q main; git merge -q b\nsees",
	"carry: the first of many parts": "for name in p q r s t; do echo a line for file $name > $name; done\nask one\n" +
		"git switch -qc a; git add p; git commit -qm p; git clean -qf; git switch -q main\nsees\ngit merge -q a\nsees one",
	"carry: not a commit of other lines": "for name in p q r s t; do echo a line for file $name > $name; done\nask one\n" +
		"git switch -qc a; echo something else entirely > p; git add p; git commit -qm p; git clean -qf; git switch -q main\nsees one",
	"carry: not by an earlier commit": "work early\nprintf 'func one\\nload_one\\ncheck_one\\n' > one.txt; commit old; git rm -q one.txt; commit gone\n" +
		"git switch -qc a; echo by hand > h; commit h\nwork one\ngit switch -q main\nsees early",
	"clock: a commit dated ahead":             "git switch -qc a\nedit one\nGIT_COMMITTER_DATE='4000000000 +0000' commit one\nask after\nland a\nsees one after",
	"clock: a draft on one dated ahead":       "echo some news > n; GIT_COMMITTER_DATE='4000000000 +0000' commit n\nedit one\ngit switch -qc a; commit one; git switch -q main\nsees",
	"clock: a year ahead, squashed elsewhere": "git switch -qc a; echo by hand > h; GIT_COMMITTER_DATE='2000000000 +0000' commit h\nwork one\nland a\nsees one",
	"clock: a squash dated behind":            "git switch -qc a\nwork one\nask after\ngit switch -q main; git merge -q --squash a; GIT_COMMITTER_DATE='1699990000 +0000' commit squash\nsees one after",
	"reset: drops a commit":                   "git switch -qc a\nask plan\nwork one\nwork two\nask after\ngit reset -q --hard HEAD~\nsees plan one\nwork three\nland a\nsees plan one three",
	"reset: and takes it back":                "git switch -qc a\nwork one\nwork two\ngit reset -q --hard HEAD~\nsees one\ngit reset -q --hard ORIG_HEAD\nsees one two",
	"bare: a branch name reused": "git clone -q --bare ../origin ../b/.bare; git -C ../b/.bare worktree add -qb fix ../fix\ncd b/fix\nask plan\nwork old\nsees plan old\n" +
		"cd b/.bare\ngit worktree remove ../fix; git branch -qD fix; sleep 0.05; git worktree add -qb fix ../fix\ncd b/fix\nsees\nask new\nsees new",
	"no template, replaced":           "git init -q --template= ../t; cd ../t; echo first words > f; commit first\ncd t\nprompt one\nrm -rf .git; sleep 0.05; git init -q --template=; commit unrelated\nproject has nothing",
	"turn: edits in another worktree": "git worktree add -qb w ../w\nprompt asked\ncd w\nwrite one\ncd dev\nstop done\nsees\ncd w\ncommit one\nsees asked one done",
	"overwrite: half of the lines":    "git switch -qc a\nwork one\necho other words here > one.txt; git show HEAD:one.txt | head -n 1 >> one.txt; commit cut\nask cut\nland a\nsees one cut",
	"overwrite: not one line": "git switch -qc a\nwork one\nask after\nsed -i /load_/d one.txt; echo second file > b.txt; commit trim\nask trim\n" +
		"git switch -q main; echo second file > b.txt; commit b\nsees trim",
	"catch up: in another worktree": "git worktree add -qb w ../w\ncd w\nask plan\necho by hand > h; commit h\ncd dev\nsees\ngit merge -q w\nsees plan",
	"stamp: a merge's lines are not ours": "git switch -qc b; echo 'their new line' > theirs.txt; commit theirs\ngit switch -qc a main; echo our own line > ours.txt; commit ours\n" +
		"git merge -q --no-commit --no-ff b\nask merging\ngit merge --abort; git switch -q main; git merge -q --squash b; commit squash\nsees",
	"view: a dirty file goes and returns": "git switch -qc a\nedit one\ngit switch -qc b\nsees one\nsees one\nmv one.txt ../one.txt\nsees\nmv ../one.txt .\nsees one",

	"fast-forward":          "git switch -qc a\nwork one\ngit switch -q main\nsees\ngit merge -q --ff-only a; git branch -qd a\nsees one",
	"soft reset":            "git switch -qc a\nwork one\nwork two\nask after\ngit reset -q --soft main\nsees one two after\ncommit both; git switch -q main\nsees\ngit merge -q a\nsees one two after",
	"fixup":                 "git switch -qc a\nwork one\nwork two\nask after\nGIT_SEQUENCE_EDITOR='sed -i 2s/pick/fixup/' git rebase -qi main\nland a\nsees one two after",
	"in a stopped rebase":   "git switch -qc a\nwork one\nwork two\n! git rebase -q --exec 'test -f two.txt' main\nask during\nsees one two during\ngit rebase --continue; git switch -q main\nsees",
	"rebased by the server": "git switch -qc a\nwork one\nwork two\ngit push -q origin a; cd ../origin; echo moved on > m; commit m; git cherry-pick main..a\ngit switch -q main; git pull -q; git branch -qD a\nsees one two",
	"stacked branches":      "git switch -qc a\nwork one\ngit switch -qc b\nwork two\nland a\nsees one\ngit rebase -q --onto main b~ b\nsees one two",
	"detached HEAD":         "git switch -q --detach\nwork one\nask after\ngit branch kept; git switch -q main\nsees\ngit merge -q kept\nsees one after",
	"reverted on main":      "work one\ngit revert --no-edit HEAD\nsees one",
	"older commit":          "work one\nwork two\ngit switch -q --detach HEAD~\nsees one",

	"turn: prompt on main, edits on a branch": "prompt asked\ngit switch -qc a\nwrite one\nstop done\ncommit one; git switch -q main\nsees\nland a\nsees asked one done",
	"turn: pulls, branches and returns": "prompt asked\n(cd ../origin; echo news > n; commit pulled); git pull -q\nprompt pulled\ngit switch -qc a\nwrite one\n" +
		"commit one; git switch -q main\nstop done\nsees\nland a\nsees asked pulled one done",
	"turn: one command does it all": "prompt asked\nwrite one\ngit switch -qc a; commit one; git switch -q main\nstop done\nsees\nland a\nsees asked one done",
	"turn: edits on two branches":   "git switch -qc a\nprompt asked\nwrite one\ncommit one; git switch -qc b main\nwrite two\nstop done\nsees two done\ngit stash -qu; git switch -q a\nsees asked one",
	"turn: moved to another branch": "git switch -qc a\nprompt asked\nwrite one\ngit switch -qc b main; commit one\nstop done\nland b\nsees asked one done",
	"turn: leaves a stray file":     "git switch -qc a\nwrite one\ncommit one; echo stray output > out\nstop done\nrm out\nland a\nsees one done",
	"turn: never settled":           "prompt asked\ngit switch -qc a\nwrite one\ncommit one; git switch -q main\nsees\nland a\nsees asked one",
}

func TestWorkflows(t *testing.T) {
	for name, script := range workflows {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			newWorld(t, t.TempDir(), "").play(script)
		})
	}
}

func TestSHA256(t *testing.T) {
	newWorld(t, t.TempDir(), "--object-format=sha256").play(workflows["binary file"])
}

func TestReftable(t *testing.T) {
	w := newWorld(t, t.TempDir(), "")
	if w.sh("git clone -q --ref-format=reftable ../origin ../reftable 2>/dev/null || echo old") == "old" {
		t.Skip("reftable needs git 2.45")
	}
	w.play("cd reftable" + squashStory)
}

func TestAPartialCloneDownloadsNothing(t *testing.T) {
	w := newWorld(t, t.TempDir(), "")
	w.play("work one\ncd origin\ngit config uploadpack.allowFilter true; for i in 1 2 3; do echo version $i > v; commit v; done\n" +
		"git clone -q --filter=blob:none file://$HOME/origin ../partial\ncd partial")
	const files = "git count-objects -v; cat .git/index | git hash-object --stdin"
	before := w.sh(files)
	w.play("ask two\nsees two")
	if w.sh(files) != before {
		t.Errorf("the repository changed from\n%s\nto\n%s", before, w.sh(files))
	}
}

func TestAHookDuringATurnNeedsNoGit(t *testing.T) {
	w := newWorld(t, t.TempDir(), "")
	w.play("git switch -qc a\nwork one\ngit pack-refs --all")
	t.Setenv("PATH", w.home.Path("spy"))
	w.check(os.Mkdir(w.home.Path("spy"), 0o700))
	w.check(os.WriteFile(w.home.Path("spy", "git"), []byte("#!/bin/sh\n: > "+w.home.Path("ran")+"\n"), 0o700))
	w.play("prompt asked\nwrite two")
	if git.FileVersion(w.home.Path("ran")) != "" || Commit(w.stampOf("two")) != w.sh("git rev-parse HEAD") {
		t.Errorf("git ran, or the stamp %q is wrong", w.stampOf("two"))
	}
	w.stop()
	if git.FileVersion(w.home.Path("ran")) == "" {
		t.Error("the stand-in for git cannot tell when it is run")
	}
}

func TestExplain(t *testing.T) {
	w := newWorld(t, t.TempDir(), "")
	w.play(squashStory)
	for word, want := range map[string]string{"one": "true carried by " + w.sh("git rev-parse --short=7 HEAD"), "sibling": "false only on b"} {
		if visible, why := w.project().Explainer(ctx)(w.stampOf(word)); fmt.Sprint(visible, " ", why) != want {
			t.Errorf("%s: %v %s, want %s", word, visible, why, want)
		}
	}
}

func TestFortyThousandCommitsAndAColdStartThatIsCutShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes 40,000 commits")
	}
	w := newWorld(t, t.TempDir(), "")
	var script strings.Builder
	for i := range 40_000 {
		fmt.Fprintf(&script, "commit refs/heads/long\ncommitter d <d@example.test> %d +0000\ndata 0\n", 1_600_000_000+i)
	}
	_, err := w.home.Run(w.dir, script.String(), "git", "fast-import", "--quiet")
	w.check(err)
	var records []Record
	for commit := range strings.FieldsSeq(w.sh("git reset -q --hard long; git rev-list HEAD")) {
		records = append(records, Record{Stamp: commit})
	}
	p := w.project()
	w.check(p.Import(ctx, append(records, Record{Stamp: strings.Repeat("f", 40)})))

	// This git stalls after 15,000 lines of a walk, so only a call that carries on from the last can finish.
	path := os.Getenv("PATH")
	w.check(os.Mkdir(w.home.Path("slow"), 0o700))
	stalling := fmt.Sprintf("#!/bin/sh\nPATH=%s\ncase \"$*\" in *--parents*) git \"$@\" | head -n 15000; exec sleep 60;; esac\nexec git \"$@\"\n", w.home.Path("bin"))
	w.check(os.WriteFile(w.home.Path("slow", "git"), []byte(stalling), 0o700))
	t.Setenv("PATH", w.home.Path("slow"))
	seen := 0
	for wait := time.Second; seen <= 15_000 && wait < time.Minute; wait += wait / 2 {
		hurried, cancel := context.WithTimeout(ctx, wait)
		view, err := p.View(hurried)
		cancel()
		seen = len(view.Stamps)
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("got %d stamps and %v", seen, err)
		}
	}
	t.Setenv("PATH", path)
	if view, err := p.View(ctx); seen <= 15_000 || len(view.Stamps) != 40_000 || err != nil {
		t.Errorf("saw %d stamps in a hurry, then %d: %v", seen, len(view.Stamps), err)
	}
}

func TestPastRowsGetTheirBranchsCommit(t *testing.T) {
	w := newWorld(t, t.TempDir(), "")
	start, before := w.sh("git rev-parse HEAD"), w.clock
	w.play("git switch -qc a\necho the work > x; commit x")
	own := w.sh("git rev-parse HEAD")
	w.play("land a")
	for branch, want := range map[string]string{"main": start, "a": own, "gone": "", "HEAD": ""} {
		if got, _ := w.project().workAt(ctx, branch, time.Unix(int64(before), 0)); got.Stamp != want {
			t.Errorf("%s: got %q, want %q", branch, got.Stamp, want)
		}
	}
	w.check(w.project().Import(ctx, []Record{{Stamp: own, Branch: "a"}}))
	if visible, why := w.project().Explainer(ctx)(own); !visible {
		t.Errorf("squashed work is hidden: %s", why)
	}
}

func TestMainSeesMergedWorkAndNoOther(t *testing.T) {
	for seed := range 12 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, t.TempDir(), "")
			steps := rapid.SliceOfN(rapid.IntRange(0, 99), 30, 30).Example(seed)
			var merged []string
			open := map[string][]string{}
			for i, step := range steps {
				// The position is mixed in, because rapid favours small numbers.
				step += 37 * i
				branch, word := fmt.Sprint("b", step%3), fmt.Sprint("w", i)
				t.Log(i, branch, step%10)
				if open[branch] == nil {
					w.play("git switch -qc " + branch + " main\nask plan" + word + "\nwork " + word)
					open[branch] = []string{"plan" + word, word}
					continue
				}
				w.sh("git switch -q " + branch)
				switch step % 10 {
				case 0, 1:
					w.play("work " + word + " " + open[branch][1] + ".txt")
				case 2:
					w.play("edit " + word + "\ngit add -A; git commit -q --amend -m " + word)
				case 3:
					w.play("ask " + word)
				case 4:
					w.play("git rebase -q main\nwork " + word)
				case 5:
					w.play("git reset -q --soft $(git merge-base main HEAD)\nwork " + word)
				default:
					merge := map[int]string{6: "git merge -q --no-ff " + branch, 7: "git merge -q --squash " + branch + "; commit squash", 8: "git merge -q --squash " + branch + "; commit squash"}[step%10]
					if merge != "" {
						merged = append(merged, open[branch]...)
					}
					delete(open, branch)
					w.play("git switch -q main\n:;" + merge + "\ngit branch -qD " + branch + "\nsees " + strings.Join(merged, " "))
					continue
				}
				open[branch] = append(slices.Clip(open[branch]), word)
			}
			w.play("git switch -q main\nsees " + strings.Join(merged, " "))
		})
	}
}
