package render

import (
	"cmp"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/history"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// whyUnknown says what git knows of code that no recorded edit explains, and which sessions were near it.
func (p *Page) whyUnknown(e history.Explanation) {
	sentence := "No recorded conversation is known to have written this."
	switch e.Target {
	case history.TargetCommit:
		sentence = "No recorded conversation is known to have written " + namedCommit(e.Commit)
	case history.TargetFile:
		sentence = "No recorded conversation is known to have lines in this file."
	}
	p.wrap("", 0, run{text: strings.TrimSpace(sentence + " " + untracedCommit(e))})
	p.whyUnread(e.Untraced.Unread)
	if e.Previous != nil {
		(&quoter{Page: p, limit: wideQuote}).previousVersion(e.Previous)
	} else {
		p.wrap("", 0, run{dim, "It may still have been discussed: search for " + cmp.Or(e.Name, "its names or its words") + "."})
	}
	if len(e.Leads) > 0 {
		p.text.WriteString("\n")
		p.wrap("", 0, run{yellow, "These sessions only touched it at that time. They may not have written it:"})
	}
	for _, lead := range e.Leads {
		did := "ran the commit"
		if lead.Row.Kind == index.Edit {
			did = "edited " + lead.Row.Path
		}
		p.whyTitle(lead.ShortSession, lead.Row.Time, lead.Title, did+", "+lead.Row.ID+by(", ", lead.Row.Author))
		p.labelled("asked", briefRequest(lead.Request, narrowQuote))
	}
}

func (p *Page) whyUnread(count int) {
	if count > 0 {
		p.wrap("", 0, run{
			yellow, "Not looked at: " + plain.Count(count, "line") + ", whose history this clone lacks or is too large to read.",
		})
	}
}
