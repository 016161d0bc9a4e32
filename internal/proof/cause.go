package proof

import (
	"cmp"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// A reader gets only some of a session's rows, and must not take an edit or a "yes" for the answer to another prompt.

// unknownPrompt is the Ref of a subagent's edit whose prompt the reader does not get.
const unknownPrompt = "unknown"

func isSubagentsEdit(row index.Row) bool { return row.Kind == index.Edit && row.Agent != "" }

// Relevant returns a session's rows as the rule needs them. It takes rows of all kinds, oldest first.
// The row that started a subagent never goes, so each of that subagent's edits gets its prompt's ID as its Ref.
func Relevant(rows []index.Row, forgotten []time.Time) []index.Row {
	promptOf, prompt := map[string]string{}, ""
	for _, row := range conversation.ByCause(rows, forgotten) {
		if conversation.IsPrompt(row) {
			prompt = row.ID
		} else if isSubagentsEdit(row) {
			promptOf[row.ID] = cmp.Or(prompt, unknownPrompt)
		}
	}
	relevant := lists.Keep(conversation.ByCause(rows, nil), func(row index.Row) bool { return slices.Contains(Kinds(), row.Kind) })
	for i, row := range relevant {
		relevant[i].Ref = cmp.Or(promptOf[row.ID], row.Ref)
	}
	return relevant
}

// noteGaps says where prompts stay before chosen rows, and takes their IDs out of those.
func (c *Choice) noteGaps(all []index.Row) {
	isChosen := map[string]bool{}
	for _, row := range c.Rows {
		isChosen[row.ID] = true
	}
	for i, row := range c.Rows {
		if isSubagentsEdit(row) && !isChosen[row.Ref] {
			c.Rows[i].Ref = unknownPrompt
		}
	}
	// Of several prompts in a row, the last is enough.
	var stayed time.Time
	for _, row := range all {
		switch {
		case isChosen[row.ID]:
			if !stayed.IsZero() {
				c.MissingPrompts = append(c.MissingPrompts, stayed)
			}
			stayed = time.Time{}
		case conversation.IsPrompt(row) && !row.Rewound && !conversation.IsUnknownPrompt(row):
			stayed = row.Time
		}
	}
}
