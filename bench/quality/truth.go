package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	testCommand = regexp.MustCompile(`\bgo test\b|\bmise (run )?test`)
	wholeSuite  = regexp.MustCompile(`\bgo test( -\S+)* \./\.\.\.|\bmise (run )?test(:ci)?(\s|$)`)
	failedTest  = regexp.MustCompile(`--- FAIL: (\S+)`)
)

func (c call) passedWholeSuite() bool {
	output := c.result.Content.text()
	return c.Name == "Bash" && wholeSuite.MatchString(c.Input.Command) && !strings.Contains(c.Input.Command, "-run") &&
		!c.result.IsError && !strings.Contains(output, "FAIL") && strings.Contains(output, "ok  ")
}

func sectionOf(guide, title string) string {
	_, text, _ := strings.Cut(guide, "\n## "+title)
	text, _, _ = strings.Cut(text, "\n## ")
	return text
}

func lastWords(entries []entry) string {
	for _, e := range slices.Backward(entries) {
		if text := e.Message.Content.text(); e.Type == "assistant" && e.Message.Model != "<synthetic>" && strings.TrimSpace(text) != "" {
			return text
		}
	}
	return ""
}

// A replay imports one transcript bit by bit.
type replay struct {
	store
	transcript
	written int
}

// guideAt returns the guide after the first n entries.
func (r *replay) guideAt(n int) string {
	path := r.Path(filepath.Base(r.path))
	file := must(os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	for ; r.written < n; r.written++ {
		must(file.WriteString(r.entries[r.written].line))
	}
	check(file.Close())
	r.run("", "import", path)
	return r.run("", "session", "resume", "--session", transcript{entries: r.entries[:n]}.lastSession())
}

func (t transcript) lastSession() string {
	ids := t.sessions()
	return ids[len(ids)-1]
}

// scoreTruth plays all sessions in their order into one store, and reads the guide after each test run, at each compaction and at the end.
func scoreTruth() {
	s := newStore("truth")
	var stale, listed, spoken, relatedShare, hasRelated mean
	var wrong strings.Builder
	check(os.MkdirAll(filepath.Join(work, "read"), 0o700))
	for _, t := range inOrder() {
		r, results := replay{store: s, transcript: t}, map[string]call{}
		for _, c := range calls(t.entries) {
			results[c.entry.line] = c
		}
		for i, e := range t.entries {
			c := results[e.line]
			failing := failedTest.FindStringSubmatch(c.result.Content.text())
			switch {
			case c.passedWholeSuite():
				failures := sectionOf(r.guideAt(i+1), "Failures")
				isStale := strings.Contains(failures, "--- FAIL") || testCommand.MatchString(failures)
				stale.addIf(isStale)
				if isStale {
					fmt.Fprintf(&wrong, "=== stale in %s after %s\n%s\n", e.Session, c.Input.Command, failures)
				}
			case failing != nil && c.Name == "Bash" && testCommand.MatchString(c.Input.Command):
				failures := sectionOf(r.guideAt(i+1), "Failures")
				listed.addIf(strings.Contains(failures, failing[1]))
				if !strings.Contains(failures, failing[1]) {
					fmt.Fprintf(&wrong, "=== %s is missing in %s after %s\n%s\n", failing[1], e.Session, c.Input.Command, failures)
				}
			case e.Subtype == "compact_boundary" && i > 1 || i == len(t.entries)-1:
				guide := r.guideAt(i + 1)
				if said := lastWords(t.entries[:i+1]); said != "" {
					spoken.addIf(strings.Contains(squeeze(guide), start(said, 80)))
				}
				related := sectionOf(guide, "Related history")
				relatedShare.add(float64(len(related)) / float64(max(len(guide), 1)))
				hasRelated.addIf(related != "")
				name := fmt.Sprintf("%s-%d.md", filepath.Base(t.path)[:8], i)
				check(os.WriteFile(filepath.Join(work, "read", name), []byte(guide+following(t.entries[i+1:])), 0o600))
			}
		}
		r.guideAt(len(t.entries))
	}
	check(os.WriteFile(filepath.Join(work, "untrue.txt"), []byte(wrong.String()), 0o600))
	fmt.Println("| Guides written | Count | Measure | Share |\n|---|---|---|---|")
	fmt.Printf("| after the whole suite passed | %.0f | list a test as failing | %s |\n", stale.count, stale)
	fmt.Printf("| just after a test failed | %.0f | name it among the failures | %s |\n", listed.count, listed)
	fmt.Printf("| at a compaction or a session's end | %.0f | hold the agent's last words | %s |\n", spoken.count, spoken)
	fmt.Printf("| the same | %.0f | have related history | %s |\n", hasRelated.count, hasRelated)
	fmt.Printf("| the same | %.0f | mean part of the guide that it takes | %s |\n", relatedShare.count, relatedShare)
}

// following says what the agent did next, for a reader to judge a guide by.
func following(entries []entry) (text string) {
	next := calls(entries)
	for _, c := range next[:min(len(next), 6)] {
		text += "\nNEXT " + c.Name + " " + start(c.Input.FilePath+c.Input.Command, 120)
	}
	return text + "\n"
}
