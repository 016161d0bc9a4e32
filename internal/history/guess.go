package history

import (
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// guess returns the edit in a commit that comes closest to a line that none added:
// one that has it as context or wrote its neighbours, else the largest in its file, else the largest of all.
func (c *credit) guess(line Line, near []lines.Line) *edit {
	best, most := c.sessions[0].chief(), -1
	for _, s := range c.sessions {
		for _, part := range s.parts {
			closeness := c.countHeld(near, part.edit)
			if strings.Contains(part.Text, strings.TrimSpace(line.Text)) {
				closeness++
			}
			if closeness > most && (part.Path == line.Path || closeness > 1) {
				best, most = part.edit, closeness
			}
		}
	}
	return best
}

// guessTurn tells an answer by the turn whose words come closest to lines that no edit added. Such lines are mostly
// from a subagent or a shell command, in another turn than the closest edit. With no such words the answer stays as it is.
func (t *tracer) guessTurn(answer *Answer, a attribution) error {
	until := a.credit.Time.Add(clockSlack)
	if answer.ended.After(until) {
		until = answer.ended
	}
	rows, err := t.saidUntil(a.Row, until)
	answer.Passages = best(a.subject.candidatesIn(rows, time.Time{}))
	if err != nil || len(answer.Passages) == 0 {
		return err
	}
	closest := slices.IndexFunc(rows, func(row index.Row) bool { return row.ID == answer.Passages[0].ID })
	answer.Turn, err = TurnOf(t.ctx, t.w, rows[closest])
	return err
}
