package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/markdown"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/pullrequest"
)

const (
	noSession = "No recorded session is known to have worked on it."
	// maxRequests keeps a report on one screen, and maxNamed its lists of files on a line.
	maxRequests, maxNamed = 12, 4
)

// PullRequest prints a report.
func (p *Page) PullRequest(r pullrequest.Report) {
	number := ""
	if r.Number != nil {
		number = fmt.Sprintf("#%d  ", *r.Number)
	}
	p.line(run{yellow, number}, run{bold, cmp.Or(r.Title, "No commits")})
	p.wrap("", 0, run{dim, p.pullRequestFacts(r)})
	if len(r.Sessions) == 0 {
		p.text.WriteString("\n" + noSession + "\n")
		return
	}
	p.text.WriteString("\n")
	p.line(run{cyan, "Asked"})
	shown, rest := requestsToShow(r.Requests, maxRequests)
	asIs := func(text string) string { return text }
	for _, request := range shown {
		p.wrap("      ", 3, run{dim, "  " + p.date(request.Time) + request.Time.Local().Format(" 15:04  ")},
			run{text: requestText(request, 140, asIs)}, run{green, "  " + KeptText(request)})
	}
	for _, line := range rest {
		p.line(run{dim, "  " + line})
	}
	p.text.WriteString("\n")
	for _, fact := range p.Conclusions(r, asIs) {
		p.wrap("         ", 0, run{cyan, pad(fact.Label, 9)}, run{text: fact.Text})
	}
}

// PullRequestMarkdown prints a public report as a pull request's description.
func (p *Page) PullRequestMarkdown(r pullrequest.Report) {
	if len(r.Sessions) == 0 {
		p.text.WriteString("No recorded turn is known to belong to these commits alone, so none is quoted.\n")
		return
	}
	p.text.WriteString("## What was asked\n\n")
	shown, rest := requestsToShow(r.Requests, 4*maxRequests)
	for i, request := range shown {
		fmt.Fprintf(&p.text, "%d. %s: %s\n", i+1, requestText(request, 300, inert), KeptText(request))
	}
	for _, line := range rest {
		p.text.WriteString("\n" + line + ".\n")
	}
	p.text.WriteString("\n## What was recorded\n\n")
	for _, fact := range p.Conclusions(r, inert) {
		if fact.Label != "" {
			fmt.Fprintf(&p.text, "- **%s:** %s\n", fact.Label, fact.Text)
		} else {
			fmt.Fprintf(&p.text, "  - %s\n", fact.Text)
		}
	}
	fmt.Fprintf(&p.text, "\nFrom %s, by backtrail. The requests and tokens are only those of the turns whose work is in these commits,"+
		" and of the talk that led up to them. It does not see CI.\n",
		plain.Count(len(r.Sessions), "recorded session"))
}

// inert returns text as a code span. A description may become a commit's message, where a span means nothing,
// so a space of no width also parts what would mention someone or refer to an issue.
func inert(text string) string {
	const gap = "\u200b"
	var parted strings.Builder
	var before rune
	for _, c := range text {
		isReference := unicode.IsDigit(c) && (before == '#' || endsInAny(parted.String(), "gh-", "/issues/", "/pull/", "/merge_requests/"))
		if isReference || before == '@' && !unicode.IsSpace(c) {
			parted.WriteString(gap)
		}
		parted.WriteRune(c)
		before = c
	}
	return markdown.Code(parted.String())
}

func endsInAny(text string, ends ...string) bool {
	return slices.ContainsFunc(ends, func(end string) bool { return strings.EqualFold(text[max(len(text)-len(end), 0):], end) })
}

func (p *Page) pullRequestFacts(r pullrequest.Report) string {
	var where []string
	if !r.Merged.IsZero() {
		where = append(where, "merged "+p.date(r.Merged))
	}
	if r.Branch != "" {
		where = append(where, "from "+r.Branch)
	}
	if r.LinesFrom != "" {
		where = append(where, "with lines written on "+r.LinesFrom)
	}
	counts := plain.Count(len(r.Commits), "commit") + ", " + plain.Count(len(r.Sessions), "session")
	var ids []string
	for _, s := range r.Sessions {
		ids = append(ids, s.ShortID+by(" ", s.Author))
	}
	if len(ids) > 0 {
		counts += " (" + someOf(ids) + ")"
	}
	return strings.Join(lists.NonEmpty(strings.Join(where, " "), counts), ": ")
}

// requestsToShow returns, in order, up to limit requests that edited: those with the most kept lines. rest counts the others.
func requestsToShow(all []pullrequest.Request, limit int) (shown []pullrequest.Request, rest []string) {
	shown = lists.Without(all, func(r pullrequest.Request) bool { return r.FilesEdited == 0 })
	idle := len(all) - len(shown)
	if len(shown) > limit {
		rest = append(rest, plain.Count(len(shown)-limit, "more prompt")+" left fewer lines")
		slices.SortStableFunc(shown, func(a, b pullrequest.Request) int { return b.LinesKept - a.LinesKept })
		shown = shown[:limit]
		slices.SortStableFunc(shown, func(a, b pullrequest.Request) int { return a.Time.Compare(b.Time) })
	}
	if idle > 0 {
		rest = append(rest, plain.Count(idle, "prompt")+" led to no recorded edit")
	}
	return shown, rest
}

func requestText(r pullrequest.Request, limit int, quote func(string) string) string {
	short := func(text string) string { return quote(plain.Ends(plain.Line(conversation.Headline(text)), limit)) }
	switch {
	case r.Text == "" && r.Author != "":
		return "(a prompt by " + quote(r.Author) + " that is not shared here)"
	case r.Text == "":
		return "(the prompt is not known)"
	case r.AgreesTo != "":
		return short(r.Text) + ", after " + short(r.AgreesTo)
	}
	return short(r.Text)
}

// KeptText says what is left of a request's work.
func KeptText(r pullrequest.Request) string {
	if r.LinesWritten == 0 {
		return "edited " + plain.Count(r.FilesEdited, "file")
	}
	var parts []string
	if before := r.LinesWritten - r.LinesUncommitted; before > 0 {
		parts = append(parts, fmt.Sprintf("%d of %s kept", r.LinesKept, plain.Count(before, "line")))
	}
	if r.LinesUncommitted > 0 {
		parts = append(parts, plain.Count(r.LinesUncommitted, "line")+" not committed")
	}
	return strings.Join(parts, "; ")
}

// A Finding with no label goes on from the one before.
type Finding struct{ Label, Text string }

// Conclusions words the counts. quote is applied to all recorded text.
func (p *Page) Conclusions(r pullrequest.Report, quote func(string) string) (all []Finding) {
	traced := fmt.Sprintf("at least %d of the %d added are from recorded edits", r.LinesTraced, r.LinesAdded)
	switch {
	case r.LinesAdded == 0:
		traced = "none were added"
	case r.LinesTraced < r.LinesAdded:
		traced += "; the rest are unknown"
	}
	all = append(all, Finding{"Lines", traced + " (short and repeated lines are not counted)"})
	if r.LinesDropped > 0 {
		var files []string
		for _, file := range r.Dropped {
			files = append(files, fmt.Sprintf("%s (%d)", quote(file.Path), file.Lines))
		}
		text := plain.Count(r.LinesDropped, "line") + " written and then removed"
		all = append(all, Finding{"Dropped", strings.Join(lists.NonEmpty(text, someOf(files)), ": ")})
	}
	all = append(all, p.testFindings(r, quote)...)
	if r.Tokens.Total > 0 {
		all = append(all, Finding{"Tokens", TokensText(r.Tokens)})
	}
	return all
}

func (p *Page) testFindings(r pullrequest.Report, quote func(string) string) []Finding {
	if r.TestsPruned {
		return []Finding{{"Tests", "not known, since the commands of that time were pruned"}}
	}
	if r.LastTest == nil {
		return []Finding{{"Tests", "no run was recorded"}}
	}
	outcome := "ran, with no clear result,"
	if passed := r.LastTest.Passed; passed != nil && *passed {
		outcome = "passed"
	} else if passed != nil {
		outcome = "failed"
	}
	text := "the last recorded run"
	if r.LastTest.Command != "" {
		text += ", " + quote(plain.Cut(r.LastTest.Command, 120)) + ","
	}
	all := []Finding{{"Tests", text + " " + outcome + " on " + p.date(r.LastTest.Time) + r.LastTest.Time.Local().Format(" at 15:04")}}
	if lacking := r.LastTest.LinesLacking; lacking > 0 {
		all = append(all, Finding{"", "it ran with " + plain.Count(lacking, "edited line") + " that these commits lack"})
	}
	var edited []string
	for _, path := range r.EditedAfterTest {
		edited = append(edited, quote(path))
	}
	if len(edited) > 0 {
		all = append(all, Finding{"", "edited after it: " + someOf(edited)})
	}
	if r.UntracedAfterTest > 0 {
		all = append(all, Finding{"", plain.Count(r.UntracedAfterTest, "later commit") + " added lines from no recorded edit"})
	}
	return all
}

func someOf(names []string) string {
	if len(names) > maxNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNamed], ", "), len(names)-maxNamed)
	}
	return strings.Join(names, ", ")
}
