package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
)

var factKinds = []string{
	"last request", "branch", "last 10 edited files", "open tasks", "last 3 build or test commands", "files edited next",
}

type fact struct{ kind, text string }

var (
	buildOrTest = regexp.MustCompile(`\b(go (build|test|vet)|mise run|make|cargo (build|test|check)|(npm|pnpm|yarn|bun) (run|test)|pytest|golangci-lint run)\b`)
	taskNumber  = regexp.MustCompile(`#(\d+)`)
)

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

func start(text string, n int) string {
	letters := []rune(squeeze(text))
	return strings.TrimSpace(string(letters[:min(len(letters), n)]))
}

func lastDistinct(list []string, n int) (last []string) {
	for _, one := range slices.Backward(list) {
		if len(last) < n && !slices.Contains(last, one) {
			last = append(last, one)
		}
	}
	return last
}

// facts are what an agent should still know after the cut between before and after.
func facts(before, after []entry) (all []fact) {
	var request, branch, dir string
	for _, e := range before {
		text := e.Message.Content.text()
		if e.Type == "user" && !e.IsMeta && text != "" && text[0] != '<' && !strings.HasPrefix(text, "[Request interrupted") {
			request = text
		}
		if e.Branch != "" && e.Branch != "HEAD" {
			branch, dir = e.Branch, e.Dir
		}
	}
	var edited, seen, commands, next []string
	for _, c := range calls(before) {
		path := strings.TrimPrefix(c.Input.FilePath, dir+"/")
		switch {
		case c.isEdit():
			edited, seen = append(edited, path), append(seen, path)
		case c.Name == "Read" && !c.result.IsError:
			seen = append(seen, path)
		case c.Name == "Bash" && (!c.result.IsError || c.ranAndFailed()):
			// What follows a quote is a message or a script, not a command.
			if line, _, _ := strings.Cut(c.Input.Command, `"`); buildOrTest.MatchString(line) {
				// One command under other pipes is one fact.
				command, _, _ := strings.Cut(strings.ReplaceAll(c.Input.Command, " 2>&1", " |"), " |")
				commands = append(commands, start(command, 80))
			}
		}
	}
	for _, c := range calls(after) {
		if c.isEdit() && len(next) < 10 {
			next = append(next, strings.TrimPrefix(c.Input.FilePath, dir+"/"))
		}
	}
	next = slices.DeleteFunc(lastDistinct(next, 10), func(path string) bool { return !slices.Contains(seen, path) })
	for i, texts := range [][]string{{start(request, 120)}, {branch}, lastDistinct(edited, 10), openTasks(before),
		lastDistinct(commands, 3), next} {
		for _, text := range texts {
			if text != "" {
				all = append(all, fact{factKinds[i], text})
			}
		}
	}
	return all
}

func openTasks(entries []entry) (open []string) {
	subjects := map[string]string{}
	for _, c := range calls(entries) {
		switch {
		case c.result.IsError:
		case c.Name == "TodoWrite":
			open = nil
			for _, todo := range c.Input.Todos {
				if todo.Status != "completed" {
					open = append(open, start(todo.Content, 80))
				}
			}
		case c.Name == "TaskCreate":
			subjects[taskNumber.FindString(c.result.Content.text())] = start(c.Input.Subject, 80)
		case c.Name == "TaskUpdate" && (c.Input.Status == "completed" || c.Input.Status == "deleted"):
			delete(subjects, "#"+c.Input.TaskID)
		}
	}
	for _, subject := range subjects {
		open = append(open, subject)
	}
	return open
}

// A tally is the share of facts that one sort of text keeps.
type tally struct {
	byKind      map[string]*mean
	all, length mean
}

func (t *tally) add(text string, facts []fact) (missed []fact) {
	t.length.add(float64(len(utf16.Encode([]rune(text)))))
	text = squeeze(text)
	for _, f := range facts {
		if t.byKind == nil {
			t.byKind = map[string]*mean{}
		}
		if t.byKind[f.kind] == nil {
			t.byKind[f.kind] = &mean{}
		}
		kept := strings.Contains(text, f.text)
		t.byKind[f.kind].addIf(kept)
		t.all.addIf(kept)
		if !kept {
			missed = append(missed, f)
		}
	}
	return missed
}

// scoreGuides cuts each transcript at its first compaction, and scores the guide beside the client's summary.
func scoreGuides() {
	var summary, full, small tally
	sizes, lost := map[string]float64{}, map[string]int{}
	check(os.MkdirAll(filepath.Join(work, "guides"), 0o700))
	for _, t := range transcripts() {
		cut := slices.IndexFunc(t.entries, func(e entry) bool { return e.Subtype == "compact_boundary" })
		theirs := slices.IndexFunc(t.entries, func(e entry) bool { return e.IsSummary })
		if cut < 0 || theirs < 0 || len(calls(t.entries[:cut])) == 0 {
			continue
		}
		var lines strings.Builder
		for _, e := range t.entries[:cut] {
			lines.WriteString(e.line)
		}
		session, wanted := t.entries[cut].Session, facts(t.entries[:cut], t.entries[cut:])
		s := newStore(session)
		s.run(lines.String(), "import", "-")
		guide, brief := s.run("", "session", "resume", "--session", session),
			s.run("", "session", "resume", "--session", session, "--budget", "2500")
		summary.add(t.entries[theirs].Message.Content.text(), wanted)
		missed := full.add(guide, wanted)
		report := fmt.Sprintf("%s\nMISSED %q\n\n%s\nMISSED AT 2500 %q\n", guide, missed, brief, small.add(brief, wanted))
		check(os.WriteFile(filepath.Join(work, "guides", session+".md"), []byte(report), 0o600))
		for _, section := range strings.Split(guide, "\n## ")[1:] {
			title, _, _ := strings.Cut(section, "\n")
			if !slices.Contains(sectionTitles, title) {
				continue
			}
			sizes[title] += float64(len([]rune(section)))
			lost[title] += len(new(tally).add(strings.Replace(guide, section, "", 1), wanted)) - len(missed)
		}
	}
	fmt.Printf("| Facts at %.0f compactions | Count | Client's summary | Guide | Guide at 2,500 |\n|---|---|---|---|---|\n",
		full.length.count)
	for _, kind := range factKinds {
		fmt.Printf("| %s | %.0f | %s | %s | %s |\n", kind, full.byKind[kind].count, summary.byKind[kind], full.byKind[kind],
			small.byKind[kind])
	}
	fmt.Printf("| all | %.0f | %s | %s | %s |\n", full.all.count, summary.all, full.all, small.all)
	fmt.Printf("| mean length, UTF-16 units | | %.0f | %.0f | %.0f |\n\n", summary.length.value(), full.length.value(),
		small.length.value())
	fmt.Println("| Section | Mean length | Facts that only it holds |\n|---|---|---|")
	for _, title := range sectionTitles {
		fmt.Printf("| %s | %.0f | %d |\n", title, sizes[title]/full.length.count, lost[title])
	}
}

var sectionTitles = []string{
	"Last request", "Progress", "Working tree", "Failures", "Tasks", "Files, newest first", "Commands, newest first",
	"Dependencies", "Earlier requests (past)",
}
