package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/history"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// Among three or more answers for a file, one with fewer than minLinesForReply shows only its request.
const minLinesForReply = 3

// Each thing that was said gets about this many characters, and the narrow width among three or more answers.
const wideQuote, narrowQuote = 450, 240

// Why prints the conversations behind code. A file's come in the order in which they happened.
func (p *Page) Why(e history.Explanation) {
	if e.Target == history.TargetFolder {
		p.whyFolder(e)
		return
	}
	if len(e.Answers) == 0 {
		p.whyUnknown(e)
		return
	}
	traced := 0
	for _, a := range e.Answers {
		traced += a.Lines
	}
	p.whyLimits(e, traced)
	answers := slices.Clone(e.Answers)
	if e.Target == history.TargetFile {
		slices.SortStableFunc(answers, func(a, b history.Answer) int { return a.Time.Compare(b.Time) })
	}
	q := &quoter{Page: p, limit: wideQuote}
	if len(answers) > 2 {
		q.limit = narrowQuote
	}
	for i, a := range answers {
		if i > 0 {
			p.text.WriteString("\n")
		}
		p.whyHeading(a, len(answers) > 1 || e.Target != history.TargetLines)
		if a.Match == blame.MatchCommit && e.Target != history.TargetCommit {
			p.wrap("  ", 0, run{yellow, "  This session wrote much of the commit, but no edit of it added this line. " +
				"It may have been moved, or written by a person, a subagent or a shell command. What follows only comes closest to it."})
		}
		if a.Match == blame.MatchMade {
			p.wrap("  ", 0, run{
				yellow, "  This session ran the command that made the commit. Its recorded edits do not explain the lines.",
			})
		}
		if e.Target == history.TargetFile && len(answers) > 2 && a.Lines < minLinesForReply {
			p.labelled("asked", briefRequest(a.Request, q.limit))
		} else {
			q.answer(a)
		}
	}
	q.previousVersion(e.Previous)
	if traced < e.Total && !isMostlyUntraced(e, traced) {
		p.text.WriteString("\n")
		p.wrap("", 0, run{dim, "That is " + tracedShare(e, traced)})
	}
}

// whyLimits says what the answers do not account for. It comes first, since they may be about a small part of what was asked.
func (p *Page) whyLimits(e history.Explanation, traced int) {
	before := p.text.Len()
	if numbers := e.Untraced.Numbers; e.Target == history.TargetLines && len(numbers) > 0 {
		p.wrap("", 0, run{yellow, strings.TrimSpace("Not traced to a conversation: " + lineRanges(numbers) + ". " + untracedCommit(e))})
	}
	p.whyUnread(e.Untraced.Unread)
	if isMostlyUntraced(e, traced) && traced > 0 {
		p.wrap("", 0, run{yellow, "This accounts for only " + tracedShare(e, traced)})
	}
	if previous := e.Previous; previous != nil && previous.Answer == nil {
		p.wrap("", 0, run{yellow, fmt.Sprint("Line ", previous.Number, " had an earlier form, which is not traced to a conversation.")})
		p.labelled("was", plain.Cut(previous.Text, narrowQuote))
	}
	if p.text.Len() > before {
		p.text.WriteString("\n")
	}
}

func isMostlyUntraced(e history.Explanation, traced int) bool { return 2*traced < e.Total }

func tracedShare(e history.Explanation, traced int) string {
	return strings.TrimSpace(fmt.Sprintf("%d of %d lines. The rest could not be traced to a conversation. %s", traced,
		e.Total, untracedCommit(e)))
}

// untracedCommit names the commit that most of the untraced lines are from, or returns "".
func untracedCommit(e history.Explanation) string {
	u := e.Untraced
	if u.Commit == nil {
		return ""
	}
	named := namedCommit(u.Commit)
	isInAnAnswer := slices.ContainsFunc(e.Answers, func(a history.Answer) bool { return a.CommitSHA != nil && *a.CommitSHA == u.Commit.ID })
	switch {
	case u.InCommit < len(u.Numbers):
		return fmt.Sprintf("git has %d of those lines from %s", u.InCommit, named)
	case isInAnAnswer && e.Target == history.TargetLines:
		return "Also from " + u.Commit.ID[:7] + ", but in no recorded edit."
	case u.InCommit > 1:
		return "git has those lines from " + named
	}
	return "git has it from " + named
}

func namedCommit(c *blame.Commit) string {
	return fmt.Sprintf("%s, %s: %s", c.ID[:7], c.AuthorTime.Format("2 Jan 2006"), c.Subject)
}

// lineRanges formats rising numbers, as in "lines 3-5, 9".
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

func (p *Page) whyHeading(a history.Answer, withCount bool) {
	commit, subject := "not committed", cmp.Or(a.Subject, a.Title)
	if a.Match == blame.MatchMoved {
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
	row := "edit"
	if a.Match == blame.MatchMade {
		row = "command"
	}
	facts := strings.TrimSpace(a.Client+" session ") + " " + a.ShortSession + ", " + row + " " + a.ID
	if a.Author != "" {
		return "by " + a.Author + ", " + facts
	}
	return facts
}
