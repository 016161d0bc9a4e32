package codex

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
)

const tableName = "mcp_servers." + settings.Name

// A serverTable is an [agent.Part]: backtrail's MCP server in the config.toml at a path.
type serverTable struct{ path string }

func (s serverTable) Apply(_ context.Context, request agent.Request) (agent.Change, error) {
	var command []string
	if !request.Uninstall {
		command = request.Command("mcp")
	}
	text, isChanged, err := withServer(s.path, command)
	change := agent.Change{What: "the MCP server", Where: s.path, IsNeeded: isChanged}
	if err != nil || !isChanged || request.DryRun {
		return change, err
	}
	return change, settings.Write(s.path, text)
}

func (s serverTable) Inspect(agent.Target) agent.Status {
	_, command, err := readConfig(s.path)
	status := settings.ServerStatus(s.path, err)
	// A table without a command, such as one that only sets a timeout, installs nothing.
	if len(command) > 0 && command[0] != "" {
		status.Programs = command[:1]
	}
	return status
}

// readConfig returns config.toml, which need not exist, and the words of backtrail's server in it.
func readConfig(path string) (text []byte, server []string, err error) {
	text, err = os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, nil, err
	}
	server, err = serverIn(text)
	if err != nil {
		return nil, nil, fmt.Errorf("%s is not valid TOML: %w", path, err)
	}
	return text, server, nil
}

func serverIn(text []byte) ([]string, error) {
	var config struct {
		Servers map[string]struct {
			Command string   `toml:"command"`
			Args    []string `toml:"args"`
		} `toml:"mcp_servers"`
	}
	err := toml.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &config)
	if server, ok := config.Servers[settings.Name]; ok {
		return append([]string{server.Command}, server.Args...), err
	}
	return nil, err
}

// withServer returns config.toml with backtrail's table set to run some words, or without it if there are none.
// The text is edited by lines, since no library keeps comments, and then parsed to see that it says what was meant.
func withServer(path string, server []string) (edited []byte, isChanged bool, err error) {
	text, current, err := readConfig(path)
	if err != nil || slices.Equal(current, server) {
		return text, false, err
	}
	kept, newline := withoutServer(string(text)), "\n"
	if strings.Contains(kept, "\r\n") {
		newline = "\r\n"
	}
	if server != nil {
		if kept != "" {
			kept = strings.TrimSuffix(kept, newline) + newline + newline
		}
		kept += strings.Join([]string{
			"[" + tableName + "]",
			"command = " + string(agent.Encode(server[0], "")),
			"args = " + string(agent.Encode(server[1:], "")),
			// The client filters the server's environment, which would then find another store than the hooks.
			`env_vars = ["XDG_DATA_HOME", "BACKTRAIL_DB", "BACKTRAIL_DISABLE"]`, "",
		}, newline)
	}
	if now, err := serverIn([]byte(kept)); err != nil || !slices.Equal(now, server) {
		return nil, false, fmt.Errorf("%s lists its MCP servers in a form that cannot be edited safely; give each its own [mcp_servers.NAME] table", path)
	}
	return []byte(kept), true, nil
}

// withoutServer removes backtrail's table and those under it, with the blank line before them. Comments stay.
func withoutServer(text string) string {
	var kept []string
	isOurs := false
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		if name, isHeader := strings.CutPrefix(strings.NewReplacer(`"`, "", "'", "", " ", "").Replace(trimmed), "["); isHeader {
			isOurs = strings.HasPrefix(name, tableName+"]") || strings.HasPrefix(name, tableName+".")
			if last := len(kept) - 1; isOurs && last >= 0 && strings.TrimSpace(kept[last]) == "" {
				kept = kept[:last]
			}
		}
		if !isOurs || trimmed == "" || trimmed[0] == '#' {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "")
}
