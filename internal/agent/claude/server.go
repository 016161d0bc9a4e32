package claude

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

const serverName = "backtrail"

// A Server is an MCP server's entry in the client's configuration.
type Server struct {
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
	// Without AlwaysLoad the model sees only the tools' names.
	AlwaysLoad bool `json:"alwaysLoad"`
}

// NewServer returns the entry that runs program, which is the binary with any global flags.
func NewServer(program []string) *Server {
	return &Server{"stdio", program[0], slices.Concat(program[1:], []string{"mcp"}), true}
}

func (s *Server) equal(other *Server) bool {
	return bytes.Equal(agent.Encode(s, ""), agent.Encode(other, ""))
}

type serverList struct {
	Servers map[string]*Server `json:"mcpServers"`
}

// Server returns backtrail's entry in a scope, or nil.
func (s Setup) Server(scope agent.Scope) *Server {
	path := s.stateFile
	if scope == agent.Project {
		path = s.projectServers()
	}
	data, _ := os.ReadFile(path)
	state := agent.Decode[struct {
		serverList
		Projects map[string]serverList `json:"projects"`
	}](bytes.TrimPrefix(data, []byte("\uFEFF")))
	if scope == agent.Local {
		return state.Projects[s.Main].Servers[serverName]
	}
	return state.Servers[serverName]
}

func (s Setup) projectServers() string { return filepath.Join(s.Root, ".mcp.json") }

// A ServerChange is what SetServer did.
type ServerChange struct {
	Changed bool
	// Manual are the commands that the user must run, because the client is not on PATH.
	Manual []string
}

// SetServer registers server in a scope, or removes the entry if server is nil.
// The client's own state file is changed only through the client.
func (s Setup) SetServer(ctx context.Context, scope agent.Scope, server *Server, dryRun bool) (change ServerChange, err error) {
	if scope == agent.Project {
		change.Changed, err = s.setProjectServer(server, dryRun)
		return change, err
	}
	current := s.Server(scope)
	change.Changed = !current.equal(server)
	if !change.Changed {
		return change, nil
	}
	var commands [][]string
	if current != nil {
		commands = append(commands, []string{"claude", "mcp", "remove", "--scope", string(scope), serverName})
	}
	if server != nil {
		commands = append(commands, []string{"claude", "mcp", "add-json", "--scope", string(scope), serverName, string(agent.Encode(server, ""))})
	}
	_, missing := exec.LookPath("claude")
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for _, command := range commands {
		if missing != nil {
			change.Manual = append(change.Manual, shell.Join(command...))
		} else if !dryRun {
			cmd := exec.CommandContext(ctx, command[0], command[1:]...)
			cmd.Dir = s.Root
			if output, err := cmd.CombinedOutput(); err != nil {
				return change, fmt.Errorf("%s: %w: %s", shell.Join(command...), err, bytes.TrimSpace(output))
			}
		}
	}
	return change, nil
}

func (s Setup) setProjectServer(server *Server, dryRun bool) (changed bool, err error) {
	f, err := settings.Read(s.projectServers(), settings.Strict)
	if err != nil {
		return false, err
	}
	// The client wants the list even when it is empty.
	f.KeepsPlaces = true
	if err := settings.SetServer(f, "mcpServers", server); err != nil || !f.Changed() || dryRun {
		return f.Changed(), err
	}
	return true, f.Save()
}
