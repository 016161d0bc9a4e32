package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/disable"
	"github.com/backtrail-dev/backtrail/internal/fetch"
	"github.com/backtrail-dev/backtrail/internal/forget"
	"github.com/backtrail-dev/backtrail/internal/importer"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/recording"
	"github.com/backtrail-dev/backtrail/internal/stats"
)

const maxOutline = 12

// Fetched prints one source: its title, its size and a short outline, and never its text.
func (p *Page) Fetched(f fetch.Fetched) {
	state := f.State
	switch f.State {
	case "":
		state = plain.Age(f.Time, p.Now)
	case "fresh":
		state = "fresh copy from " + plain.Age(f.Time, p.Now)
	}
	size := plain.Count(f.Chunks, "chunk")
	if f.Pages > 0 {
		size = plain.Count(f.Pages, "page") + " in " + size
	}
	p.wrap("    ", 2, run{bold, f.Title}, run{dim, "  " + size + ", " + state})
	p.wrap("  ", 0, run{cyan, "  " + f.Source})
	for _, heading := range f.Outline[:min(len(f.Outline), maxOutline)] {
		p.line(run{text: "  - " + heading})
	}
	if more := len(f.Outline) - maxOutline; more > 0 {
		p.line(run{dim, fmt.Sprintf("  and %d more", more)})
	}
}

// Imported sums up an import.
func (p *Page) Imported(s importer.Summary) {
	p.wrap("", 0, run{
		text: fmt.Sprintf("Imported %s from %s and %s.", plain.Count(s.Added, "row"), plain.Count(s.Sessions, "session"),
			plain.Count(s.Files, "file")),
	})
	if s.Linked > 0 {
		p.line(run{text: "Linked " + plain.Count(s.Linked, "row") + " from an earlier import to git."})
	}
	if s.Corrected > 0 {
		p.line(run{text: "Corrected " + plain.Count(s.Corrected, "row") + " from an earlier import."})
	}
	for _, skipped := range []struct {
		count     int
		noun, why string
	}{
		{s.Unchanged, "file", "unchanged since the last import"},
		{s.Known, "row", "stored already, or forgotten"},
		{s.Disabled, "row", "of a disabled project"},
		{s.Off, "row", "from when recording was off; --include-off brings those in"},
		{s.Broken, "line", "that could not be read"},
	} {
		if skipped.count > 0 {
			p.wrap("", 0, run{text: "Skipped " + plain.Count(skipped.count, skipped.noun) + " " + skipped.why + "."})
		}
	}
	for _, unread := range s.Unread {
		p.wrap("  ", 0, run{yellow, "Left out " + unread.String()}, run{dim, " (first in " + unread.Example + ")"})
	}
	if len(s.Projects) > 0 {
		p.wrap("  ", 4, run{text: "Projects: " + strings.Join(s.Projects, ", ")})
	}
}

// Removal words what forget or prune removes, as in "3 rows (2 command, 1 note)".
func Removal(r forget.Removal) string {
	var kinds []string
	for _, kind := range index.Kinds() {
		if r.ByKind[kind] > 0 {
			kinds = append(kinds, fmt.Sprint(r.ByKind[kind], " ", kind))
		}
	}
	text := plain.Count(r.Rows(), "row")
	if len(kinds) > 0 {
		text += " (" + strings.Join(kinds, ", ") + ")"
	}
	if len(r.Titles) > 0 && r.Rows() == 0 {
		text = plain.Count(len(r.Titles), "title")
	} else if len(r.Titles) > 0 {
		text += ", " + plain.Count(len(r.Titles), "title")
	}
	if len(r.Blank) > 0 {
		text += " and the text of " + plain.Count(len(r.Blank), "later snapshot")
	}
	return text
}

// Findings lists doctor's findings, each with its fix.
func (p *Page) Findings(findings []agent.Finding) {
	styles := map[string]style{agent.OK: green, agent.Warning: yellow, agent.Problem: red}
	indent := pad("", 9)
	for _, f := range findings {
		p.wrap(indent, 0, run{styles[f.Level], pad(f.Level, 9)}, run{bold, f.Subject + ": "}, run{text: f.Detail})
		if f.Fix != "" {
			p.wrap(indent, 0, run{dim, indent + "fix: "}, run{text: f.Fix})
		}
	}
}

// Stats shows what is stored.
func (p *Page) Stats(s stats.Stats) {
	p.wrap("", 0, run{bold, s.Store})
	p.wrap("", 0, run{
		text: fmt.Sprintf("%s on disk; %s with %s of text", plain.Size(s.SizeBytes), plain.Count(s.Rows, "row"), plain.Size(s.TextBytes)),
	})
	p.wrap("", 0, run{text: plain.Count(s.Sessions, "session") + "; " + plain.Count(s.Guides, "guide") + " given"})
	if s.Spooled > 0 {
		p.line(run{yellow, plain.Count(s.Spooled, "event") + " waiting in the spool"})
	}
	if s.Rows == 0 {
		return
	}
	for _, table := range []struct {
		title  string
		counts []stats.Count
	}{{"Most edited in this project", s.Files}, {"By kind", s.Kinds}, {"By project", s.Projects}} {
		if len(table.counts) == 0 {
			continue
		}
		p.text.WriteString("\n")
		p.line(run{bold, table.title})
		for _, count := range table.counts {
			p.line(run{text: fmt.Sprintf("%9d  %s", count.Rows, count.Name)})
		}
	}
	busiest := slices.MaxFunc(s.Activity, func(a, b stats.Count) int { return a.Rows - b.Rows }).Rows
	bars := []rune("·▁▂▃▄▅▆▇█")
	var chart []rune
	for _, day := range s.Activity {
		chart = append(chart, bars[(day.Rows*(len(bars)-1)+max(busiest, 1)-1)/max(busiest, 1)])
	}
	p.text.WriteString("\n")
	p.line(run{bold, fmt.Sprintf("Last %d days", len(s.Activity))}, run{dim, ", at most " + plain.Count(busiest, "row") + " a day"})
	p.line(run{cyan, "  " + string(chart)})
}

// Rules lists where recording is off, and the exceptions.
func (p *Page) Rules(rules []disable.Rule) {
	if len(rules) == 0 {
		p.line(run{text: "Recording is on everywhere."})
	}
	for _, rule := range rules {
		state, where := run{red, "off  "}, rule.Folder
		if rule.IsOn {
			state = run{green, "on   "}
		}
		if rule.Folder == recording.Everywhere {
			where = "everywhere"
		} else if rule.Project != "" {
			where = "the project " + rule.Project + ", in all its checkouts"
		}
		p.wrap("     ", 0, state, run{text: where})
	}
}
