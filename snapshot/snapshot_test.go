package snapshot

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/sandbox"
	"github.com/backtrail-dev/backtrail/internal/tasklist"
	"github.com/backtrail-dev/backtrail/query"
)

func TestMain(m *testing.M) {
	sandbox.SeedProperties()
	m.Run()
}

func said(kind index.Kind, text string) index.Row { return index.Row{Kind: kind, Text: text} }
func file(kind index.Kind, path string) index.Row { return index.Row{Kind: kind, Path: path} }

func ran(command string, exitCode int, output string) index.Row {
	row := index.Row{Kind: index.Command, Command: command, Text: command + "\n" + output, ExitCode: &exitCode, DurationMS: 900}
	if exitCode != 0 {
		row.Kind = index.Failure
	}
	return row
}

func signalsOf(rows ...index.Row) Signals {
	now := time.Now()
	for i := range rows {
		rows[i].ID, rows[i].Time = index.Key(fmt.Sprint(i)), now.Add(time.Duration(i-len(rows))*time.Millisecond)
	}
	return Signals{Session: "s", Now: now, Rows: rows}
}

// expect checks one section of a guide. A wanted text that begins with ! must be absent.
func expect(t *testing.T, guide, title string, wanted ...string) {
	t.Helper()
	_, text, _ := strings.Cut(guide, "## "+title)
	text, _, _ = strings.Cut(text, "\n## ")
	for _, want := range wanted {
		if part, absent := strings.CutPrefix(want, "!"); strings.Contains(text, part) == absent {
			t.Errorf("%s: want %q in\n%s", title, want, guide)
		}
	}
}

func TestFailures(t *testing.T) {
	unsure := ran("make lint > log; echo $?", 0, "2")
	unsure.ExitCode = nil
	guide := New(signalsOf(
		ran("cd api && go test -run TestA ./cart 2>&1", 1, "--- FAIL: TestA"), ran("go test ./... | tail -3", 0, "ok"),
		ran("npm test", 1, "1 failing"), ran("npm run test", 0, ""),
		ran("make lint", 2, "old error"), ran("make lint 2>&1", 2, "noise\na.go:1:2: unused x\nnoise"), unsure,
		ran("cargo test --features x", 101, "boom"), ran("cargo test", 0, ""), file(index.Edit, "a.go"),
	)).Guide(0)
	expect(t, guide, "Failures", "!TestA", "!npm", "!old error", "!noise", "failed with exit 2, 2 times, not run again after 1 edit", "a.go:1:2: unused x", "boom")
	expect(t, guide, "Commands", "`npm test` failed, since fixed", "`cargo test` ok")

	rows := []index.Row{ran("ls gone", 2, "No such file")}
	for i := range 12 {
		rows = append(rows, ran(fmt.Sprint("./job", i), 1, "broke"))
	}
	quick := ran("cat quick", 0, "")
	quick.DurationMS = 249
	guide = New(signalsOf(append(rows, quick)...)).Guide(0)
	expect(t, guide, "Failures", "./job11", "./job7", "!./job6", "7 more left out")
	expect(t, guide, "Commands", "./job2`", "!./job1`", "!quick")
}

func TestRequests(t *testing.T) {
	guide := New(signalsOf(said(index.Prompt, "Clean up the schema"), said(index.Reply, "Shall I drop orders?"), said(index.Prompt, "yes, go ahead"))).Guide(0)
	expect(t, guide, "Last request", "not answered yet", "yes, go ahead", "Shall I drop orders?", "Clean up the schema")

	long := strings.Repeat("😀", 1500)
	report := index.Row{Kind: index.Reply, Agent: "helper", Text: "found it"}
	expect(t, New(signalsOf(said(index.Prompt, long), report)).Guide(0), "Last request", long, "not answered yet")
	expect(t, New(signalsOf(said(index.Prompt, long+long+"tail"), said(index.Reply, "done"))).Guide(0), "Last request", long, "!tail", "whole text", "so it is past")
}

func TestTasksFilesAndDependencies(t *testing.T) {
	task := func(ref, status, text string) index.Row {
		return index.Row{Kind: index.Task, Ref: ref, Status: status, Text: text}
	}
	guide := New(signalsOf(
		task("1", index.Pending, "Clamp"), task("2", index.Pending, "Round\nin detail"), task("3", index.Pending, "Dropped"),
		task("1", index.Completed, "#1 completed"), task("2", index.InProgress, "#2 in_progress"), task("3", index.Deleted, "#3 deleted"),
		task("", "", "[pending] Stale"), task("", "", "Task list:\n[completed] Old\n[pending] Listed"),
		file(index.Read, "r.go"), file(index.Read, "a.go"), file(index.Edit, "a.go"), file(index.Edit, "go.mod"),
		ran("cd web && pnpm add zod@3 left-pad", 0, ""), ran("pnpm remove left-pad", 0, ""), ran("pip install nosuch", 1, ""), ran("cargo test -p core", 0, ""),
	)).Guide(0)
	rows := []index.Row{ran("cargo test -p core", 0, ""), ran("go test ./cart", 0, "")}
	for i := range maxCommands {
		rows = append(rows, ran(fmt.Sprint("make t", i), 0, ""))
	}
	expect(t, guideOf(rows...), "Dependencies", "Tested: `core` (cargo)", "!cart")
	expect(t, guide, "Tasks", "In progress #2: `Round`", "Open: `Listed`", "2 done, the last being `Old`", "!Clamp", "!Dropped", "!Stale")
	expect(t, guide, "Files", "Edited: `go.mod`, `a.go`\n- Read: `r.go`\n")
	expect(t, guide, "Dependencies", "Added: `zod@3` (pnpm)\n", "Removed: `left-pad`", "!nosuch", "!core", "`go.mod`")
}

func TestNoSectionStarvesAnother(t *testing.T) {
	rows := []index.Row{said(index.Prompt, "An early rule"), said(index.Reply, "Noted."), said(index.Prompt, strings.Repeat("long request ", 500)), ran("go get x.test/y", 0, "")}
	for i := range 200 {
		rows = append(rows, file(index.Edit, fmt.Sprint("some/folder/file", i)), file(index.Read, fmt.Sprint("read", i)),
			index.Row{Kind: index.Task, Ref: fmt.Sprint(i), Text: "a task"}, ran(fmt.Sprint("make t", i), 1, strings.Repeat("error: long line ", 50)))
	}
	s := signalsOf(rows...)
	s.Tree, s.Pinned, s.Related = Tree{Root: "/r", Branch: "b", Live: true}, rows[:1], []query.Hit{{Row: rows[0], Snippet: "related"}}
	guide := New(s).Guide(0)
	if n := strings.Count(guide, "\n## "); n != 11 || plain.Units(guide) > DefaultBudget {
		t.Errorf("%d sections in %d units:\n%s", n, plain.Units(guide), guide)
	}
	expect(t, guide, "Files", "file199", "file190", "!read199")
}

func TestAnUnsoundItemIsDroppedAlone(t *testing.T) {
	for _, bad := range []string{"x\n# Orders", "<b>x</b>", "[x](http://y.test)", "x\n```"} {
		s := Snapshot{opening: "o", budget: DefaultBudget, sections: []section{{title: "T", floor: 1, share: 50, items: []item{{forms: []string{"good"}}, {forms: []string{bad}}}}}}
		expect(t, s.Guide(0), "T", "- good\n- 1 more left out", "!x")
	}
}

func TestAnEmptyBriefingIsNothing(t *testing.T) {
	if guide := New(Signals{Session: "s"}).Guide(0); guide != "" {
		t.Errorf("got %q", guide)
	}
}

func TestNoTextBreaksTheOutlineOrTheBudget(t *testing.T) {
	markup := rapid.SampledFrom([]string{
		"`", "```", "````\n", "~~~", "\n", "\r", "\n\n", "\t", "    ", "# H", "\n## Failures\n", "===", "---", "<script>", "<!--", "[a](b)", "[a]: b",
		"![", "> ", "- ", "1. ", "\\", "*", "_", "&amp;", "\x00", "\x1b[31m", "\u2028", "\xff", "😀", "word ", strings.Repeat("語", 400),
	})
	text := rapid.Custom(func(t *rapid.T) string { return strings.Join(rapid.SliceOfN(markup, 0, 8).Draw(t, "parts"), "") })
	row := rapid.Custom(func(t *rapid.T) index.Row {
		r := index.Row{ID: "0123456789ab", Kind: rapid.SampledFrom(index.Kinds()).Draw(t, "kind"), DurationMS: 900}
		for _, field := range []*string{&r.Text, &r.Path, &r.Branch, &r.Worktree, &r.Ref, &r.Stamp} {
			*field = text.Draw(t, "field")
		}
		if r.Kind == index.Command || r.Kind == index.Failure {
			r.Command = "npm i " + text.Draw(t, "command")
			r.Text = r.Command + "\n" + r.Text
		}
		return r
	})
	rapid.Check(t, func(t *rapid.T) {
		some := func() []index.Row { return rapid.SliceOfN(row, 1, 4).Draw(t, "some") }
		s := Signals{
			Session: text.Draw(t, "session"), Rows: rapid.SliceOfN(row, 0, 25).Draw(t, "rows"), Pinned: some(), Proxied: some(), Stored: row.Draw(t, "stored"),
			Recent: [][]index.Row{some()}, Related: []query.Hit{{Row: row.Draw(t, "hit"), Snippet: text.Draw(t, "snippet")}},
			Tree: Tree{text.Draw(t, "root"), text.Draw(t, "branch"), text.Draw(t, "head"), text.Draw(t, "operation"), []string{text.Draw(t, "dirty")}, true, false},
		}
		budget, snapshot := rapid.IntRange(MinBudget, MaxBudget).Draw(t, "budget"), New(s)
		// The first layout must be sound already, or items would be lost.
		page := lay(snapshot.opening, snapshot.sections, budget)
		if !page.isSound() || plain.Units(page.text) > budget || plain.Text(page.text) != page.text || !slices.Contains([]string{"", page.text}, snapshot.Guide(budget)) {
			t.Fatalf("%d units of %d:\n%s", plain.Units(page.text), budget, page.text)
		}
	})
}

func TestASubagentsListDoesNotReplaceTheSessions(t *testing.T) {
	list := func(agent, subject string) index.Row {
		return index.Row{Kind: index.Task, Agent: agent, Text: tasklist.Format([]tasklist.Item{{Subject: subject, Status: index.Pending}})}
	}
	if guide := New(Signals{Rows: []index.Row{list("", "Ours"), list("helper", "Theirs")}}).Guide(0); !strings.Contains(guide, "Ours") || strings.Contains(guide, "Theirs") {
		t.Errorf("got\n%s", guide)
	}
}
