package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/spool"
)

// Hook records the event on stdin. It cannot fail: its problems go to the log.
func Hook(ctx context.Context, config Config, stdin io.Reader, stdout io.Writer) {
	config.guard("hook", func() error {
		payload, err := readPayload(stdin, payloadPatience)
		if errors.Is(err, io.EOF) {
			return errors.New("there was no payload on stdin")
		} else if err != nil || isPaused() {
			return err
		}
		config.Dir = payload.Dir
		advice, err := record(ctx, config, payload.Event(time.Now()))
		if advice != "" {
			_, err = io.WriteString(stdout, payload.Context(advice))
		}
		return err
	})
}

// guard runs a hook's work and logs whatever goes wrong, a panic included. A
// panic exits with 2, which the client takes as an order to block the prompt.
func (c Config) guard(name string, work func() error) {
	defer func() {
		if cause := recover(); cause != nil {
			c.log(name, fmt.Errorf("panic: %v", cause))
		}
	}()
	if err := work(); err != nil {
		c.log(name, err)
	}
}

// record stores an event, and returns what the agent should be told, if anything.
func record(ctx context.Context, config Config, e capture.Event) (advice string, err error) {
	if e.Kind == "" && e.Finishes == "" {
		return "", nil
	}
	locating, cancel := context.WithTimeout(ctx, hookPatience/3)
	defer cancel()
	entry := newEntry(e, config.Locate(locating))
	if len(entry.Rows) == 0 && e.Finishes == "" && !e.EndsTurn {
		return "", nil
	}
	a := open(ctx, config, hookPatience)
	defer a.Leave(ctx)
	p, err := a.recordingProject(ctx, entry.Checkout)
	if err != nil {
		return "", a.rescue(entry, err)
	}
	var settleErr error
	if e.Kind == index.Prompt {
		// A turn that the user interrupted got no Stop.
		if interrupted, _ := p.Interrupted(entry.Turn); interrupted {
			if _, settleErr = a.stamp(ctx, p, e.Session); settleErr != nil {
				a.stopWaiting()
			}
		}
	}
	added, err := a.write(ctx, p, entry)
	switch {
	case err != nil:
		return "", a.rescue(entry, err)
	case e.EndsTurn:
		_, settleErr = a.stamp(ctx, p, e.Session)
	case added > 0 && entry.Rows[0].Kind == index.Failure:
		return a.seenBefore(ctx, p, entry.Rows[0])
	}
	return "", settleErr
}

func newEntry(e capture.Event, c ancestry.Checkout) spool.Entry {
	if e.Dir == "" {
		e.Dir = c.Root
	}
	entry := spool.Entry{Checkout: c, Turn: ancestry.Turn{Session: e.Session, ID: e.Turn, Time: e.Time}, Rows: capture.Rows(e, c)}
	for i, row := range entry.Rows {
		if row.Kind == index.Edit {
			// The client's plan files lie outside the worktree.
			entry.Turn.Edited = entry.Turn.Edited || filepath.IsLocal(row.Path)
			entry.Rows[i].Digest = capture.FileDigest(c.Root, row.Path)
		}
	}
	if e.Finishes != "" {
		entry.Finishes, entry.ExitCode = capture.CallID(e.Finishes), *e.ExitCode
	}
	return entry
}
