// Package capture turns what an agent did into rows. It knows no agent's
// formats: an adapter hands it events, live or from a transcript.
package capture

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/text/chunk"
)

// An Event is one thing that happened in a session.
type Event struct {
	// Kind is empty when there is nothing to store. A shell command has the
	// kind Command even if it failed; this package decides that.
	Kind                 index.Kind
	Session, Turn, Agent string
	// Call is the id of the tool call, if it was one.
	Call string
	// Dir is the working folder. Branch is set when the event is from the past.
	Dir, Branch string
	Time        time.Time

	// Text is the event's content; for a command, its output.
	Text, Command, Path, Source, Ref, Status string
	// ExitCode is nil when it is unknown. Failed is set when the agent was told of an error.
	ExitCode *int
	Failed   bool
	Duration time.Duration
	// Touched are the files that the agent says a command changed.
	Touched []string

	EndsTurn bool
	// Finishes is the call, started in the background, that has now ended with ExitCode.
	Finishes string
}

// CallID returns the ID of the row for a tool call.
func CallID(call string) string { return index.Key("call", call) }

// Rows returns the rows for an event in a checkout, without their project and stamp.
func Rows(e Event, c ancestry.Checkout) []index.Row {
	row := index.Row{
		Kind: e.Kind, Text: e.Text, Time: e.Time, Session: e.Session, Agent: e.Agent, Worktree: c.Root,
		Branch: cmp.Or(e.Branch, c.Branch), Source: e.Source, Ref: e.Ref, Status: e.Status,
	}
	if e.Call != "" {
		row.ID = CallID(e.Call)
	}
	switch e.Kind {
	case "":
		return nil
	case index.Command:
		return commandRows(e, c, row)
	case index.Doc:
		return documentRows(e, row)
	case index.Failure:
		row.Path = c.Relative(e.Path)
	case index.Edit, index.Read:
		if e.Path == "" {
			return nil
		}
		row.Path = c.Relative(absolute(e.Dir, e.Path))
		row.Text = strings.TrimSpace(row.Path + "\n" + e.Text)
	}
	if strings.TrimSpace(row.Text) == "" {
		return nil
	}
	return []index.Row{keyed(row, e)}
}

// keyed gives a row that is no tool call the ID of its kind, text and turn.
// White space is evened out, since a hook and a transcript differ in it.
func keyed(row index.Row, e Event) index.Row {
	// A subagent's report can arrive in a later turn than the one that started it.
	if turn := cmp.Or(e.Agent, e.Turn); row.ID == "" && turn != "" {
		row = row.Clean()
		row.ID = index.Key(string(row.Kind), strings.Join(strings.Fields(row.Text), " "), turn)
	}
	return row
}

// documentRows indexes what the agent's own fetch tool returned. Like any web page, it gets no stamp.
func documentRows(e Event, row index.Row) (rows []index.Row) {
	for _, passage := range chunk.Markdown(e.Source, e.Text).Chunks {
		row.Text, row.Branch = passage, ""
		row.ID = index.Key("call", cmp.Or(e.Call, e.Source), row.Clean().Text)
		rows = append(rows, row)
	}
	return rows
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
