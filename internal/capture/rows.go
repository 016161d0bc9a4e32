package capture

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/chunk"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/guidetext"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/redact"
)

// Rows returns the rows for an event in a checkout, without their project and stamp.
func Rows(e Event, c ancestry.Checkout) []index.Row {
	// This comes before any text is cut, since half a secret is not found.
	for _, text := range []*string{&e.Text, &e.Command, &e.Source, &e.ReportedAs} {
		*text = e.Secrets.Hide(*text)
	}
	e.Text = guidetext.Without(e.Text)
	row := index.Row{
		Kind: e.Kind, Text: e.Text, Time: e.Time, Client: e.Client, Session: e.Session, Agent: e.Agent, Worktree: c.Root,
		Branch: cmp.Or(e.Branch, c.Branch), Source: e.Source, Ref: e.Ref, Status: e.Status,
	}
	if e.Call != "" {
		row.ID = callID(e.Call, e.Session, e.Turn)
	}
	if e.ReportedAs != "" {
		// With the message's ID, it stays forgotten if it was forgotten as a prompt.
		row.ID = keyed(index.Row{Kind: index.Prompt, Text: guidetext.Without(e.ReportedAs)}, e).ID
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
		row.Lines = index.LineHashes(lines.OfEdit(row.Path, e.Before, e.After).Bytes())
	}
	if strings.TrimSpace(row.Text) == "" {
		return nil
	}
	return []index.Row{keyed(row, e)}
}

// CommandID returns the ID of the command's row that an edit is part of, or "".
func (e Event) CommandID() string {
	if e.PartOf == "" {
		return ""
	}
	return callID(e.PartOf, e.Session, e.Turn)
}

// uniqueCall is the length from which a call's id is random. Other models' servers count their calls, as in "call_1".
const uniqueCall = 20

func callID(call, session, turn string) string {
	if len(call) < uniqueCall {
		return index.Key("call", call, session, turn)
	}
	return index.Key("call", call)
}

// keyed gives a row that is no tool call the ID of its kind, text and turn.
// White space is evened out, since a hook and a transcript differ in it.
func keyed(row index.Row, e Event) index.Row {
	// A subagent's report can arrive in a later turn than the one that started it.
	turn := cmp.Or(e.Agent, e.Turn)
	if e.IsKeyedByTurn {
		turn = e.Turn
	}
	if row.ID != "" || turn == "" {
		return row
	}
	row = row.Clean()
	kind := row.Kind
	if kind == index.Message {
		// Until a call follows it, a message looks the same as a reply.
		kind = index.Reply
	}
	row.ID = index.Key(string(kind), strings.Join(strings.Fields(row.Text), " "), turn)
	if e.Repeat > 0 {
		row.ID = index.Key(row.ID, strconv.Itoa(e.Repeat))
	}
	return row
}

// documentRows indexes what the agent's own fetch tool returned. Like any web page, it gets no stamp.
func documentRows(e Event, row index.Row) (rows []index.Row) {
	for _, passage := range chunk.Markdown(e.Source, redact.WithoutMentions(e.Text, false)).Chunks {
		row.Text, row.Branch = passage, ""
		row.ID = index.Key("call", cmp.Or(e.Call, e.Source), row.Clean().Text)
		rows = append(rows, row)
	}
	return rows
}

func absolute(dir, path string) string {
	if paths.IsAbs(path) {
		return paths.Clean(path)
	}
	return paths.Join(dir, path)
}

// UnkeyedID returns the ID that the store gives to a clean row from a hook with no turn id.
func UnkeyedID(row index.Row, project string) string {
	return index.Key(string(row.Kind), row.Text, project, row.Session)
}
