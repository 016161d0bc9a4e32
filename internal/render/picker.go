package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
	"github.com/backtrail-dev/backtrail/internal/session"
)

// A PickerView is what the picker of sessions shows at one moment.
type PickerView struct {
	Words string
	Found session.Matches
	// Place is that of the selected session, and Preview is part of its conversation.
	Place   int
	Preview []rowjson.Row
	Failure error
	Height  int
}

// Picker draws the words, a list and a preview, which may run past the height. It returns the cursor's column in the first line.
func (p *Page) Picker(v PickerView) (column int) {
	const prompt, linesOfMessage = "> ", 4
	p.line(run{cyan, prompt}, run{text: v.Words})
	p.line(run{dim, "  " + pickerStatus(v)})
	listed := max((v.Height-2)*2/5, 1)
	first := max(v.Place-listed+1, 0)
	for place := first; place < min(first+listed, len(v.Found.Sessions)); place++ {
		s := v.Found.Sessions[place]
		mark, title := "  ", run{text: titleOf(s.Listed)}
		if place == v.Place {
			mark, title.style = "▸ ", bold
		}
		p.line(run{cyan, mark}, run{yellow, s.ShortID}, run{dim, "  " + pad(p.date(s.Ended), 6) + "  "}, title)
	}
	if len(v.Found.Sessions) > 0 {
		s := v.Found.Sessions[v.Place]
		p.line(run{dim, strings.Repeat("─", p.Width)})
		p.wrap("", 2, run{dim, p.facts(s.Listed)})
		if s.Snippet != "" {
			p.wrap("  ", 2, run{yellow, "Match: "}, run{text: plain.Line(s.Snippet)})
		}
	}
	for _, row := range v.Preview {
		p.wrap("  ", linesOfMessage, run{colourOf(row), Speaker(row) + ": "}, run{
			text: plain.Line(plain.Cut(row.Text, linesOfMessage*p.Width)),
		})
	}
	return min(uniseg.StringWidth(prompt+v.Words), p.Width) + 1
}

func pickerStatus(v PickerView) string {
	const keys = "↑↓ select, Enter opens, Esc leaves"
	switch {
	case v.Failure != nil:
		return v.Failure.Error()
	case len(v.Found.Sessions) == 0:
		return "no session matches"
	}
	return strings.Join(append(MatchNotices(v.Found), keys), "; ")
}

// MatchNotices says what a reader should know before trusting some matches.
func MatchNotices(found session.Matches) (notices []string) {
	for _, c := range found.Corrections {
		notices = append(notices, fmt.Sprintf("searched for %q instead of %q", c.Used, c.Typed))
	}
	if len(found.Unknown) > 0 {
		notices = append(notices, fmt.Sprintf("nothing matches %q", strings.Join(found.Unknown, " ")))
	}
	if found.IsWeak {
		notices = append(notices, "nothing matches well")
	}
	return notices
}

// Matches lists sessions, each with the text that it was found by.
func (p *Page) Matches(matches []session.Match, withProject bool) {
	for _, m := range matches {
		p.Sessions([]session.Listed{m.Listed}, withProject)
		if m.Snippet != "" {
			p.wrap("    ", 2, run{dim, "    " + plain.Line(m.Snippet)})
		}
	}
}

func titleOf(s session.Listed) string {
	return plain.Cut(plain.Line(cmp.Or(s.Title, s.FirstRequest, "(no request)")), 200)
}
