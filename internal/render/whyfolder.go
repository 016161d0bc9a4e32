package render

import (
	"fmt"

	"github.com/backtrail-dev/backtrail/internal/history"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// maxFolderSessions is how many sessions are named for each file.
const maxFolderSessions = 3

// whyFolder lists each file with how much of it is traced, and to which sessions.
func (p *Page) whyFolder(e history.Explanation) {
	traced, unread := 0, 0
	for _, file := range e.Files {
		traced += file.Traced
		unread += file.Unread
		p.wrap("    ", 0, run{bold, file.Path}, run{dim, fmt.Sprintf("  %d of %s traced", file.Traced, plain.Count(file.Total, "line"))})
		for _, a := range file.Answers[:min(len(file.Answers), maxFolderSessions)] {
			p.line(run{dim, fmt.Sprintf("  %5d  ", a.Lines)}, run{yellow, a.ShortSession}, run{dim, "  " + p.date(a.Time) + "  "},
				run{text: plain.Cut(a.Title, 70)}, run{dim, by("  ", a.Author)})
		}
		if more := len(file.Answers) - maxFolderSessions; more > 0 {
			p.line(run{dim, "         and " + plain.Count(more, "more session")})
		}
	}
	if len(e.Files) > 0 {
		p.text.WriteString("\n")
	}
	p.wrap("", 0, run{text: fmt.Sprintf("In %s, %d of %s are traced to a conversation.",
		plain.Count(len(e.Files), "text file"), traced, plain.Count(e.Total, "line"))})
	p.whyUnread(unread)
	if e.FilesLeftOut > 0 {
		p.wrap("", 0, run{
			yellow, "Not looked at: " + plain.Count(e.FilesLeftOut,
				"more file") + ", those with the fewest recorded edits. Ask about a smaller folder.",
		})
	}
}
