package index

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/excerpt"
	"github.com/backtrail-dev/backtrail/internal/redact"
)

// A Kind says what a row records.
type Kind string

// The kinds of row.
const (
	Prompt   Kind = "prompt"   // what the user typed
	Answer   Kind = "answer"   // the user's choice when the agent asked
	Reply    Kind = "reply"    // the agent's or a subagent's answer
	Message  Kind = "message"  // what the agent said between two calls
	Command  Kind = "command"  // a shell command and its output
	Failure  Kind = "failure"  // a command or tool call that failed
	Edit     Kind = "edit"     // a change to a file
	Read     Kind = "read"     // a file that was read; the path only
	Task     Kind = "task"     // a change to the agent's task list
	Plan     Kind = "plan"     // a plan that the user approved
	Summary  Kind = "summary"  // the client's own compaction summary
	Note     Kind = "note"     // a fact or decision stored on purpose
	Doc      Kind = "doc"      // a chunk of a fetched document
	Snapshot Kind = "snapshot" // a stored Session Guide
)

// Kinds lists every kind.
func Kinds() []Kind {
	return []Kind{Prompt, Answer, Reply, Message, Command, Failure, Edit, Read, Task, Plan, Summary, Note, Doc, Snapshot}
}

// ParseKind reads a kind as a person types it.
func ParseKind(name string) (Kind, error) {
	kind := Kind(strings.ToLower(strings.TrimSpace(name)))
	if !slices.Contains(Kinds(), kind) {
		return "", fmt.Errorf("%q is not a kind; use one of: %s", name, strings.Trim(fmt.Sprint(Kinds()), "[]"))
	}
	return kind, nil
}

// ParseKinds does the same for a list.
func ParseKinds(names []string) (kinds []Kind, err error) {
	for _, name := range names {
		kind, err := ParseKind(name)
		if err != nil {
			return nil, err
		}
		kinds = append(kinds, kind)
	}
	return kinds, nil
}

// Values of [Row.Status].
const (
	Pending     = "pending"     // a task not begun
	InProgress  = "in_progress" // a task begun
	Completed   = "completed"   // a task done
	Deleted     = "deleted"     // a task dropped
	Background  = "background"  // a command whose end was not seen
	Interrupted = "interrupted" // a command that the user stopped
)

// A Row is one thing that happened. Only Project and Text are required.
type Row struct {
	// ID is the row's unique key; see [Key]. When empty, it is derived from
	// Kind, Text, Project and Session.
	ID      string    `json:"id"`
	Kind    Kind      `json:"kind"`
	Text    string    `json:"text"`
	Time    time.Time `json:"time"`
	Session string    `json:"session_id"`
	Project string    `json:"project"`
	Branch  string    `json:"branch"`
	// Stamp decides where the row is visible. A row without one is visible everywhere.
	Stamp    string `json:"-"`
	Worktree string `json:"worktree,omitempty"`
	Agent    string `json:"agent_id,omitempty"`
	// Command is the start of Text when the rest of Text is that command's output.
	Command    string `json:"command,omitempty"`
	ExitCode   *int   `json:"exit_code,omitempty"`
	DurationMS int64  `json:"duration_ms,omitempty"`
	// Path is relative to Worktree when the file lies inside it.
	Path string `json:"path,omitempty"`
	// Source is a document's URL or path, or the tool that a row came from.
	Source string `json:"source,omitempty"`
	// Ref is a task's number, the id that reaches work in the background, or the site of a document.
	// A task row without one holds the whole list. A subagent's edit that was sent without its start has its prompt's ID.
	Ref    string `json:"ref,omitempty"`
	Status string `json:"status,omitempty"`
	// Digest is a hash of a failure's error, or of a file's content after an edit.
	Digest string `json:"digest,omitempty"`
	Pinned bool   `json:"pinned,omitempty"`
	// Client is the agent that recorded the row. It is empty for a person's note.
	Client string `json:"client,omitempty"`
	// Author is git's user.name where the row was recorded, and Origin names that store. Both are empty for this store's own.
	Author string `json:"author,omitempty"`
	Origin string `json:"-"`
	// Rewound is set once the user has taken the conversation back to before the row.
	Rewound bool `json:"rewound,omitempty"`
	// Lines are those that an edit added and removed.
	Lines LineHashes `json:"lines,omitempty"`
	// FollowsGap is not stored. A reader sets it in a prompt when the prompt before it is missing.
	FollowsGap bool `json:"-"`
}

// LineHashes holds eight bytes for each line, and never its text. In JSON it is base64.
type LineHashes string

// MarshalText implements [encoding.TextMarshaler].
func (h LineHashes) MarshalText() ([]byte, error) {
	return base64.StdEncoding.AppendEncode(nil, []byte(h)), nil
}

// UnmarshalJSON implements [json.Unmarshaler]. Another program's "lines" is no error, and gives none.
func (h *LineHashes) UnmarshalJSON(text []byte) error {
	var data []byte
	if json.Unmarshal(text, &data) == nil && len(data)%8 == 0 {
		*h = LineHashes(data)
	}
	return nil
}

// IDs returns those of some rows.
func IDs(rows []Row) []string {
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	return ids
}

// Output returns the part of Text that follows Command.
func (r Row) Output() string {
	return strings.TrimPrefix(strings.TrimPrefix(r.Text, r.Command), "\n")
}

// Passed reports whether the row is a command that was seen to end, and did not fail.
func (r Row) Passed() bool { return r.Kind != Failure && r.Status == "" && r.ExitCode != nil }

// UserSource is the Source of a command that the user ran in the agent's session.
const UserSource = "user"

// ChangedByCommand follows the path in the row of an edit that a shell command made, whose text is not known.
const ChangedByCommand = "changed by a shell command"

// Written returns the text that an edit wrote, or "" if that is not known. The row's first line is the path.
func (r Row) Written() string {
	_, text, _ := strings.Cut(r.Text, "\n")
	if text == ChangedByCommand {
		return ""
	}
	return text
}

const (
	// MaxText is the most bytes of text that a row keeps.
	MaxText    = 16 << 10
	maxOutput  = 4 << 10
	maxField   = 2 << 10
	maxHashes  = 32 << 10
	keyLength  = 12 // 60 bits: at a million rows, one chance in two million that any two collide
	keyLetters = "0123456789abcdefghjkmnpqrstvwxyz"
)

// Key derives a row's ID from whatever identifies its event, so that the same
// event gets the same ID on every machine and by every route.
func Key(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return base32.NewEncoding(keyLetters).EncodeToString(sum[:10])[:keyLength]
}

// IsKey reports whether id has the form that [Key] gives.
func IsKey(id string) bool { return len(id) == keyLength && strings.Trim(id, keyLetters) == "" }

// Clean returns the row as it would be stored: valid UTF-8, redacted and
// within the size limits. Writing a row cleans it, so call Clean only to keep
// a row somewhere else. Cleaning a clean row changes nothing.
func (r Row) Clean() Row {
	if !strings.HasPrefix(r.Text, r.Command) {
		r.Command = ""
	}
	switch {
	case r.Command != "":
		command, output := redact.SecretFiles(r.Command, r.Output())
		r.Command = cleanText(command, MaxText-maxOutput-1)
		r.Text = r.Command
		if output != "" {
			r.Text += "\n" + cleanText(output, maxOutput)
		}
	case r.Path != "" && redact.IsSecretFile(r.Path):
		r.Text = cleanText(r.Path, maxField)
		r.Digest, r.Lines = "", ""
	default:
		r.Text = cleanText(r.Text, MaxText)
	}
	r.Lines = r.Lines[:min(len(r.Lines), maxHashes)]
	for _, field := range []*string{&r.Session, &r.Branch, &r.Agent, &r.Path, &r.Source, &r.Ref, &r.Status, &r.Digest,
		&r.Client, &r.Author} {
		*field = cleanText(*field, maxField)
	}
	return r
}

// CleanText returns any text as a row would store it.
func CleanText(text string) string { return cleanText(text, MaxText) }

// cleanText redacts before it cuts, since half a secret matches no rule.
func cleanText(text string, limit int) string {
	// A NUL would end the text for SQLite's functions.
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
	return excerpt.Clip(redact.Text(text), limit)
}
