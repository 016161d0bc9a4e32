package proof

import (
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// withoutMisplaced keeps back the edits that a reader of the chosen rows would take for another prompt's.
// The reader lacks the row that started a subagent, and the prompts that stayed.
func withoutMisplaced(chosen, all []index.Row) []index.Row {
	truePrompt := promptsOf(all)
	for {
		isChosen := map[string]bool{}
		for _, row := range chosen {
			isChosen[row.ID] = true
		}
		received := lists.Keep(all, func(row index.Row) bool { return isChosen[row.ID] })
		slices.SortStableFunc(received, func(a, b index.Row) int { return a.Time.Compare(b.Time) })
		seemingPrompt := promptsOf(conversation.ByCause(received, nil))
		kept := lists.Without(chosen, func(row index.Row) bool {
			return row.Kind == index.Edit && seemingPrompt[row.ID] != "" && seemingPrompt[row.ID] != truePrompt[row.ID]
		})
		if len(kept) == len(chosen) {
			return chosen
		}
		// A subagent's first edit places its others, so they are looked at again.
		chosen = kept
	}
}

// promptsOf returns for each row the ID of the prompt before it, or "" if that is not known.
func promptsOf(rows []index.Row) map[string]string {
	prompts, current := map[string]string{}, ""
	for _, row := range rows {
		if conversation.IsPrompt(row) {
			current = row.ID
		}
		prompts[row.ID] = current
	}
	return prompts
}
