// Package clients is the one list of the agents that backtrail serves.
package clients

import (
	"errors"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/claude"
)

// All returns every adapter. The first that recognises a payload or a transcript reads it.
func All() []agent.Adapter {
	return []agent.Adapter{
		claude.Adapter{},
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

// ReadHook reads a payload with the adapter that it belongs to.
func ReadHook(payload []byte, now time.Time) (agent.Adapter, agent.Hook, error) {
	for _, adapter := range All() {
		if hook, err := adapter.ReadHook(payload, now); !errors.Is(err, agent.ErrNotMine) {
			hook.Client = adapter.Name()
			return adapter, hook, err
		}
	}
	return nil, agent.Hook{}, agent.ErrNotMine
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
