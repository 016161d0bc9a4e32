package claude

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

// A server is an MCP server's entry in the client's configuration.
type server struct {
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
	// Without AlwaysLoad the model sees only the tools' names.
	AlwaysLoad bool `json:"alwaysLoad"`
}

func newServer(command []string) server { return server{"stdio", command[0], command[1:], true} }

func (s server) Words() []string { return append([]string{s.Command}, s.Args...) }

// A registeredServer is an [agent.Part]: backtrail's entry in the client's own state file.
// The client rewrites that file all the time, so it is changed only through the client.
type registeredServer struct {
	scope agent.Scope
	home  string
}

func (r registeredServer) where() string { return "the " + string(r.scope) + " scope" }

type serverList struct {
	Servers map[string]json.RawMessage `json:"mcpServers"`
}

// installed returns backtrail's entry, or nil.
func (r registeredServer) installed(target agent.Target) json.RawMessage {
	// The file lies beside the usual settings folder, and inside one that the user has chosen.
	path := r.home + ".json"
	if os.Getenv("CLAUDE_CONFIG_DIR") != "" {
		path = paths.Join(r.home, ".claude.json")
	}
	data, _ := os.ReadFile(path)
	state := agent.Decode[struct {
		serverList
		Projects map[string]serverList `json:"projects"`
	}](bytes.TrimPrefix(data, []byte("\uFEFF")))
	if r.scope == agent.Local {
		return state.Projects[target.Main].Servers[settings.Name]
	}
	return state.Servers[settings.Name]
}

func (r registeredServer) Inspect(target agent.Target) agent.Status {
	return settings.ServerStatus(r.where(), agent.Decode[server](r.installed(target)).Words(), target, nil)
}

func (r registeredServer) Apply(ctx context.Context, request agent.Request) (agent.Change, error) {
	commands := r.commandsFor(request)
	change := agent.Change{What: "the MCP server", Where: r.where(), IsNeeded: len(commands) > 0}
	isPossible := canRun(commands)
	for _, command := range commands {
		if !isPossible {
			change.Manual = append(change.Manual, shell.ForUser(command))
			continue
		}
		if request.DryRun {
			continue
		}
		if err := runIn(ctx, request.Root, command); err != nil {
			return change, hint.With(err, "the hooks are in place, but the MCP server may now be missing; run that command yourself to finish")
		}
	}
	return change, nil
}

// commandsFor returns none if the entry is as requested already.
func (r registeredServer) commandsFor(request agent.Request) (commands [][]string) {
	current := r.installed(request.Target)
	wanted, isChanged := settings.UpdatedEntry(current, newServer, request)
	if current != nil && (isChanged || request.Uninstall) {
		commands = append(commands, []string{"claude", "mcp", "remove", "--scope", string(r.scope), settings.Name})
	}
	if isChanged && !request.Uninstall {
		commands = append(commands, []string{"claude", "mcp", "add-json", "--scope", string(r.scope), settings.Name, wanted})
	}
	return commands
}

// canRun reports whether the client is on PATH. On Windows it may be a batch file, whose arguments cmd would read as commands.
func canRun(commands [][]string) bool {
	program, err := exec.LookPath("claude")
	isBatch := lists.IsOneOf(strings.ToLower(filepath.Ext(program)), ".cmd", ".bat")
	return err == nil && (!isBatch || !strings.ContainsAny(fmt.Sprint(commands), "&|<>^%!"))
}

func runIn(ctx context.Context, dir string, command []string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", shell.ForUser(command), err, bytes.TrimSpace(output))
	}
	return nil
}
