// Package copilot reads the hooks and transcripts of GitHub Copilot CLI.
package copilot

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

const name = "copilot"

// Client describes GitHub Copilot CLI.
func Client() *agent.Client {
	return &agent.Client{
		Name:              name,
		Title:             "Copilot CLI",
		Resume:            []string{"copilot", "--resume"},
		Start:             []string{"copilot", "--interactive"},
		LaunchDirVariable: "COPILOT_PROJECT_DIR",
		RepeatsHooks:      true,
		IgnoresMatchers:   true,
		Hooks:             hookReader{},
		Transcripts:       transcriptReader{},
		Installation: agent.Installation{
			Program: "copilot", Home: home, Scopes: []agent.Scope{agent.User, agent.Project}, Parts: parts, MergesScopes: true,
		},
	}
}

type (
	hookReader       struct{}
	transcriptReader struct{}
)

func home() (string, error) { return agent.Folder("COPILOT_HOME", ".copilot") }

// There is no hook before a tool call, since the client denies the call if that hook fails.
var events = []string{
	"sessionStart", "userPromptSubmitted", "postToolUse", "postToolUseFailure", "agentStop", "subagentStop", "preCompact", "sessionEnd",
}

func parts(target agent.Target, scope agent.Scope, home string) []agent.Part {
	servers := "mcp-config.json"
	if scope == agent.Project {
		home, servers = paths.Join(target.Root, ".github"), "mcp.json"
	}
	hooks := settings.HookFile{
		Path: paths.Join(home, "hooks", "backtrail.json"), Dialect: settings.Loose, IsFlat: true,
		Client: name, Hooks: settings.OnEach(events...),
	}
	server := settings.Servers(paths.Join(home, servers))
	server.MayBeBare = scope == agent.Project
	return []agent.Part{hooks, server}
}

// transcriptOf returns the path of a session's file. Most payloads do not name it.
func transcriptOf(session string) string {
	dir, err := home()
	if err != nil || !filepath.IsLocal(session) {
		return ""
	}
	return paths.Join(dir, "session-state", session, "events.jsonl")
}

// Locations names each file, since the folders also hold whatever the agent has put there.
func (transcriptReader) Locations() (files []string, err error) {
	// Without a home folder the client has no history either.
	dir, _ := home()
	sessions, _ := os.ReadDir(paths.Join(dir, "session-state"))
	for _, session := range sessions {
		if strings.HasSuffix(session.Name(), ".jsonl") {
			files = append(files, paths.Join(dir, "session-state", session.Name()))
		} else {
			files = append(files, transcriptOf(session.Name()))
		}
	}
	return files, nil
}

func (transcriptReader) Recognises(line []byte) bool {
	r := agent.Decode[struct {
		Type, ID string
		Data     agent.Fields
	}](line)
	return r.ID != "" && r.Data != nil && lists.IsOneOf(r.Type, "session.start", "user.message", "assistant.message")
}

func (transcriptReader) Open(path string, state []byte) agent.Transcript {
	return &transcript{path: path, readerState: agent.Decode[readerState](state)}
}

func (transcriptReader) Version() int { return 1 }

// NameOf reads the name from the YAML file beside the transcript. Until the user gives one, that is only the first prompt.
func (transcriptReader) NameOf(path, _ string) string {
	text := "\n" + strings.ReplaceAll(capture.TextOf(paths.Join(paths.Dir(path), "workspace.yaml")), "\r", "")
	_, value, _ := strings.Cut(text, "\nname: ")
	value, _, _ = strings.Cut(value, "\n")
	switch {
	case !strings.Contains(text, "\nuser_named: true"), strings.HasPrefix(value, "|"), strings.HasPrefix(value, ">"):
		return ""
	case strings.HasPrefix(value, `"`):
		return agent.Decode[string]([]byte(value))
	case strings.HasPrefix(value, "'"):
		return strings.ReplaceAll(strings.TrimSuffix(value[1:], "'"), "''", "'")
	}
	return value
}
