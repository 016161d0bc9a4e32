package history

import "slices"

// An OtherTurn is a further request that left lines in a file or a commit. ID is the row of its largest edit.
type OtherTurn struct {
	ID      string `json:"id"`
	Request string `json:"request"`
	Reply   string `json:"reply,omitempty"`
	Lines   int    `json:"lines"`
}

// An answer has up to maxOtherTurns, each of at least leastOtherLines.
const maxOtherTurns, leastOtherLines = 3, 3

// maxExplained is how many of a file's answers get a passage.
const maxExplained = 3

// story tells of each session behind a file or a commit, the one with the most lines first.
// It is told by its largest turn, and the next largest by their requests.
func (t *tracer) story(found []attribution) ([]Answer, error) {
	found, err := t.byTurn(found)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(found, func(a, b attribution) int { return b.lines - a.lines })
	answers := []Answer{}
	for _, a := range found {
		if at := slices.IndexFunc(answers, func(told Answer) bool { return told.Session == a.Session }); at >= 0 {
			err = t.addTurn(&answers[at], a)
		} else {
			if a.match == MatchCommit || len(answers) < maxExplained {
				// A commit or a file is often a small part of its turn, whose last words are about the rest.
				a.subject = subjectOfEdit(a.edit)
			}
			var answer Answer
			answer, err = t.answer(a)
			if a.match != MatchCommit {
				answer.Passages = answer.Passages[:min(len(answer.Passages), 1)]
			}
			answers = append(answers, answer)
		}
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(answers, func(a, b Answer) int { return b.Lines - a.Lines })
	return answers, nil
}

func (t *tracer) addTurn(answer *Answer, a attribution) error {
	answer.Lines += a.lines
	if a.lines < leastOtherLines || len(answer.OtherTurns) == maxOtherTurns {
		return nil
	}
	turn, err := TurnOf(t.ctx, t.w, a.Row)
	// Turns that began with "go on" share one request.
	if at := slices.IndexFunc(answer.OtherTurns, func(o OtherTurn) bool { return o.Request == turn.Request }); at >= 0 {
		answer.OtherTurns[at].Lines += a.lines
	} else if turn.Request != answer.Request {
		answer.OtherTurns = append(answer.OtherTurns, OtherTurn{a.ID, turn.Request, turn.Reply, a.lines})
	}
	return err
}
