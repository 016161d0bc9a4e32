package ancestry

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.SeedProperties()
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	// Every test runs under settings that change what git prints, and an environment that points elsewhere.
	config := "[diff]\nnoprefix = true\nexternal = false\nmnemonicPrefix = true\nrenames = copies\n[color]\nui = always\n" +
		"[log]\nshowSignature = true\n[core]\nquotepath = true\n[status]\nshowUntrackedFiles = no\n"
	if err := os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(config), 0o600); err != nil {
		panic(err)
	}
	for _, variable := range [][2]string{{"HOME", home}, {"XDG_CONFIG_HOME", home}, {"GIT_DIR", home}, {"GIT_INDEX_FILE", "none"}, {"GIT_CONFIG_NOSYSTEM", "1"}} {
		if err := os.Setenv(variable[0], variable[1]); err != nil {
			panic(err)
		}
	}
	m.Run()
}

var ctx = context.Background()

// A world is real repositories and a store. It plays scripts in which each line is a shell command, or:
//
//	ask WORD, edit WORD [FILE]   a whole turn that stores WORD, the second after writing a file
//	work WORD [FILE]             edit, then commit
//	prompt WORD, write WORD      one hook of a running turn; stop ends it
//	sees WORD...                 exactly these are visible
//	project has nothing          no work is known here
//	cd DIR
type world struct {
	rapid.TB
	home  sandbox.Home
	ix    *index.Index
	dir   string
	turn  int
	clock int
	// isFaulty is set while git may fail, when only the end of a story is judged.
	isFaulty bool
}

func newWorld(t rapid.TB, root string, initFlags string) *world {
	home, err := sandbox.NewHome(root)
	w := &world{TB: t, home: home, dir: string(home), clock: 1_700_000_000}
	w.check(err)
	for _, tool := range []string{"mv", "rm", "mkdir"} {
		w.check(home.InstallFromPath(tool))
	}
	w.ix, err = index.Open(ctx, home.Store(), index.Options{})
	w.check(err)
	w.play("git init -q -b main " + initFlags + " origin; cd origin; echo 'if limit == max' > shared.txt; git add -A; git commit -qm start\ngit clone -q origin dev\ncd dev")
	return w
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) project() *Project {
	ctx, cancel := w.context()
	defer cancel()
	p, err := Open(ctx, w.ix.DB(), Locate(ctx, w.dir))
	if w.isFaulty && err != nil {
		// A hook would spool its event for the next one.
		return w.project()
	}
	w.check(err)
	p.Edits = func(_, stamp string) (edits []Edit) {
		w.check(eachRow(w.ix.DB(), func(rows *sql.Rows) error {
			edits = append(edits, Edit{})
			return rows.Scan(&edits[len(edits)-1].Path, &edits[len(edits)-1].Lines)
		}, "SELECT path, lines FROM observations WHERE commit_sha = ? AND path <> ''", stamp))
		return edits
	}
	return p
}

func (w *world) context() (context.Context, context.CancelFunc) {
	if w.isFaulty {
		return context.WithTimeout(ctx, 2*time.Second)
	}
	return context.WithCancel(ctx)
}

const helpers = `commit() { git add -A && git commit -qm "$1"; }
squash() { git push -q origin "$1" && (cd ../origin && echo "upstream change $1" >> up.txt && commit up && git merge -q --squash "$1" && commit "PR $1" && git branch -qD "$1"); }
land() { squash "$1" && git switch -q main && git pull -q --ff-only --prune && git branch -qD "$1"; }
set -e
`

func (w *world) sh(script string) string {
	w.Helper()
	w.clock += 60
	cmd := w.home.Command(w.dir, "sh", "-c", helpers+script)
	cmd.Env = append(cmd.Env, "GIT_EDITOR=:", fmt.Sprint("GIT_AUTHOR_DATE=", w.clock, " +0000"), fmt.Sprint("GIT_COMMITTER_DATE=", w.clock, " +0000"))
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (w *world) play(script string) {
	w.Helper()
	for line := range strings.Lines(strings.TrimSpace(script)) {
		args := strings.Fields(line)
		switch args[0] {
		case "cd":
			w.dir = w.home.Path(args[1])
		case "sees":
			if got, want := w.visible(), slices.Sorted(slices.Values(args[1:])); !slices.Equal(got, want) && !w.isFaulty {
				w.Fatalf("%s: saw %v", strings.TrimSpace(line), got)
			}
		case "project":
			if stamps, _ := column(w.ix.DB(), "SELECT stamp FROM work WHERE project = ?", w.project().ID); len(stamps) > 0 {
				w.Fatalf("the project has %v", stamps)
			}
		case "prompt":
			w.hook(args[1], index.Row{})
		case "write", "edit", "work":
			name := args[1] + ".txt"
			if len(args) > 2 {
				name = args[2]
			}
			before, _ := os.ReadFile(filepath.Join(w.dir, name))
			after := fmt.Sprintf("func %s() {\n\tload_%[1]s()\n\tcheck_%[1]s()\n\treturn nil\n}\n", args[1])
			w.check(os.WriteFile(filepath.Join(w.dir, name), []byte(after), 0o600))
			w.hook(args[1], index.Row{Path: name, Lines: index.LineHashes(lines.OfEdit(name, string(before), after).Bytes())})
			if args[0] != "write" {
				w.stop()
			}
			if args[0] == "work" {
				w.sh("commit " + args[1])
			}
		case "ask", "stop":
			w.hook(args[1], index.Row{})
			w.stop()
		default:
			w.sh(line)
		}
	}
}

func (w *world) hook(word string, edit index.Row) {
	p, turn := w.project(), Turn{Session: "s", ID: fmt.Sprint(w.turn), Time: time.Now(), Edited: edit.Path != ""}
	if interrupted, _ := p.HasUnfinishedTurn(Turn{Session: "another"}); interrupted {
		// As at a prompt, a turn that git could not look at is finalized first.
		_, _ = p.Settle(ctx, "another", index.Restamp)
	}
	batch := index.NewBatch(index.Row{Project: p.ID, Session: "s", Text: word, Time: turn.Time, Stamp: p.Checkout.Provisional(turn), Path: edit.Path, Lines: edit.Lines})
	batch.After = func(tx *sql.Tx) error { return p.Begin(tx, turn) }
	_, err := w.ix.Write(ctx, batch)
	w.check(err)
}

func (w *world) stop() {
	w.turn++
	p := w.project()
	ctx, cancel := w.context()
	defer cancel()
	if _, err := p.Settle(ctx, "s", index.Restamp); !w.isFaulty {
		w.check(err)
	}
}

func (w *world) stampOf(word string) string {
	stamps, err := column(w.ix.DB(), "SELECT coalesce(commit_sha, '') FROM observations WHERE text = ?", word)
	w.check(err)
	return stamps[0]
}

func (w *world) visible() []string {
	p := w.project()
	ctx, cancel := w.context()
	defer cancel()
	view, _ := p.View(ctx)
	words, err := column(w.ix.DB(), "SELECT text FROM observations WHERE project = ? ORDER BY text", p.ID)
	w.check(err)
	return slices.DeleteFunc(words, func(word string) bool {
		return view.Known && w.stampOf(word) != "" && !slices.Contains(view.Stamps, w.stampOf(word))
	})
}
