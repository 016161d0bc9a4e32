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
	change := agent.Change{What: "the MCP server", Where: s.path}
	text, current, err := readConfig(s.path)
	var wanted []string
	if !request.Uninstall {
		wanted = settings.ServerCommand(current, request)
	}
	if err != nil || slices.Equal(current, wanted) {
		return change, err
	}
	// The text is edited by lines, since no library keeps comments, and then parsed to see that it says what was meant.
	edited := withoutServer(string(text))
	if wanted != nil {
		edited = withServer(string(text), wanted)
	}
	if now, err := serverIn([]byte(edited)); err != nil || !slices.Equal(now, wanted) {
		return change, fmt.Errorf("%s lists its MCP servers in a form that cannot be edited safely; give each its own [mcp_servers.NAME] table", s.path)
	}
	change.IsNeeded = true
	if request.DryRun {
		return change, nil
	}
	return change, settings.Write(s.path, []byte(edited))
}

func (s serverTable) Inspect(target agent.Target) agent.Status {
	_, command, err := readConfig(s.path)
	return settings.ServerStatus(s.path, command, target, err)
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

// withServer sets backtrail's table to run some words. All else in it is the user's, and stays.
func withServer(text string, server []string) string {
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += newline
	}
	all := statementsOf(text)
	if !slices.ContainsFunc(all, func(s statement) bool { return s.table == tableName }) {
		header := "[" + tableName + "]" + newline
		if text != "" {
			header = newline + header
		}
		all = append(all, statement{text: header, table: tableName})
	}
	for _, setting := range [][2]string{
		{"command", string(agent.Encode(server[0], ""))},
		{"args", string(agent.Encode(server[1:], ""))},
		// The client filters the server's environment, which would then find another store than the hooks.
		{"env_vars", `["XDG_DATA_HOME", "BACKTRAIL_DB", "BACKTRAIL_DISABLE"]`},
	} {
		wanted := statement{text: setting[0] + " = " + setting[1] + newline, table: tableName, key: setting[0]}
		at := slices.IndexFunc(all, func(s statement) bool { return s.table == tableName && s.key == wanted.key })
		if at < 0 {
			all = slices.Insert(all, endOfTable(all), wanted)
		} else if wanted.key != "env_vars" && !all[at].saysTheSame(wanted) {
			all[at] = wanted
		}
	}
	return joined(all)
}

// endOfTable returns the index after the last statement of backtrail's table that is not blank or a comment.
func endOfTable(all []statement) (end int) {
	for i, s := range all {
		if s.table == tableName && !s.isBlank() && !s.isComment() {
			end = i + 1
		}
	}
	return end
}

// withoutServer removes backtrail's table and those under it, with the blank line before them. Comments stay.
func withoutServer(text string) string {
	var kept []statement
	for _, s := range statementsOf(text) {
		isOurs := s.table == tableName || strings.HasPrefix(s.table, tableName+".")
		switch last := len(kept) - 1; {
		case !isOurs, s.isBlank(), s.isComment():
			kept = append(kept, s)
		case s.key == "" && last >= 0 && kept[last].isBlank():
			kept = kept[:last]
		}
	}
	return joined(kept)
}
