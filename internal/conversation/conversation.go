// Package conversation turns a session's rows into turns, and says what each turn was asked and what came of it.
//
// It reads no store and runs no git. It goes by the kinds and the order of rows, which work in any language.
// The one exception is the short list of exact words in request.go.
package conversation

import (
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/lists"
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

// Report returns the turn's closing words for a person, or "" if it has none.
// A reply after which the agent went on working was only an announcement, and one that is JSON is meant for a program.
func (t Turn) Report() string {
	last := Last(t.Rows, func(row index.Row) bool { return IsReply(row) || isMainAgentsWork(row) })
	if last == nil || last != t.Reply {
		return ""
	}
	text := WithoutThinking(last.Text)
	if isJSON(text) {
		return ""
	}
	return text
}

// Closing returns the report, with what the agent said just before it and after its last work.
// An agent often gives its findings, ticks off its tasks and then asks a short question.
func (t Turn) Closing() string {
	closing := t.Report()
	if closing == "" {
		return ""
	}
	for i := len(t.Rows) - 1; i >= 0 && !isMainAgentsWork(t.Rows[i]); i-- {
		if row := t.Rows[i]; row.Kind == index.Message && row.Agent == "" {
			closing = WithoutThinking(row.Text) + "\n" + closing
		}
	}
	return closing
}

// isMainAgentsWork leaves out the commands that the user runs between two prompts.
func isMainAgentsWork(row index.Row) bool {
	isCall := lists.IsOneOf(row.Kind, index.Edit, index.Read, index.Command, index.Failure)
	return isCall && row.Agent == "" && row.Source != index.UserSource
}

// isJSON reports whether a text begins with an object or is an array, bare or in a code fence.
func isJSON(text string) bool {
	text = strings.TrimSpace(text)
	if fenced, isFenced := strings.CutPrefix(text, "```"); isFenced {
		_, text, _ = strings.Cut(strings.TrimSuffix(fenced, "```"), "\n")
	}
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return false
	}
	// A long row has lost its middle, so only its beginning is parsed.
	const enough = 1000
	err := json.NewDecoder(strings.NewReader(text[:min(len(text), enough)])).Decode(new(json.RawMessage))
	// Prose too may begin with brackets, as in "[1] is done".
	isWhole := json.Valid([]byte(text)) || err == nil && text[0] == '{'
	return isWhole || len(text) > enough && errors.Is(err, io.ErrUnexpectedEOF)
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

// maxSmallTalk is the most bytes of a prompt such as "hi" or "你好", and maxSmallReply of the reply to it.
const maxSmallTalk, maxSmallReply = 9, 400

// IsSmallTalk reports whether a turn is a word or two that caused no work.
func (t Turn) IsSmallTalk() bool {
	if t.Prompt == nil || t.UsedTools() {
		return false
	}
	isBrief := len(t.Prompt.Text) <= maxSmallTalk && t.Reply != nil && len(t.Reply.Text) <= maxSmallReply
	return isBrief || isConsentWord(t.Prompt.Text)
}

// WithoutFarewell drops the small talk at the end.
func (c Conversation) WithoutFarewell() Conversation {
	for len(c) > 1 && c.LastTurn().IsSmallTalk() {
		c = c[:len(c)-1]
	}
	return c
}

// withoutGreeting drops the small talk at the start.
func (c Conversation) withoutGreeting() Conversation {
	for len(c) > 1 && c[0].IsSmallTalk() {
		c = c[1:]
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
