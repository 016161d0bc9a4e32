package agent

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

// A HookReader knows what a client sends to a hook, and what it accepts back.
type HookReader interface {
	// Claims says from a payload's top-level fields whether it is this client's.
	Claims(fields Fields) Claim
	Read(payload []byte, now time.Time) (Hook, error)
	// Output returns what a hook must print to pass text on to the model, within the client's limit.
	Output(hook Hook, text string) string
}

// Fields are the members of a payload.
type Fields map[string]json.RawMessage

// Has reports whether a payload has any of the fields.
func (f Fields) Has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return f[name] != nil })
}

// A Claim says how sure a reader is that a payload is its client's.
type Claim int

// The claims, from the weakest.
const (
	NotMine Claim = iota
	IfNamed       // it could be, and is if the hook's command line says so
	Likely        // it is, unless the command line names another client whose payload it could be
	Mine
)

// A Hook is one call from a client.
type Hook struct {
	// Name is the client's own name for the occasion.
	Name string
	// Transcript is the session's file, which may not exist yet.
	Transcript string
	// Event is what the call reports. Its session and folder are set even if there is nothing to store.
	capture.Event
	// Earlier are events that the same call reports first.
	Earlier []capture.Event
	// Usage is a turn's, at its end, from a client that has no transcript to catch up with.
	Usage []index.Usage
	Wants Wants
	// Unread is as in a [Verdict].
	Unread string
	// MaxBytes is the most that the client passes on, if it counts in bytes.
	MaxBytes int
	// Request is what [HookReader.Output] needs of the payload.
	Request json.RawMessage
}

// Report gives a hook its events. Without any, it keeps the one that it has.
func (h *Hook) Report(events []capture.Event) {
	if last := len(events) - 1; last >= 0 {
		h.Earlier, h.Event = events[:last], events[last]
	}
}

// Wants are what a hook asks for besides being recorded.
type Wants struct {
	// Briefing asks for the briefing, if the session is new.
	Briefing bool
	// Snapshot comes before a compaction, and Guide after one.
	Snapshot, Guide bool
	// FindCompaction is set by a client that does not announce every compaction. It looks for one in the transcript,
	// from the cursor that it last returned for this session. If it finds one, the guide is due.
	FindCompaction func(cursor string) (found bool, next string)
	// IsPolled is set if the client announces none at all, so that hook after hook must look.
	IsPolled bool
	// FollowsSnapshot is set by a client that sends nothing after a compaction, on the hooks that can give text.
	// The guide is then due once after each snapshot.
	FollowsSnapshot bool
}

// Any reports whether anything is wanted.
func (w Wants) Any() bool {
	return w.Briefing || w.Snapshot || w.Guide || w.FindCompaction != nil || w.FollowsSnapshot
}
