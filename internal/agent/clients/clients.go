// Package clients is the one list of the agents that backtrail serves.
package clients

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/claude"
	"github.com/backtrail-dev/backtrail/internal/agent/codex"
	"github.com/backtrail-dev/backtrail/internal/agent/gemini"
	"github.com/backtrail-dev/backtrail/internal/agent/opencode"
)

// All returns every adapter. The first that recognises a transcript reads it.
func All() []agent.Adapter {
	return []agent.Adapter{
		claude.Adapter{}, codex.Adapter{}, gemini.Adapter{}, opencode.Adapter{},
	}
}

// Titles names the clients for people.
func Titles() string {
	var titles []string
	for _, adapter := range All() {
		titles = append(titles, adapter.Title())
	}
	return strings.Join(titles, ", ")
}

// ReadHook reads a payload with the adapter that it belongs to. named is the client in the hook line, if any.
// The payload's own signs count for more, since clients copy each other's hook lines.
func ReadHook(payload []byte, named string, now time.Time) (agent.Adapter, agent.Hook, error) {
	var fields agent.Fields
	if err := json.Unmarshal(payload, &fields); err != nil {
		return nil, agent.Hook{}, fmt.Errorf("the hook payload is not valid: %w", err)
	}
	var owner agent.Adapter
	for _, adapter := range All() {
		claim := adapter.Claims(fields)
		if claim == agent.Mine {
			owner = adapter
			break
		}
		if claim == agent.Likely && owner == nil || claim > agent.NotMine && adapter.Name() == named {
			owner = adapter
		}
	}
	if owner == nil {
		return nil, agent.Hook{}, errors.New("the hook payload is of no known client")
	}
	hook, err := owner.ReadHook(payload, now)
	hook.Client = owner.Name()
	return owner, hook, err
}

// Unpacking returns the adapter that must unpack a file before it is read, or nil.
func Unpacking(path string, head []byte) agent.Unpacker {
	for _, adapter := range All() {
		if unpacker, ok := adapter.(agent.Unpacker); ok && unpacker.IsPacked(filepath.Base(path), head) {
			return unpacker
		}
	}
	return nil
}

// Recognising returns the adapter of the client that wrote a transcript's line, or nil.
func Recognising(line []byte) agent.Adapter {
	for _, adapter := range All() {
		if adapter.Recognises(line) {
			return adapter
		}
	}
	return nil
}

// Named returns the adapter with a name, or nil.
func Named(name string) agent.Adapter {
	for _, adapter := range All() {
		if adapter.Name() == name {
			return adapter
		}
	}
	return nil
}

// LaunchDir returns the folder in which a client was started, if this process is the child of one.
func LaunchDir() string {
	for _, adapter := range All() {
		if dir := adapter.LaunchDir(); dir != "" {
			return dir
		}
	}
	return ""
}

// TitleOf returns a client's name for people.
func TitleOf(name string) string {
	if adapter := Named(name); adapter != nil {
		return adapter.Title()
	}
	return name
}

// Names returns the clients' names in flags.
func Names() (names []string) {
	for _, adapter := range All() {
		names = append(names, adapter.Name())
	}
	return names
}

// InUse returns the first client, and each other of which there is any sign.
func InUse(site agent.Site) []agent.Adapter {
	all := All()
	return append(all[:1:1], slices.DeleteFunc(all[1:], func(adapter agent.Adapter) bool { return !adapter.IsInstalled(site) })...)
}
