// Package conversation turns a session's rows into turns, and says what each turn was asked and what came of it.
//
// It reads no store and runs no git. It goes by the kinds and the order of rows, which work in any language.
// The one exception is the short list of exact words in request.go.
package conversation

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
)

// A Conversation is a session's turns, oldest first.
type Conversation []Turn

// A Turn is one prompt of the user's, and all that happened until the next.
type Turn struct {
	// Rows has the prompt too. Prompt and Reply point into it.
	Rows []index.Row
	// Prompt is nil in a first turn whose prompt was not recorded.
	Prompt *index.Row
	// Reply is the main agent's last reply, or nil if it gave none.
	Reply *index.Row
}

// Split cuts rows, which are oldest first, before each prompt. The turns share the rows' memory.
func Split(rows []index.Row) Conversation {
	var turns Conversation
	for len(rows) > 0 {
		end := len(rows)
		if next := slices.IndexFunc(rows[1:], IsPrompt); next >= 0 {
			end = next + 1
		}
		turns = append(turns, newTurn(rows[:end]))
		rows = rows[end:]
	}
	return turns
}

func newTurn(rows []index.Row) Turn {
	turn := Turn{Rows: rows, Reply: Last(rows, IsReply)}
	if IsPrompt(rows[0]) {
		turn.Prompt = &rows[0]
	}
	return turn
}

// Last returns the last of rows that is wanted, or nil.
func Last(rows []index.Row, isWanted func(index.Row) bool) *index.Row {
	for i := len(rows) - 1; i >= 0; i-- {
		if isWanted(rows[i]) {
			return &rows[i]
		}
	}
	return nil
}

// IsPrompt reports whether a row is a prompt of the user's, and so begins a turn.
func IsPrompt(row index.Row) bool { return row.Kind == index.Prompt && row.Agent == "" }

// IsReply reports whether a row is the main agent's reply. A subagent's reply goes to the agent, not to the user.
func IsReply(row index.Row) bool { return row.Kind == index.Reply && row.Agent == "" }

// IsAgentText reports whether a row is the main agent's reply, or its message between two tool calls.
func IsAgentText(row index.Row) bool {
	return IsReply(row) || row.Kind == index.Message && row.Agent == ""
}

// IsProjectEdit reports whether a row is an edit inside the worktree. A client's plan file, for one, lies outside.
func IsProjectEdit(row index.Row) bool { return row.Kind == index.Edit && filepath.IsLocal(row.Path) }

// Edits returns the turn's edits inside the worktree, a subagent's too.
func (t Turn) Edits() (edits []index.Row) {
	for _, row := range t.Rows {
		if IsProjectEdit(row) {
			edits = append(edits, row)
		}
	}
	return edits
}

// UsedTools reports whether the turn has any row besides the prompt and the main agent's words.
func (t Turn) UsedTools() bool {
	return slices.ContainsFunc(t.Rows, func(row index.Row) bool { return !IsPrompt(row) && !IsAgentText(row) })
}

// Report returns the text of the turn's reply. It is "" if the agent went on editing after it and was cut short.
func (t Turn) Report() string {
	last := Last(t.Rows, func(row index.Row) bool { return IsReply(row) || IsProjectEdit(row) && row.Agent == "" })
	if last == nil || last != t.Reply {
		return ""
	}
	return WithoutThinking(last.Text)
}

// WithoutThinking returns a message without the <thinking> element that some models write at its start.
func WithoutThinking(message string) string {
	if !strings.HasPrefix(message, "<thinking>") {
		return message
	}
	_, said, _ := strings.Cut(message, "</thinking>")
	return strings.TrimSpace(said)
}

// LastTurn returns the newest turn, or an empty one.
func (c Conversation) LastTurn() Turn {
	if len(c) == 0 {
		return Turn{}
	}
	return c[len(c)-1]
}

// WithoutFarewell drops the turns at the end that are only a "thanks" or an "ok" and the reply to it.
func (c Conversation) WithoutFarewell() Conversation {
	for len(c) > 1 {
		last := c.LastTurn()
		if !isConsentWord(last.Prompt.Text) || last.UsedTools() {
			break
		}
		c = c[:len(c)-1]
	}
	return c
}

// Rows returns the rows of all turns.
func (c Conversation) Rows() (rows []index.Row) {
	for _, turn := range c {
		rows = append(rows, turn.Rows...)
	}
	return rows
}
