package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/history"
	"github.com/backtrail-dev/backtrail/internal/markdown"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/words"
)

// In a file's story with several sessions, one with fewer than slightLines is told by its request alone.
const slightLines = 3

// Each thing that was said gets about this many characters, and fewer among three or more answers.
const roomy, tight = 450, 240

// Why tells of the conversations behind code. A file's come in the order in which they happened.
func (p *Page) Why(e history.Explanation) {
	if len(e.Answers) == 0 {
		p.wrap("", 0, run{text: strings.TrimSpace(e.Unknown + " " + e.Rest)})
		p.whyEarlier(e.Forerunner, roomy, new(strings.Builder))
		if e.Forerunner == nil {
			p.wrap("", 0, run{dim, "It may still have been discussed: search for " + cmp.Or(e.Name, "its names or its words") + "."})
		}
		return
	}
	explained := 0
	for _, a := range e.Answers {
		explained += a.Lines
	}
	p.whyLimits(e, explained)
	answers, limit := slices.Clone(e.Answers), roomy
	if e.IsFile {
		slices.SortStableFunc(answers, func(a, b history.Answer) int { return a.Time.Compare(b.Time) })
	}
	if len(answers) > 2 {
		limit = tight
	}
	var shown strings.Builder
	for i, a := range answers {
		if i > 0 {
			p.text.WriteString("\n")
		}
		p.whyHeading(a, len(answers) > 1 || e.IsFile || e.IsCommit)
		if a.Match == history.MatchCommit && !e.IsCommit {
			p.wrap("  ", 0, run{yellow, "  This session wrote much of the commit, but no edit of it added this line. It may have been moved, or written by a person, a subagent or a shell command. What follows only comes closest to it."})
		}
		if e.IsFile && len(answers) > 2 && a.Lines < slightLines {
			p.labelled("asked", aside(a.Request, limit))
		} else {
			p.whyAnswer(a, limit, &shown)
		}
	}
	p.whyEarlier(e.Forerunner, limit, &shown)
	if explained < e.Total && !isMostlyUntraced(e, explained) {
		p.text.WriteString("\n")
		p.wrap("", 0, run{dim, "That is " + tracedShare(e, explained)})
	}
}

// whyLimits says what the answers do not account for. It comes first, since they may be about a small part of what was asked.
func (p *Page) whyLimits(e history.Explanation, explained int) {
	before := p.text.Len()
	if len(e.Untraced) > 0 {
		p.wrap("", 0, run{yellow, strings.TrimSpace("Not traced to a conversation: " + lineRanges(e.Untraced) + ". " + e.Rest)})
	}
	if isMostlyUntraced(e, explained) {
		p.wrap("", 0, run{yellow, "This tells of only " + tracedShare(e, explained)})
	}
	if f := e.Forerunner; f != nil && f.Answer == nil {
		p.wrap("", 0, run{yellow, fmt.Sprint("Line ", f.Number, " had an earlier form, which is not traced to a conversation.")})
		p.labelled("was", plain.Cut(f.Was, tight))
	}
	if p.text.Len() > before {
		p.text.WriteString("\n")
	}
}

func isMostlyUntraced(e history.Explanation, explained int) bool { return 2*explained < e.Total }

func tracedShare(e history.Explanation, explained int) string {
	return strings.TrimSpace(fmt.Sprintf("%d of %d lines. The rest could not be traced to a conversation. %s", explained, e.Total, e.Rest))
}

// whyEarlier tells of the turn that wrote an earlier form of a line, if one is known.
func (p *Page) whyEarlier(f *history.Forerunner, limit int, shown *strings.Builder) {
	if f == nil || f.Answer == nil {
		return
	}
	p.text.WriteString("\n")
	p.whyTitle("earlier", f.Answer.Time, fmt.Sprint("line ", f.Number, " had another form"), whose(*f.Answer))
	p.labelled("was", plain.Cut(f.Was, limit/2))
	p.whyAnswer(*f.Answer, limit*2/3, shown)
}

// lineRanges words rising numbers, as in "lines 3-5, 9".
func lineRanges(numbers []int) string {
	var ranges []string
	first := 0
	for i, number := range numbers {
		if i+1 < len(numbers) && numbers[i+1] == number+1 {
			continue
		}
		if first == i {
			ranges = append(ranges, fmt.Sprint(number))
		} else {
			ranges = append(ranges, fmt.Sprint(numbers[first], "-", number))
		}
		first = i + 1
	}
	if len(numbers) == 1 {
		return "line " + ranges[0]
	}
	return "lines " + strings.Join(ranges, ", ")
}

// whyAnswer writes what led to some code, in the order in which it was said, and then the passages that are not shown yet.
func (p *Page) whyAnswer(a history.Answer, limit int, shown *strings.Builder) {
	say := func(label, text string, after ...run) {
		shown.WriteString(plain.Line(text))
		p.labelled(label, text, after...)
	}
	isShown := func(text string, start int) bool {
		return strings.Contains(shown.String(), strings.TrimSuffix(plain.Cut(text, start), "…"))
	}
	// The setting of a turn is told once.
	set := func(label, text string) {
		if !isShown(text, 80) {
			say(label, text)
		}
	}
	isTitle := func(prompt string) bool {
		return strings.HasPrefix(plain.Line(words.Gist(prompt)), strings.TrimSuffix(a.Title, "…"))
	}
	isInHeading := a.Subject == "" && a.Match != history.MatchMoved
	if !isInHeading && !isTitle(a.Request) && !isTitle(a.Earlier) {
		set("topic", a.Title)
	}
	set("before", aside(a.Earlier, limit))
	say("asked", asked(a.Request, limit))
	say("offer", ends(markdown.Outline(a.Proposal), limit*3/2))
	say("agreed", plain.Cut(plain.Line(a.Consent), limit))
	say("told", ends(plain.Line(a.Told), limit))
	report := words.WithoutAllClear(markdown.Outline(a.Reply))
	if len(a.Passages) > 1 {
		// The reply sums up the whole turn, and the passages are about these lines.
		say("said", shorten(report, limit*2/3))
	} else {
		say("said", shorten(report, limit))
	}
	for _, passage := range a.Passages {
		// A passage may be the very opening of the report.
		text := words.WithoutAllClear(passage.Text)
		if !isShown(plain.Line(text), min(len(text)/2, limit)) {
			say("on it", shorten(text, limit), run{dim, "  (" + source(passage) + ")"})
		}
	}
	for _, other := range a.OtherTurns {
		say("also", aside(other.Request, limit), run{dim, "  (edit " + other.ID + ", " + plain.Count(other.Lines, "line") + ")"})
		if !history.StandsAlone(other.Request) {
			say("led to", glance(other.Reply, limit*2/3))
		}
	}
}

// source names a passage's row, and says if the words are not the agent's.
func source(passage history.Passage) string {
	switch {
	case passage.ByUser:
		return "the user, " + passage.ID
	case passage.FromReview:
		return "a review, " + passage.ID
	}
	return passage.ID
}

// labelled writes lines of recorded text beside a label, and after them any more runs.
func (p *Page) labelled(label, text string, after ...run) {
	for line := range strings.Lines(text) {
		runs := []run{{dim, "  " + pad(label, 7)}, {text: strings.TrimSuffix(line, "\n")}}
		if !strings.HasSuffix(line, "\n") {
			runs = append(runs, after...)
		}
		p.wrap(pad("", 9), 0, runs...)
		label = ""
	}
}

func (p *Page) whyHeading(a history.Answer, withCount bool) {
	commit, subject := "not committed", cmp.Or(a.Subject, a.Title)
	if a.Match == history.MatchMoved {
		commit, subject = "first written", "in "+a.Path+", and moved from there"
	} else if a.CommitSHA != nil {
		commit = (*a.CommitSHA)[:7]
	}
	facts := whose(a)
	if withCount && a.Lines > 0 {
		facts += ", " + plain.Count(a.Lines, "line")
	}
	if len(a.OtherTurns) > 0 {
		facts += " in all"
	}
	p.whyTitle(commit, a.Time, subject, facts)
}

func (p *Page) whyTitle(lead string, at time.Time, subject, facts string) {
	p.wrap("    ", 0, run{yellow, lead}, run{dim, "  " + p.date(at) + "  "}, run{bold, subject}, run{dim, "  (" + facts + ")"})
}

// whose names an answer's session and edit.
func whose(a history.Answer) string {
	facts := strings.TrimSpace(a.Client+" session ") + " " + a.ShortSession + ", edit " + a.ID
	if a.Author != "" {
		return "by " + a.Author + ", " + facts
	}
	return facts
}
