// Package clients is the one list of the agents that backtrail serves.
package clients

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/claude"
	"github.com/backtrail-dev/backtrail/internal/agent/codex"
	"github.com/backtrail-dev/backtrail/internal/agent/copilot"
	"github.com/backtrail-dev/backtrail/internal/agent/cursor"
	"github.com/backtrail-dev/backtrail/internal/agent/gemini"
	"github.com/backtrail-dev/backtrail/internal/agent/opencode"
	"github.com/backtrail-dev/backtrail/internal/agent/pi"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

// All returns every client. The first that recognises a transcript reads it.
func All() []*agent.Client {
	return []*agent.Client{
		claude.Client(), codex.Client(), gemini.Client(), opencode.Client(), copilot.Client(), pi.Client(), cursor.Client(),
	}
}

// Named returns the client with a name, or nil.
func Named(name string) *agent.Client {
	for _, client := range All() {
		if client.Name == name {
			return client
		}
	}
	return nil
}

// Names returns the clients' names in flags.
func Names() (names []string) {
	for _, client := range All() {
		names = append(names, client.Name)
	}
	return names
}

// Titles names the clients for people.
func Titles() string {
	var titles []string
	for _, client := range All() {
		titles = append(titles, client.Title)
	}
	return strings.Join(titles, ", ")
}

// TitleOf returns a client's name for people.
func TitleOf(name string) string {
	if client := Named(name); client != nil {
		return client.Title
	}
	return name
}

// LaunchDir returns the folder in which a client was started, if this process is the child of one that says so.
func LaunchDir() string {
	for _, client := range All() {
		if dir := os.Getenv(client.LaunchDirVariable); dir != "" {
			return dir
		}
	}
	return ""
}

// ReadHook reads a payload with the reader of the client that sent it. named is the client on the command line, if any.
func ReadHook(payload []byte, named string, now time.Time) (*agent.Client, agent.Hook, error) {
	var fields agent.Fields
	if err := json.Unmarshal(payload, &fields); err != nil {
		return nil, agent.Hook{}, fmt.Errorf("the hook payload is not valid: %w", err)
	}
	client := senderOf(fields, named)
	if client == nil {
		return nil, agent.Hook{}, errors.New("the hook payload is of no known client")
	}
	hook, err := client.Hooks.Read(payload, now)
	if err != nil {
		return nil, agent.Hook{}, fmt.Errorf("the hook payload is not valid: %w", err)
	}
	hook.Client = client.Name
	hook.MapPaths(paths.Native)
	for i := range hook.Earlier {
		hook.Earlier[i].MapPaths(paths.Native)
	}
	if hook.IsDisowned {
		hook.Kind, hook.Text = "", ""
	}
	return client, hook, nil
}

// senderOf trusts the payload's own fields over the command line, since clients copy each other's hooks.
func senderOf(fields agent.Fields, named string) (sender *agent.Client) {
	for _, client := range All() {
		switch claim := client.Hooks.Claims(fields); {
		case claim == agent.Mine:
			return client
		case claim != agent.NotMine && client.Name == named:
			sender = client
		case claim == agent.Likely && sender == nil:
			sender = client
		}
	}
	return sender
}

// Recognising returns the client that wrote a transcript's line, or nil.
func Recognising(line []byte) *agent.Client {
	for _, client := range All() {
		if client.Transcripts.Recognises(line) {
			return client
		}
	}
	return nil
}

// UnpackerOf returns what must unpack a file before it is read, or nil. head is its first bytes, if they are known.
func UnpackerOf(path string, head []byte) agent.Unpacker {
	for _, client := range All() {
		if unpacker, ok := client.Transcripts.(agent.Unpacker); ok && unpacker.IsPacked(path, head) {
			return unpacker
		}
	}
	return nil
}
