// Package cursor reads the hooks and the history of Cursor. Its formats come from its documentation and from public samples.
package cursor

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

const name = "cursor"

// Client describes Cursor: the editor, and its command-line agent.
func Client() *agent.Client {
	return &agent.Client{
		Name:               name,
		Title:              "Cursor",
		Resume:             []string{"cursor-agent", "--resume"},
		Start:              []string{"cursor-agent"},
		LaunchDirVariable:  projectVariable,
		RepeatsHooks:       true,
		HasBareTranscripts: true,
		Hooks:              hookReader{},
		Transcripts:        transcriptReader{},
		Installation: agent.Installation{
			Program: "cursor-agent", Home: home, Scopes: []agent.Scope{agent.User, agent.Project}, Parts: parts, MergesScopes: true,
		},
	}
}

const projectVariable = "CURSOR_PROJECT_DIR"

type (
	hookReader       struct{}
	transcriptReader struct{}
)

func home() (string, error) { return agent.Folder("CURSOR_CONFIG_DIR", ".cursor") }

// There is no hook before a tool call, since one that prints nothing may block the call.
var events = []string{
	"sessionStart", "beforeSubmitPrompt", "postToolUse", "postToolUseFailure", "afterFileEdit", "afterAgentResponse",
	"stop", "subagentStop", "preCompact", "sessionEnd",
}

func parts(target agent.Target, scope agent.Scope, home string) []agent.Part {
	if scope == agent.Project {
		home = paths.Join(target.Root, ".cursor")
	}
	hooks := settings.HookFile{
		Path: paths.Join(home, "hooks.json"), Dialect: settings.Loose, IsFlat: true, Client: name, Hooks: settings.OnEach(events...),
	}
	servers := settings.Servers(paths.Join(home, "mcp.json"))
	servers.KeepsList = true
	return []agent.Part{hooks, servers}
}

// Locations has the editor's database first. A chat may also have a transcript, which lacks the results of its calls.
func (transcriptReader) Locations() (found []string, err error) {
	if dir, err := os.UserConfigDir(); err == nil {
		found = append(found, paths.Join(dir, "Cursor", "User", "globalStorage", databaseName))
	}
	// Without a home folder the client has no history either.
	dir, _ := home()
	projects, _ := os.ReadDir(paths.Join(dir, "projects"))
	for _, project := range projects {
		found = append(found, paths.Join(dir, "projects", project.Name(), transcripts))
	}
	return found, nil
}

func (transcriptReader) Recognises(line []byte) bool {
	r := agent.Decode[record](line)
	return r.Chat != nil || r.Type == "" && lists.IsOneOf(r.Role, "user", "assistant") && r.Message.Content != nil
}

func (transcriptReader) Open(path string, state []byte) agent.Transcript {
	t := &transcript{path: path, readerState: agent.Decode[readerState](state), latest: time.Now()}
	if info, err := os.Stat(path); err == nil && filepath.Base(path) != databaseName {
		t.latest = info.ModTime()
	}
	return t
}

func (transcriptReader) Version() int { return 1 }

func (transcriptReader) IsPacked(path string, _ []byte) bool {
	return filepath.Base(path) == databaseName || strings.HasSuffix(path, ".txt") && strings.Contains(path, "/"+transcripts+"/")
}

func (transcriptReader) Unpack(ctx context.Context, path string, _ io.Reader, visit func(agent.Packed) error) error {
	if filepath.Base(path) == databaseName {
		return unpackDatabase(ctx, path, visit)
	}
	return visit(agent.Only(agent.Lines([]record{{Chat: &chat{}, Unread: "transcript in plain text"}})))
}
