package conversation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/toolchain"
)

const maxTitle = 100

// Title returns the name that the user or the client gave the session, or else its first request after any greeting.
func (c Conversation) Title(name string) string {
	requests := c.withoutGreeting().Requests()
	if len(requests) == 0 {
		requests = c.Requests()
	}
	title := name
	if title == "" && len(requests) > 0 {
		title = Headline(requests[0].Text)
	}
	isBareCommand := strings.HasPrefix(title, "/") && !strings.Contains(title, " ")
	if isBareCommand && len(requests) > 1 {
		// A slash command by itself is the same in many sessions.
		title += ": " + Headline(requests[1].Text)
	}
	return plain.Cut(plain.Line(title), maxTitle)
}

// Headline returns the heading of the document that a prompt hands over, or else the prompt.
// Such a prompt has one line that ends in a colon, and then the heading.
func Headline(prompt string) string {
	lead, rest, _ := strings.Cut(strings.TrimSpace(prompt), "\n")
	document, hasHeading := strings.CutPrefix(strings.TrimSpace(rest), "# ")
	if !hasHeading || !strings.HasSuffix(strings.TrimSpace(lead), ":") {
		return prompt
	}
	heading, _, _ := strings.Cut(document, "\n")
	return heading
}

// An Outcome is what the agent said about a session's work.
type Outcome struct {
	// Report is the reply of the turn that changed the most lines. A session mostly ends on a small step, such as a push.
	// If that turn was cut short, or none edited, it is the agent's last report.
	Report string
	// LastWords is the reply of the last turn that edited or ran a command, if it differs from Report.
	LastWords string
}

// Outcome returns the session's outcome. Unless paths is nil, only the edits of those files count.
func (c Conversation) Outcome(paths []string) Outcome {
	lastWords := c.WithoutFarewell().lastWords()
	if lastWords == "" {
		lastWords = c.lastWords()
	}
	report := c.largestTurn(paths).Report()
	switch {
	case report == "" || report == lastWords:
		return Outcome{Report: lastWords}
	case paths != nil:
		// The last words are seldom about those files.
		return Outcome{Report: report}
	}
	return Outcome{Report: report, LastWords: lastWords}
}

// lastWords skips the talk that followed a session's work, unless that work was cut short.
func (c Conversation) lastWords() string {
	hasEdits := slices.ContainsFunc(c, func(turn Turn) bool { return len(turn.Edits()) > 0 })
	lastTalk := ""
	for _, turn := range slices.Backward(c) {
		switch report := turn.Report(); {
		case hasEdits && !slices.ContainsFunc(turn.Rows, isEditOrCommand):
			lastTalk = cmp.Or(lastTalk, report)
		case report != "":
			return report
		case len(turn.Edits()) > 0:
			// What was said before these edits may no longer be true.
			return lastTalk
		}
	}
	return lastTalk
}

func isEditOrCommand(row index.Row) bool {
	return IsProjectEdit(row) || row.Kind == index.Command || row.Kind == index.Failure
}

// largestTurn returns the turn with the most changed lines that no later edit changed again, or an empty turn.
func (c Conversation) largestTurn(paths []string) (largest Turn) {
	most := 0
	changedLater := map[lines.Line]bool{}
	written := Written(c.Rows())
	for _, turn := range slices.Backward(c) {
		kept := 0
		for _, edit := range slices.Backward(turn.Edits()) {
			if paths != nil && !slices.Contains(paths, edit.Path) {
				continue
			}
			for _, line := range ChangeOf(edit) {
				// A command may have deleted the whole file.
				isLeft := line.IsRemoved() || written.Has(line)
				if isLeft && !changedLater[line] && !changedLater[line.Reversed()] {
					kept++
				}
				changedLater[line] = true
			}
		}
		if kept > most {
			largest, most = turn, kept
		}
	}
	return largest
}

// ChangeOf returns the lines that an edit added and removed.
// A row from format 1 has no hashes. Then all of its text counts as added, with any context that was in it.
func ChangeOf(edit index.Row) lines.Set {
	if edit.Lines != "" {
		return lines.FromBytes([]byte(edit.Lines))
	}
	return lines.OfEdit(edit.Path, "", edit.Written())
}

// NetChange returns what some edits come to, one after another.
func NetChange(edits []index.Row) (net lines.Set) {
	for _, edit := range edits {
		net = net.Then(ChangeOf(edit))
	}
	return net
}

// Written returns the lines that the edits among rows added to the project, and that no later row took away again.
// Edits that the user took back do not count.
func Written(rows []index.Row) (written lines.Set) {
	byFile := map[string]lines.Set{}
	var lastCommand string
	for _, row := range rows {
		switch {
		case row.Command != "":
			lastCommand = row.Command
		case !IsProjectEdit(row) || row.Rewound:
		case row.Written() == "" && row.Lines == "" && toolchain.NewRun(lastCommand).Removes(row.Path):
			delete(byFile, row.Path)
		default:
			byFile[row.Path] = byFile[row.Path].Then(ChangeOf(row))
		}
	}
	for _, change := range byFile {
		written = append(written, change.Added()...)
	}
	return written.Sorted()
}

// FoundIn returns the lines that edits added and that their files have.
func FoundIn(edits []index.Row, files lines.Texts) (found lines.Set) {
	for _, edit := range edits {
		found = append(found, files.Find(ChangeOf(edit).Added(), edit.Path, edit.Written())...)
	}
	return found.Sorted()
}

// Files returns the project's files that rows edit, in the order of their first edits.
func Files(rows []index.Row) []string {
	files := []string{}
	for _, row := range rows {
		if IsProjectEdit(row) && !slices.Contains(files, row.Path) {
			files = append(files, row.Path)
		}
	}
	return files
}
