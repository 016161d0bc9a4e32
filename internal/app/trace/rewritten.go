package trace

import (
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/text/words"
	"github.com/backtrail-dev/backtrail/query"
)

const (
	// One line is a form of another if they share leastAlike terms, and those are leastLikeness of all that they have.
	leastAlike, leastLikeness = 3, 0.5
	// maxFollowed is how many of a range's lines are tried.
	maxFollowed = 20
)

// A Forerunner is the turn that wrote an earlier form of a line. Was is that form.
type Forerunner struct {
	Answer
	Number int
	Was    string
}

// forerunnerOf finds who wrote the first form of some lines, if they replaced ones much like them.
// Blame gives a line to whoever last touched it, and the reason was mostly given by the first.
func (t *tracer) forerunnerOf(asked []Line, about *subject, answers []Answer) (*Forerunner, error) {
	terms := words.NewTerms()
	for _, line := range asked[:min(len(asked), maxFollowed)] {
		first, was, err := t.firstForm(line, terms)
		if err != nil {
			return nil, err
		}
		if first == nil || slices.ContainsFunc(answers, func(a Answer) bool { return a.holds(first.Row) }) {
			continue
		}
		answer, err := t.answer(attribution{edit: first, credit: &credit{}, subject: about})
		answer.Passages = answer.Passages[:min(len(answer.Passages), 1)]
		return &Forerunner{answer, line.Number, was}, err
	}
	return nil, nil
}

// firstForm follows a line back through the edits that added what the next one removed. The edit is nil if there is none.
func (t *tracer) firstForm(line Line, terms words.Terms) (first *edit, text string, err error) {
	if line.credit == nil {
		return nil, "", nil
	}
	removed, until := line.credit.change, line.credit.Time.Add(clockSlack)
	if line.isSure() {
		removed, until = removed.With(changeOf(line.edit.Row)), line.edit.Time
	}
	edits, err := t.editsBetween(line.Path, until.Add(-lookBack), until)
	text, removed = line.Text, removed.Reversed().Added()
	for _, e := range slices.Backward(edits) {
		if line.isSure() && e.ID == line.edit.ID || e.Rewound {
			continue
		}
		was := e.lineLike(text, removed, terms)
		if was == "" {
			continue
		}
		// A branch that never merged may have written the same line.
		hidden, err := query.Hidden(t.ctx, t.w.Index, []string{e.ID}, t.visibility())
		if err != nil {
			return nil, "", err
		}
		if len(hidden) == 0 {
			first, text, removed = e, was, changeOf(e.Row).Reversed().Added()
		}
	}
	return first, text, err
}

// lineLike returns the line most like a text among those that an edit added and that were later removed, or "".
func (e *edit) lineLike(text string, removed lines.Set, terms words.Terms) (like string) {
	if e.added.Shared(removed) == 0 {
		return ""
	}
	own, most := distinct(terms, text), leastLikeness
	for line := range strings.Lines(e.Text) {
		if l, isTelling := lines.OfLine(e.Path, line); !isTelling || !e.added.Has(l) || !removed.Has(l) {
			continue
		}
		other := distinct(terms, line)
		shared := countShared(own, other)
		if likeness := float64(shared) / float64(len(own)+len(other)-shared); shared >= leastAlike && likeness >= most {
			like, most = strings.TrimSpace(line), likeness
		}
	}
	return like
}
