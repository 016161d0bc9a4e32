package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/gitsync"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

var levelMeans = map[gitsync.Level]string{
	gitsync.None:   "nothing; it only receives",
	gitsync.Notes:  "only your notes",
	gitsync.Pushed: "notes, and the prompts, answers, replies, plans and edits behind code that is pushed there",
	gitsync.All:    "everything, with commands and their output",
}

// waiting words what a sync would send.
func waiting(preview gitsync.Preview) string {
	var parts []string
	for _, kind := range index.Kinds() {
		if n := preview.Rows[kind]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, kind))
		}
	}
	text := cmp.Or(strings.Join(parts, ", "), "no rows")
	if preview.TakesBack {
		text += "; some that was sent is taken back"
	}
	if preview.Provisional > 0 {
		text += "; " + plain.Count(preview.Provisional, "row") + " must wait until a turn ends"
	}
	return text
}

func (p *Page) field(name, value string) {
	p.wrap(pad("", 12), 0, run{dim, "  " + pad(name, 10)}, run{text: value})
}

func (p *Page) remoteHeading(preview gitsync.Preview) {
	address := ""
	if preview.URL != preview.Remote {
		address = "  " + preview.URL
	}
	p.wrap("  ", 0, run{bold, preview.Remote}, run{dim, address})
	p.field("shares", string(preview.Level)+": "+levelMeans[preview.Level])
	if preview.ProofURL != "" {
		p.field("proof", "it has none of this project's code, so what counts as pushed is what origin has: "+preview.ProofURL)
	}
}

// Preview says what would be sent to a remote, and who could read it.
func (p *Page) Preview(preview gitsync.Preview) {
	p.remoteHeading(preview)
	p.field("to send", waiting(preview))
	p.field("as", preview.Author+", with the key "+preview.Key)
	p.field("readers", "everyone who can read that repository; it has "+plain.Count(preview.Others, "other member"))
}

// Remotes lists a project's remotes with their members.
func (p *Page) Remotes(statuses []gitsync.Status) {
	if len(statuses) == 0 {
		p.wrap("", 0, run{text: "No remote is set up. Start with: backtrail sync --remote origin --share notes"})
	}
	for _, s := range statuses {
		p.remoteHeading(s.Preview)
		synced := "never"
		if !s.Synced.IsZero() {
			synced = plain.Age(s.Synced, p.Now)
		}
		if s.IsAuto {
			synced += "; also by itself when a session starts"
		}
		p.field("synced", synced)
		p.field("waiting", waiting(s.Preview))
		p.field("as", s.Author+", with the key "+s.Key)
		for _, m := range s.Members {
			key := "key " + m.Key
			if m.Key == "" {
				key = "unsigned"
			}
			p.field("member", fmt.Sprintf("%s, who shares %s; %s; last news %s", m.Author, m.Level, key, plain.Age(m.Read, p.Now)))
		}
	}
}

// OfferedPin shows all of a note that a teammate has pinned.
func (p *Page) OfferedPin(note index.Row) {
	p.wrap("", 0, run{bold, note.Author + " has pinned a note"}, run{dim, "  " + note.ID})
	for line := range strings.SplitSeq(note.Text, "\n") {
		p.wrap("  ", 0, run{text: "  " + line})
	}
}

// Exchanged words what a sync did.
func Exchanged(o gitsync.Outcome) string {
	text := fmt.Sprintf("%s: sent %s, received %d", o.Remote, plain.Count(o.Sent, "row"), o.Received)
	if o.Changed > 0 {
		text += fmt.Sprintf(", updated %d", o.Changed)
	}
	if o.Removed > 0 {
		text += fmt.Sprintf(", removed %d that their senders took back", o.Removed)
	}
	text += "."
	if o.TookBack {
		text += " What you no longer share is gone from the ref."
	}
	if len(o.Unsigned) > 0 {
		text += " What came from " + strings.Join(o.Unsigned, ", ") + " is unsigned."
	}
	if o.Provisional > 0 {
		text += " " + plain.Count(o.Provisional, "row") + " must wait until a turn ends."
	}
	return text
}
