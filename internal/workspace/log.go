package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// maxLog bounds the log. When it is full it replaces the one before it.
const maxLog = 128 << 10

// LogPath returns where hooks' problems are noted.
func LogPath(store string) string { return store + ".log" }

// Log notes a hook's problem beside the store. If even that fails, there is nobody left to tell.
func (c Config) Log(hook string, problem error) {
	store, err := c.StorePath()
	if err != nil || os.MkdirAll(filepath.Dir(store), 0o700) != nil {
		return
	}
	path := LogPath(store)
	if info, err := os.Stat(path); err == nil && info.Size() > maxLog {
		_ = os.Rename(path, path+".old")
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	message := plain.Cut(plain.Line(index.Row{Text: problem.Error()}.Clean().Text), 500)
	fmt.Fprintf(file, "%s %s: %s\n", time.Now().UTC().Format(time.RFC3339Nano), hook, message)
}

// Logged returns how many problems were logged after since, and the last one with its time.
func Logged(store string, since time.Time) (count int, last string, at time.Time) {
	data, _ := os.ReadFile(LogPath(store))
	for line := range strings.Lines(string(data)) {
		stamp, message, _ := strings.Cut(strings.TrimSpace(line), " ")
		if t, err := time.Parse(time.RFC3339Nano, stamp); err == nil && t.After(since) {
			count, last, at = count+1, message, t
		}
	}
	return count, last, at
}

// Guard runs a hook's work and logs whatever goes wrong, a panic included. A
// panic exits with 2, which the client takes as an order to block the prompt.
func (c Config) Guard(name string, work func() error) {
	defer func() {
		if cause := recover(); cause != nil {
			c.Log(name, fmt.Errorf("panic: %v", cause))
		}
	}()
	if err := work(); err != nil && !errors.Is(err, ErrDisabled) {
		c.Log(name, err)
	}
}
