// Package pi reads the events and transcripts of the pi coding agent. It has no hook commands, so an extension calls the binary.
package pi

import (
	_ "embed"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

const name = "pi"

// Client describes the pi coding agent.
func Client() *agent.Client {
	return &agent.Client{
		Name:        name,
		Title:       "pi",
		Resume:      []string{"pi", "--session"},
		Start:       []string{"pi"},
		Hooks:       hookReader{},
		Transcripts: transcriptReader{},
		Installation: agent.Installation{
			Program: "pi", Home: home, Scopes: []agent.Scope{agent.User, agent.Project}, Parts: parts,
			NeedsRootLaunch: true, MergesScopes: true, Check: checkIsOn,
		},
	}
}

type (
	hookReader       struct{}
	transcriptReader struct{}
)

func home() (string, error) { return agent.Folder("PI_CODING_AGENT_DIR", ".pi/agent") }

//go:embed extension.js
var extension string

func parts(target agent.Target, scope agent.Scope, home string) []agent.Part {
	if scope == agent.Project {
		home = paths.Join(target.Root, ".pi")
	}
	return []agent.Part{
		settings.ScriptFile{Path: paths.Join(home, "extensions", "backtrail.js"), Noun: "extension", Client: name, Template: extension},
		settings.ServerFile[server]{Path: paths.Join(home, "mcp.json"), List: "mcpServers", NewEntry: newServer},
	}
}

// checkIsOn looks for the entry with which the client's own settings switch an extension off.
func checkIsOn(found *agent.Findings, target agent.Target, home string, hasHooks bool) {
	for _, dir := range []string{home, paths.Join(target.Root, ".pi")} {
		path := paths.Join(dir, "settings.json")
		listed := agent.Decode[struct{ Extensions []string }]([]byte(capture.TextOf(path))).Extensions
		isOff := func(entry string) bool {
			return strings.IndexAny(entry, "-!") == 0 && strings.HasSuffix(entry, "backtrail.js")
		}
		if hasHooks && slices.ContainsFunc(listed, isOff) {
			found.Add(agent.Problem, agent.HooksSubject, path+" switches the extension off", "remove its entry under \"extensions\"")
		}
	}
}

type server struct {
	settings.Server
	// Exposure must be "direct", or the model is not told of the tools.
	Exposure string `json:"exposure"`
}

func newServer(command []string) server { return server{settings.NewServer(command), "direct"} }

func (hookReader) Claims(fields agent.Fields) agent.Claim {
	if fields.Has("event") && fields.Has("ctx") {
		return agent.Mine
	}
	return agent.NotMine
}

// A payload is one of the client's events. An installed extension writes these fields, so they stay.
type payload struct {
	Event struct {
		Type    string  `json:"type"`
		Message message `json:"message"`
		// IsFirst comes with a prompt that no reply has come before.
		IsFirst bool `json:"isFirst"`
		call
	} `json:"event"`
	Context struct {
		Dir        string `json:"cwd"`
		Session    string `json:"sessionId"`
		Transcript string `json:"sessionFile"`
		// Turn is the time of its prompt.
		Turn int64 `json:"turn"`
	} `json:"ctx"`
}

func (hookReader) Read(data []byte, now time.Time) (agent.Hook, error) {
	p, err := agent.DecodeRecord[payload](data)
	c, m := p.Context, p.Event.Message
	h := agent.Hook{Name: p.Event.Type, Transcript: c.Transcript}
	h.Event = capture.Event{Session: c.Session, Turn: turnAt(c.Turn), Dir: c.Dir, Time: now}
	switch p.Event.Type {
	case "message_end":
		h.Event, h.Wants.Briefing = m.prompt(h.Event), p.Event.IsFirst
	case "tool_result":
		h.Event = p.Event.event(h.Event)
	case "agent_settled", "session_shutdown":
		h.Kind, h.EndsTurn = index.Reply, true
		if m.isReply() {
			h.Text = m.Content.text()
		}
	case "session_compact":
		h.Wants.Snapshot = true
	case "context":
		// The extension asks once for each compaction.
		h.Wants.Guide = true
	default:
		h.Unread = agent.SkippedIfKnown("hook event", p.Event.Type, "").Unread
	}
	return h, err
}

func (hookReader) Output(_ agent.Hook, text string) string { return text }

func (transcriptReader) Locations() ([]string, error) {
	dir, err := home()
	if err != nil {
		return nil, nil //nolint:nilerr // Without a home folder the client has no history either.
	}
	chosen := agent.Decode[struct{ SessionDir string }]([]byte(capture.TextOf(paths.Join(dir, "settings.json")))).SessionDir
	return lists.NonEmpty(paths.Join(dir, "sessions"), os.Getenv("PI_CODING_AGENT_SESSION_DIR"), settings.Expanded(chosen)), nil
}

func (transcriptReader) Recognises(line []byte) bool {
	header := agent.Decode[entry](line)
	return header.Type == "session" && header.ID != "" && header.Dir != ""
}

func (transcriptReader) Open(path string, state []byte) agent.Transcript {
	return &transcript{path: path, readerState: agent.Decode[readerState](state), open: map[string]block{}, isResumed: len(state) > 0}
}

func (transcriptReader) Version() int { return 1 }
