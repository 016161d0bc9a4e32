// Package capture turns what an agent did into rows. It knows no agent's
// formats: an adapter hands it events, live or from a transcript.
package capture

import (
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/redact"
)

// An Event is one thing that happened in a session.
type Event struct {
	// Kind is empty when there is no row to store. A shell command has the
	// kind Command even if it failed; this package decides that.
	Kind                         index.Kind
	Client, Session, Turn, Agent string
	// Call is the id of the tool call, if it was one.
	Call string
	// Repeat counts the times that the same words were already said in this turn.
	Repeat int
	// Dir is the working folder. Branch is set when the event is from the past.
	Dir, Branch string
	Time        time.Time
	// Sometime is set if Time is only a guess. The event is known to lie in this period.
	Sometime Period
	// BranchIsUnsure is set if the client does not note each switch, so that git's own log is the better witness.
	BranchIsUnsure bool

	// Text is the event's content; for a command, its output.
	Text, Command, Path, Source, Ref, Status string
	// Before and After are the part of a file that an edit changed.
	Before, After string
	// OutputFile has the whole of a command's output, of which Text is only a part.
	OutputFile string
	// ExitCode is nil when it is unknown. Failed is set when the client reported an error to the agent.
	ExitCode *int
	Failed   bool
	Duration time.Duration
	// Touched are the files that the agent says a command changed.
	Touched []string
	// ReportedAs is the whole message in the user's name, if the event is only what the user typed or ran.
	// The row has that message's ID, which is the one that earlier releases gave it.
	ReportedAs string
	// PartOf is the call of the command that made an edit. Earlier releases stored only that.
	PartOf string
	// IsDisowned is set for what earlier releases stored wrongly, such as a machine's message as a prompt. It is never stored.
	IsDisowned bool
	// IsRestated is set for an edit or a reply that another event, or the transcript, may just have reported.
	IsRestated bool
	// IsKeyedByTurn is set for a subagent that earlier releases took for a session, so that its rows keep their IDs.
	IsKeyedByTurn bool

	// Covers are the prompts that a summary is of, for a client whose transcript does not say.
	Covers []Event
	// Secrets are the project's own, which none of its rows may hold.
	Secrets redact.Known

	EndsTurn bool
	// UndoneSince is set if the user has taken back all that the session did from then until this event.
	UndoneSince time.Time
	// Redone are periods that were taken back, and that the user has returned to. It comes with UndoneSince.
	Redone []Period
	// Finishes is set when a command in the background has ended.
	Finishes *Finish
	// Schedules is text that the agent has arranged to be sent later, in the shape of a prompt.
	Schedules string
}

// A Period includes its start, and not its end.
type Period struct{ From, Until time.Time }

// IsEmpty reports whether there is nothing to do about an event.
func (e Event) IsEmpty() bool {
	return e.Kind == "" && e.Finishes == nil && e.Schedules == "" && e.UndoneSince.IsZero()
}

// MapPaths gives each of the event's paths another spelling. Some clients' tools take ~ for the home folder.
func (e *Event) MapPaths(spell func(string) string) {
	if rest, isInHome := strings.CutPrefix(e.Path, "~/"); isInHome {
		if home, err := paths.Home(); err == nil {
			e.Path = paths.Join(home, rest)
		}
	}
	e.Dir, e.Path = spell(e.Dir), spell(e.Path)
	for i := range e.Touched {
		e.Touched[i] = spell(e.Touched[i])
	}
}

// IsShellReport reports whether a user's message is a client's report of a command and its output.
// The second release stored those as prompts.
func IsShellReport(message string) bool {
	return strings.HasPrefix(message, "I ran the following shell command:\n```sh\n")
}

// CheckoutOfFile returns the checkout that has the file of an edit or a read, which locate finds from a folder.
// For any other event, and for a file outside git, it returns the session's.
func (e Event) CheckoutOfFile(session ancestry.Checkout, locate func(dir string) ancestry.Checkout) ancestry.Checkout {
	hasFile := e.Kind == index.Edit || e.Kind == index.Read
	path := absolute(e.Dir, e.Path)
	if !hasFile || e.Path == "" || !paths.IsAbs(path) {
		return session
	}
	if c := locate(paths.Dir(path)); c.GitDir != "" && c.Root != session.Root && paths.Exists(session.Root) {
		return c
	}
	return session
}
