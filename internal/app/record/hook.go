// Package record stores what happens: the events that hooks bring, snapshots, notes and proxy runs.
package record

import (
	"context"
	"errors"
	"io"
	"path/filepath"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/app/recall"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/internal/app/workspace/spool"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

// Hook records the event on stdin. It cannot fail: its problems go to the log.
func Hook(ctx context.Context, config workspace.Config, stdin io.Reader, stdout io.Writer) {
	config.Guard("hook", func() error {
		adapter, hook, err := readHook(stdin, payloadWait)
		if errors.Is(err, io.EOF) {
			return errors.New("there was no payload on stdin")
		} else if err != nil || workspace.IsPaused() {
			return err
		}
		config.Dir = hook.Dir
		advice, err := record(ctx, config, hook.Event)
		if advice != "" {
			_, err = io.WriteString(stdout, adapter.Tell(hook, advice))
		}
		return err
	})
}

// record stores an event, and returns what the agent should be told, if anything.
func record(ctx context.Context, config workspace.Config, e capture.Event) (advice string, err error) {
	if e.Kind == "" && e.Finishes == "" {
		return "", nil
	}
	locating, cancel := context.WithTimeout(ctx, workspace.HookTime/3)
	defer cancel()
	entry := newEntry(e, config.Locate(locating))
	if len(entry.Rows) == 0 && e.Finishes == "" && !e.EndsTurn {
		return "", nil
	}
	ctx, w := workspace.OpenForHook(ctx, config)
	defer w.Leave(ctx)
	p, err := w.Recording(ctx, entry.Checkout)
	if err != nil {
		return "", w.Rescue(entry, err)
	}
	var settleErr error
	if e.Kind == index.Prompt {
		// A turn that the user interrupted got no Stop.
		if interrupted, _ := p.Interrupted(entry.Turn); interrupted {
			_, settleErr = workspace.Settle(ctx, p, e.Session)
		}
	}
	added, err := w.Write(ctx, p, entry)
	switch {
	case err != nil:
		return "", w.Rescue(entry, err)
	case e.EndsTurn:
		_, settleErr = workspace.Settle(ctx, p, e.Session)
	case added > 0 && entry.Rows[0].Kind == index.Failure:
		return recall.SeenBefore(ctx, w, p, entry.Rows[0])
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
