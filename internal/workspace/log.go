package workspace

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/recording"
	"github.com/backtrail-dev/backtrail/internal/system"
)

// These name the problems in the log that lose no event, because what failed is tried again.
const (
	GitLog        = "git"
	SyncLog       = "sync"
	TranscriptLog = "transcript"
)

// UnreadLog names what a client sent to a hook that was not understood. It is no error of the hook's.
const UnreadLog = "unread"

// maxLog bounds the log. When it is full it replaces the one before it.
const maxLog = 128 << 10

// LogPath returns where hooks' problems are written. The config must be resolved.
func (c Config) LogPath() string { return c.Store + ".log" }

// Log writes a problem beside the store. If even that fails, there is nowhere left to report it.
func (c Config) Log(source string, problem error) {
	path := c.LogPath()
	if c.Store == "" || system.MakePrivateFolder(paths.Dir(path)) != nil {
		return
	}
	if info, err := os.Stat(path); err == nil && info.Size() > maxLog {
		_ = system.Rename(path, path+".old")
	}
	file, err := system.OpenPrivate(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY)
	if err != nil {
		return
	}
	defer file.Close()
	message := plain.Cut(plain.Line(index.CleanText(problem.Error())), 500)
	fmt.Fprintf(file, "%s %s: %s\n", time.Now().UTC().Format(time.RFC3339Nano), source, message)
}

// A LogEntry is a line of the log.
type LogEntry struct {
	Time            time.Time
	Source, Message string
}

// Logged returns the problems that were logged after a time, oldest first.
func (c Config) Logged(since time.Time) (entries []LogEntry) {
	data, _ := os.ReadFile(c.LogPath())
	for line := range strings.Lines(string(data)) {
		timestamp, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		source, message, _ := strings.Cut(rest, ": ")
		if t, err := time.Parse(time.RFC3339Nano, timestamp); err == nil && t.After(since) {
			entries = append(entries, LogEntry{t, source, message})
		}
	}
	return entries
}

// Guard runs a hook's work and logs whatever goes wrong, a panic included.
// A panic would exit with 2, which the client takes as an order to block the prompt.
func (c Config) Guard(source string, work func() error) {
	defer func() {
		if cause := recover(); cause != nil {
			c.Log(source, fmt.Errorf("panic: %v", cause))
		}
	}()
	if err := work(); err != nil && !errors.Is(err, recording.ErrOff) {
		c.Log(source, err)
	}
}
