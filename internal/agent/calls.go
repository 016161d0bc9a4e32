package agent

import (
	"cmp"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/tasklist"
)

// These word the tool calls that several clients have in common.

// Failed returns the event of a tool that could not do its job, on a path or with a command.
func Failed(e capture.Event, tool, path, command, cause string) capture.Event {
	e.Kind, e.Path, e.Text = index.Failure, path, strings.TrimSpace(tool+" "+cmp.Or(path, command))+"\n"+cause
	return e
}

// A Todo is an item of a list that is sent whole. Clients have two names for its words.
type Todo struct{ Content, Description, Status string }

// Listed returns the event of such a list.
func Listed(e capture.Event, todos []Todo) capture.Event {
	var items []tasklist.Item
	for _, todo := range todos {
		if todo.Status != "cancelled" {
			items = append(items, tasklist.Item{Subject: cmp.Or(todo.Content, todo.Description), Status: todo.Status})
		}
	}
	e.Kind, e.Text = index.Task, tasklist.Format(items)
	return e
}

// Typed returns the event of a message in the user's name, of which the user wrote only a part, or nothing.
func Typed(e capture.Event, message, typed string) capture.Event {
	e.Kind, e.Text = index.Prompt, message
	switch typed = strings.TrimSpace(typed); typed {
	case "":
		e.IsDisowned = true
	case strings.TrimSpace(message):
	default:
		e.Text, e.ReportedAs = typed, message
	}
	return e
}

// Answered returns the event of what the user replied to the agent's questions. A question without an answer is left out.
func Answered(e capture.Event, questions []string, answers [][]string) capture.Event {
	for i, question := range questions[:min(len(questions), len(answers))] {
		if answer := strings.Join(answers[i], ", "); answer != "" {
			e.Kind, e.Text = index.Answer, strings.TrimSpace(e.Text+"\n"+question+" → "+answer)
		}
	}
	return e
}

// Declined returns the event of the words with which the user refused a tool call.
func Declined(e capture.Event, tool, words string) capture.Event {
	e.Kind, e.Text = index.Answer, declined+tool+": "+words
	return e
}

const declined = "Declined "

// Refusal reads back the row of what [Declined] returned. The tool is "" for any other row.
func Refusal(row index.Row) (tool, words string) {
	rest, isDeclined := strings.CutPrefix(row.Text, declined)
	tool, words, hasWords := strings.Cut(rest, ": ")
	if row.Kind != index.Answer || !isDeclined || !hasWords || strings.Contains(tool, " ") {
		return "", ""
	}
	return tool, strings.TrimSpace(words)
}

// Within returns the folder or file that a call names, as seen from the session's folder.
func Within(session, named string) string {
	if named == "" || paths.IsAbs(named) || paths.IsWindows(named) {
		return cmp.Or(named, session)
	}
	return paths.Join(session, named)
}
