package render

import (
	"fmt"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/history"
	"github.com/backtrail-dev/backtrail/internal/markdown"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// A quoter prints what was said in the answers of one why. It remembers that, so that it prints no context twice.
type quoter struct {
	*Page
	// limit is about how many characters each quotation gets.
	limit   int
	printed strings.Builder
}

func (q *quoter) quote(label, text string, after ...run) {
	q.printed.WriteString(plain.Line(text))
	q.labelled(label, text, after...)
}

// hasPrinted compares only the first units of a text, since a quotation may have been cut.
func (q *quoter) hasPrinted(text string, units int) bool {
	return strings.Contains(q.printed.String(), strings.TrimSuffix(plain.Cut(plain.Line(text), units), "…"))
}

func (q *quoter) quoteOnce(label, text string, after ...run) {
	if !q.hasPrinted(text, 80) {
		q.quote(label, text, after...)
	}
}

// answer prints what led to some code, in the order in which it was said, and then the passages about it.
func (q *quoter) answer(a history.Answer) {
	q.context(a)
	q.quote("asked", fullRequest(a.Request, q.limit))
	if a.Consent != "" {
		q.quote("offer", bothEnds(markdown.Outline(a.Proposal), q.limit*3/2))
		q.quote("agreed", plain.Line(a.Consent))
	} else {
		q.quote("item", shorten(markdown.Outline(a.Proposal), q.limit), run{dim, "  (the prompt has its number)"})
	}
	q.quote("told", bothEnds(plain.Line(a.Told), q.limit))
	replyLimit := q.limit
	if len(a.Passages) > 1 {
		// The reply sums up the whole turn, and the passages are about these lines.
		replyLimit = q.limit * 2 / 3
	}
	q.quote("said", shorten(WithoutAllClear(markdown.Outline(a.Reply)), replyLimit))
	for _, passage := range a.Passages {
		// A passage may be the very opening of the reply.
		if text := WithoutAllClear(passage.Text); !q.hasPrinted(text, min(len(text)/2, q.limit)) {
			q.quote("on it", shorten(text, q.limit), run{dim, "  (" + sourceOf(passage) + ")"})
		}
	}
	for _, other := range a.OtherTurns {
		q.quote("also", briefRequest(other.Request, q.limit), run{
			dim, "  (edit " + other.ID + ", " + plain.Count(other.Lines, "line") + ")",
		})
		if conversation.IsShort(other.Request) {
			q.quote("led to", opening(other.Reply, q.limit*2/3))
		}
	}
}

// context prints what came before the request: the session's title, the earlier request and the end of its reply.
func (q *quoter) context(a history.Answer) {
	isTitle := func(prompt string) bool {
		return strings.HasPrefix(plain.Line(conversation.Headline(prompt)), strings.TrimSuffix(a.Title, "…"))
	}
	isInHeading := a.Subject == "" && a.Match != blame.MatchMoved
	if !isInHeading && !isTitle(a.Request) && !isTitle(a.Earlier) {
		q.quoteOnce("topic", a.Title)
	}
	if a.EarlierSession != "" {
		q.quoteOnce("before", briefRequest(a.Earlier, q.limit), run{dim, "  (in the earlier session, by another agent)"})
	} else {
		q.quoteOnce("before", briefRequest(a.Earlier, q.limit))
	}
	q.quoteOnce("reply", closing(a.PreviousReply, q.limit/2))
}

// previousVersion prints the turn that wrote an earlier form of a line, if one is known.
func (q *quoter) previousVersion(previous *history.PreviousVersion) {
	if previous == nil || previous.Answer == nil {
		return
	}
	q.text.WriteString("\n")
	q.whyTitle("earlier", previous.Answer.Time, fmt.Sprint("line ", previous.Number, " had another form"), whose(*previous.Answer))
	q.labelled("was", plain.Cut(previous.Text, q.limit/2))
	q.limit = q.limit * 2 / 3
	q.answer(*previous.Answer)
}

// sourceOf names a passage's row, and says if the words are not the agent's.
func sourceOf(passage history.Passage) string {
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
