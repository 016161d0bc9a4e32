package conversation

import (
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/tasklist"
)

// ByCause returns a session's rows so that each follows the prompt that caused it, which is not always the last one before it:
//
//   - A subagent may work on while the user asks something else. Its rows move to the turn that started it.
//   - Where the prompt is not known, an empty one with no ID stands in. forgotten has the times of those that were removed.
//
// The rows must be of all kinds, and oldest first.
func ByCause(rows []index.Row, forgotten []time.Time) []index.Row {
	var turns []*causedTurn
	begin := func(row index.Row) { turns = append(turns, &causedTurn{rows: []index.Row{row}}) }
	// running has the turn of each subagent that has not reported yet.
	running := map[string]*causedTurn{}
	for _, row := range rows {
		for ; len(forgotten) > 0 && !forgotten[0].After(row.Time); forgotten = forgotten[1:] {
			if !IsPrompt(row) {
				begin(unknownPrompt(row))
			}
		}
		if len(turns) == 0 || IsPrompt(row) {
			begin(row)
			continue
		}
		t := turns[len(turns)-1]
		switch starter := running[row.Agent]; {
		case row.Source == tasklist.Subagent:
			running[row.Ref] = t
		case row.Agent == "":
			t.isIdle = IsReply(row) || t.isIdle && !isMainAgentsWork(row)
		case row.Kind == index.Edit && row.Ref != "":
			if at := slices.IndexFunc(turns, func(t *causedTurn) bool { return t.rows[0].ID == row.Ref }); at >= 0 {
				t = turns[at]
			} else {
				t = t.addUnexplained(row)
			}
		case starter != nil && (starter == t || starter.isIdle):
			t = starter
		case t.isIdle && len(turns) > 1:
			// It was first seen after the agent had replied, so an earlier turn may have started it.
			t = t.addUnexplained(row)
		}
		t.rows = append(t.rows, row)
		if row.Agent != "" && row.Kind == index.Reply {
			delete(running, row.Agent)
		} else if row.Agent != "" {
			running[row.Agent] = t
		}
	}
	ordered := make([]index.Row, 0, len(rows))
	for _, t := range turns {
		ordered = append(ordered, t.rows...)
		for _, unexplained := range t.after {
			// A report alone is no work that needs a cause.
			if !slices.ContainsFunc(unexplained.rows, IsProjectEdit) {
				unexplained.rows = unexplained.rows[1:]
			}
			ordered = append(ordered, unexplained.rows...)
		}
	}
	return ordered
}

type causedTurn struct {
	rows []index.Row
	// isIdle is set once the agent has replied. A turn that was interrupted has left no subagent running.
	isIdle bool
	// after are the subagents that no turn is known to have started.
	after []*causedTurn
}

func (t *causedTurn) addUnexplained(first index.Row) *causedTurn {
	unexplained := &causedTurn{rows: []index.Row{unknownPrompt(first)}, isIdle: true}
	t.after = append(t.after, unexplained)
	return unexplained
}

// MarkGaps sets FollowsGap in each prompt that comes after a missing one. Both lists are oldest first.
func MarkGaps(rows []index.Row, missing []time.Time) {
	for i, row := range rows {
		for ; IsPrompt(row) && len(missing) > 0 && !missing[0].After(row.Time); missing = missing[1:] {
			// At the prompt's own time, it is this one, which has arrived after all.
			rows[i].FollowsGap = rows[i].FollowsGap || missing[0].Before(row.Time)
		}
	}
}

func unknownPrompt(before index.Row) index.Row {
	return index.Row{
		Kind: index.Prompt, Time: before.Time, Session: before.Session, Project: before.Project, Branch: before.Branch,
		Worktree: before.Worktree, Client: before.Client, Author: before.Author, Origin: before.Origin,
	}
}

// IsUnknownPrompt reports whether a row is one that [ByCause] has put in.
func IsUnknownPrompt(row index.Row) bool {
	return row.Kind == index.Prompt && row.ID == "" && row.Text == ""
}
