package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/history"
	"github.com/backtrail-dev/backtrail/internal/identity"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/markdown"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// byDayAndBranch orders sessions by their last day, the newest first, and within a day by branch.
func byDayAndBranch(sessions []history.LogEntry) []history.LogEntry {
	day := func(s history.LogEntry) string { return s.Ended.Local().Format(time.DateOnly) }
	return slices.SortedStableFunc(slices.Values(sessions), func(a, b history.LogEntry) int {
		return cmp.Or(cmp.Compare(day(b), day(a)), cmp.Compare(a.Project, b.Project), cmp.Compare(a.Branch, b.Branch))
	})
}

// branchesOf names a session's branch, and any others that it was on.
func branchesOf(s identity.Session) string {
	if others := s.OtherBranches(); len(others) > 0 {
		return s.Branch + " (also on " + strings.Join(others, ", ") + ")"
	}
	return s.Branch
}

// Log lists sessions by day and branch.
func (p *Page) Log(sessions []history.LogEntry, withProject bool) {
	day, heading := "", ""
	for _, s := range byDayAndBranch(sessions) {
		if today := s.Ended.Local().Format("Mon ") + p.date(s.Ended); today != day {
			if day != "" {
				p.text.WriteString("\n")
			}
			day, heading = today, ""
			p.line(run{bold, day})
		}
		here := cmp.Or(s.Branch, "no branch")
		if withProject {
			here = s.Project + "  " + here
		}
		if here != heading {
			heading = here
			p.line(run{green, "  " + heading})
		}
		p.wrap("      ", 0, run{yellow, "    " + s.ShortID}, run{text: "  " + s.Title}, run{dim, by("  ", s.Author)},
			run{cyan, strings.TrimRight("  "+s.StatusText(), " ")})
		if others := s.OtherBranches(); len(others) > 0 {
			p.wrap("      ", 2, run{green, "      also on " + strings.Join(others, ", ")})
		}
		if outcome := cmp.Or(opening(s.Outcome, 240), edited(s.Files)); outcome != "" {
			p.wrap("      ", 3, run{dim, "      " + outcome})
		}
		if s.LastWords != "" {
			p.wrap("      ", 1, run{dim, "      last: " + opening(s.LastWords, 120)})
		}
		for _, c := range s.Commits {
			p.line(run{yellow, "      " + c.SHA[:7]}, run{text: " " + c.Subject})
		}
	}
}

// edited names a session's files, for one that ended before the agent reported.
func edited(files []string) string {
	if len(files) == 0 {
		return ""
	}
	return plain.Cut(plain.Line("Edited "+strings.Join(files, ", ")), 240)
}

// LogMarkdown lists sessions in the order in which they happened, for a pull request.
func (p *Page) LogMarkdown(sessions []history.LogEntry) {
	for i, s := range slices.SortedStableFunc(slices.Values(sessions),
		func(a, b history.LogEntry) int { return a.Started.Compare(b.Started) }) {
		if i > 0 {
			p.text.WriteString("\n")
		}
		facts := lists.NonEmpty(
			s.Ended.Local().Format("2 Jan 2006"), markdown.Inline(by("", s.Author)), markdown.Code(branchesOf(s.Session)),
			markdown.Inline(s.StatusText()),
		)
		fmt.Fprintf(&p.text, "### %s\n\n%s\n", markdown.Inline(cmp.Or(s.Title, "Untitled")), strings.Join(facts, ", "))
		if s.Outcome != "" {
			p.text.WriteString("\n" + markdown.Quote(plain.Cut(s.Outcome, 1500)))
		}
		if s.LastWords != "" {
			p.text.WriteString("\nLast: " + markdown.Inline(opening(s.LastWords, 300)) + "\n")
		}
		if len(s.Commits) > 0 {
			p.text.WriteString("\n")
		}
		for _, c := range s.Commits {
			fmt.Fprintf(&p.text, "- %s\n", markdown.Inline(c.SHA[:7]+" "+c.Subject))
		}
	}
}
