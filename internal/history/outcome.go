package history

import (
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/snapshot"
)

// outcomeOf returns the agent's report on a session's main work, and its last words if those came later.
// A session mostly ends on a small step, such as a push or a lint fix, which says nothing of what it was for.
// Unless focus is nil, only the work on those paths counts.
func outcomeOf(rows []index.Row, focus []string) (outcome, lastWords string) {
	if !slices.ContainsFunc(rows, workspace.IsProjectEdit) {
		// A session that only wrote a plan has changed nothing that would outdate what it said before.
		rows = slices.DeleteFunc(slices.Clone(rows), func(row index.Row) bool { return row.Kind == index.Edit })
	}
	lastWords = snapshot.Outcome(rows)
	most, later := 0, changes{}
	for _, turn := range slices.Backward(splitTurns(rows)) {
		if kept := later.keptOf(turn, focus); kept > most {
			outcome, most = reportOf(turn), kept
		}
	}
	if outcome == "" || outcome == lastWords {
		return lastWords, ""
	}
	if focus != nil {
		// The last words are seldom about those files.
		return outcome, ""
	}
	return outcome, lastWords
}

// reportOf returns what the agent said at the end of a turn. One that was cut short has no report.
func reportOf(turn []index.Row) string {
	for i, row := range slices.Backward(turn) {
		switch {
		case row.Kind == index.Edit:
			return ""
		case row.Kind == index.Reply && row.Agent == "":
			return snapshot.LastWords(turn[i : i+1])
		}
	}
	return ""
}

// splitTurns cuts a session's rows before each of the user's prompts.
func splitTurns(rows []index.Row) (turns [][]index.Row) {
	start := 0
	for i, row := range rows {
		if row.Kind == index.Prompt && row.Agent == "" {
			turns, start = append(turns, rows[start:i]), i
		}
	}
	return append(turns, rows[start:])
}

// changes holds the lines that edits added and removed.
type changes map[lines.Line]bool

// keptOf counts the lines that a turn changed and no later edit changed back. Turns must come newest first.
func (later changes) keptOf(turn []index.Row, focus []string) (kept int) {
	for _, row := range slices.Backward(turn) {
		if !workspace.IsProjectEdit(row) || focus != nil && !slices.Contains(focus, row.Path) {
			continue
		}
		for _, l := range changeOf(row) {
			if !later[l] && !later[l.Reversed()] {
				kept++
			}
			later[l] = true
		}
	}
	return kept
}
