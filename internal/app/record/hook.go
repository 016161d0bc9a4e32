// Package record stores what happens: the events that hooks bring, snapshots, notes and proxy runs.
package record

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/app/recall"
	"github.com/backtrail-dev/backtrail/internal/app/transfer"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/internal/app/workspace/spool"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/query"
)

// Hook records the event on stdin. It cannot fail: its problems go to the log.
func Hook(ctx context.Context, config workspace.Config, stdin io.Reader, stdout io.Writer) {
	config.Guard("hook", func() error {
		adapter, hook, err := readHook(stdin, payloadWait)
		if errors.Is(err, io.EOF) {
			return errors.New("there was no payload on stdin")
		} else if err != nil {
			return err
		}
		config.Dir = hook.Dir
		if workspace.IsPaused() {
			return notePause(ctx, config, hook)
		}
		advice, err := record(ctx, config, hook)
		if advice != "" {
			_, err = io.WriteString(stdout, adapter.Tell(hook, advice))
		}
		return err
	})
}

// notePause keeps a later catch-up from reading what is not being recorded now.
func notePause(ctx context.Context, config workspace.Config, hook agent.Hook) error {
	if store, _ := config.StorePath(); hook.Kind != index.Prompt || !workspace.Exists(store) {
		return nil
	}
	ctx, w := workspace.OpenForHook(ctx, config)
	defer w.Leave(ctx)
	return transfer.NoteGap(ctx, w, hook.Session)
}

// record stores an event, and returns what the agent should be told, if anything.
func record(ctx context.Context, config workspace.Config, hook agent.Hook) (advice string, err error) {
	if hook.IsEmpty() {
		return "", nil
	}
	locating, cancel := context.WithTimeout(ctx, workspace.HookTime/3)
	defer cancel()
	home := config.Locate(locating)
	entry := newEntry(hook.Event, workspace.CheckoutOfFile(hook.Event, home, func(dir string) ancestry.Checkout { return ancestry.Locate(locating, dir) }))
	if len(entry.Rows) == 0 && entry.Finish == nil && entry.Scheduled == "" && !hook.EndsTurn {
		return "", nil
	}
	ctx, w := workspace.OpenForHook(ctx, config)
	defer w.Leave(ctx)
	if entry.Checkout != home {
		// A session that is not recorded leaves nothing in other repositories either.
		if _, err := w.Recording(ctx, home); errors.Is(err, workspace.ErrDisabled) {
			return "", nil
		}
	}
	p, err := w.Recording(ctx, entry.Checkout)
	if errors.Is(err, workspace.ErrDisabled) && entry.Checkout != home {
		return "", nil
	}
	// Outside git, a session's checkout is where it was launched, and it may have moved into a folder that is off.
	if errors.Is(err, workspace.ErrDisabled) || entry.Checkout.GitDir == "" && w.IsOffIn(ancestry.Locate(ctx, config.Absolute("."))) {
		return "", transfer.NoteGap(ctx, w, hook.Session)
	} else if err != nil {
		return "", w.Rescue(entry, err)
	}
	keepOrder(ctx, w, &entry)
	var settleErr error
	if hook.Kind == index.Prompt {
		entry.About = &index.Session{Client: hook.Client, Folder: config.Absolute("."), Transcript: hook.Transcript}
		if scheduled, _ := w.Index.Bookmark(ctx, scheduledKey(hook.Session, hook.Text)); scheduled != "" {
			return "", nil
		}
		// A turn that the user interrupted got no Stop.
		if interrupted, _ := p.Interrupted(entry.Turn); interrupted {
			_, settleErr = workspace.Settle(ctx, p, hook.Session)
		}
	}
	added, err := w.Write(ctx, p, entry)
	if err == nil && added == 0 && rekey(ctx, w, p, entry.Rows) {
		added, err = w.Write(ctx, p, entry)
	}
	switch {
	case err != nil:
		return "", w.Rescue(entry, err)
	case hook.EndsTurn:
		// What the transcript adds is settled with the turn.
		transfer.CatchUp(ctx, w, hook.Session, hook.Transcript)
		_, settleErr = workspace.Settle(ctx, p, hook.Session)
	case added > 0 && entry.Rows[0].Kind == index.Failure:
		return recall.SeenBefore(ctx, w, p, entry.Rows[0])
	}
	if settleErr != nil {
		w.Log(workspace.GitLog, settleErr)
	}
	return "", nil
}

// keepOrder dates an event no earlier than its session's last, since a machine's clock can step back.
func keepOrder(ctx context.Context, w *workspace.Workspace, entry *spool.Entry) {
	if last := w.LastTime(ctx, entry.Turn.Session); last.After(entry.Turn.Time) {
		entry.Turn.Time = last.Add(time.Millisecond)
		for i := range entry.Rows {
			entry.Rows[i].Time = entry.Turn.Time
		}
	}
}

func scheduledKey(session, prompt string) string { return index.Key("scheduled", session, prompt) }

// rekey gives rows new IDs if theirs belong to another event, and reports whether it did.
// That happens when a client sends no turn ids, or when two sessions use one call id.
func rekey(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, rows []index.Row) bool {
	if len(rows) == 0 {
		return false
	}
	first := rows[0].Clean()
	holder, err := query.Get(ctx, w.Index, cmp.Or(first.ID, capture.UnkeyedID(first, p.ID)))
	if err != nil {
		return false
	}
	distinction := first.Session
	if holder.Session == first.Session {
		// The same words straight after each other are one event, from hooks that are installed twice.
		newest, _ := query.Newest(ctx, w.Index, query.Filter{Session: first.Session}, 1)
		if first.ID != "" || len(newest) == 0 || newest[0].Text == first.Text {
			return false
		}
		distinction = first.Time.String()
	}
	for i := range rows {
		rows[i].ID = index.Key(holder.ID, rows[i].ID, rows[i].Path, distinction)
	}
	return true
}

func newEntry(e capture.Event, c ancestry.Checkout) spool.Entry {
	if e.Dir == "" {
		e.Dir = c.Root
	}
	entry := spool.Entry{Checkout: c, Turn: ancestry.Turn{Session: e.Session, ID: e.Turn, Time: e.Time}, Rows: capture.Rows(e, c), Finish: e.Finishes}
	for i, row := range entry.Rows {
		if row.Kind == index.Edit {
			// The client's plan files lie outside the worktree.
			entry.Turn.Edited = entry.Turn.Edited || filepath.IsLocal(row.Path)
			entry.Rows[i].Digest = capture.FileDigest(c.Root, row.Path)
		}
	}
	if e.Schedules != "" {
		entry.Scheduled = scheduledKey(e.Session, e.Schedules)
	}
	return entry
}
