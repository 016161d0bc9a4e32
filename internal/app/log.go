package app

import (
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

func logPath(store string) string { return store + ".log" }

// log notes a hook's problem beside the store. If even that fails, there is nobody left to tell.
func (c Config) log(hook string, problem error) {
	store, err := c.StorePath()
	if err != nil || os.MkdirAll(filepath.Dir(store), 0o700) != nil {
		return
	}
	path := logPath(store)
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

// logged returns how many problems were logged after since, and the last one with its time.
func logged(store string, since time.Time) (count int, last string, at time.Time) {
	data, _ := os.ReadFile(logPath(store))
	for line := range strings.Lines(string(data)) {
		stamp, message, _ := strings.Cut(strings.TrimSpace(line), " ")
		if t, err := time.Parse(time.RFC3339Nano, stamp); err == nil && t.After(since) {
			count, last, at = count+1, message, t
		}
	}
	return count, last, at
}
