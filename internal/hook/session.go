package hook

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/autosync"
	"github.com/backtrail-dev/backtrail/internal/guide"
	"github.com/backtrail-dev/backtrail/internal/importer"
	"github.com/backtrail-dev/backtrail/internal/spool"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/snapshot"
)

// silentStdin is how long a session command waits for a payload when nothing says that it is a hook.
const silentStdin = 150 * time.Millisecond

// SessionWork is what a session command does. It returns what the agent should be told, if anything.
type SessionWork func(ctx context.Context, w *workspace.Workspace, hook agent.Hook) (string, error)

// SessionHook does a session command's work if stdin holds a hook payload, and
// reports whether it did. As a hook it cannot fail: its problems go to the log.
func SessionHook(ctx context.Context, config workspace.Config, stdin io.Reader, stdout io.Writer, work SessionWork) (isHook bool) {
	wait := silentStdin
	if clients.LaunchDir() != "" {
		wait = payloadWait / 2
	}
	adapter, hook, err := readHook(stdin, wait, "")
	if errors.Is(err, io.EOF) {
		return false
	}
	config.Guard("session", func() error {
		if err == nil && workspace.IsPaused() {
			return noteOff(config, hook.Event)
		}
		// A subagent's compaction carries its parent's session id, but that session's guide is not its own.
		if err != nil || hook.Agent != "" {
			return err
		}
		if hook.Session == "" {
			return errors.New("the hook payload has no session id")
		}
		if hook.Asks() {
			// The line was copied from another client. This one's payload says better when a guide is due.
			return serve(ctx, config, adapter, hook, stdout)
		}
		config.Dir = hook.Dir
		ctx, w := workspace.OpenForHook(ctx, config)
		defer w.Leave(ctx)
		if p, err := w.RecordingHere(ctx); err == nil {
			syncAtStart(ctx, w, p, hook.Session)
		}
		importer.CatchUp(ctx, w, hook.Session, hook.Transcript)
		text, err := work(ctx, w, hook)
		if text == "" {
			return err
		}
		return errors.Join(err, giveGuide(ctx, w, stdout, adapter.Tell(hook, text)))
	})
	return true
}

// Snapshot stores a session's guide as it stands, and returns its ID.
func Snapshot(ctx context.Context, w *workspace.Workspace, session string) (string, error) {
	if workspace.IsPaused() {
		return "", workspace.ErrDisabled
	}
	now, c := time.Now(), w.Locate(ctx)
	if w.Index != nil && w.LastTime(ctx, session).After(now) {
		// The clock has stepped back, and a snapshot must not be older than what it quotes.
		now = w.LastTime(ctx, session).Add(time.Millisecond)
	}
	row := index.Row{
		ID: index.Key("snapshot", session, time.Now().String()), Kind: index.Snapshot, Time: now,
		Session: session, Branch: c.Branch, Worktree: c.Root,
	}
	p, err := w.Recording(ctx, c)
	if errors.Is(err, workspace.ErrDisabled) {
		return "", err
	}
	var settleErr error
	if err == nil {
		row.Stamp, settleErr = workspace.Settle(ctx, p, session)
	}
	signals, gatherErr := guide.Signals(ctx, w, session)
	signals.Stored = index.Row{}
	if n := len(signals.Rows); n > 0 {
		row.Client = signals.Rows[n-1].Client
	}
	row.Text = snapshot.New(signals).Guide(0)
	entry := spool.Entry{Checkout: c, Turn: ancestry.Turn{Session: session, Time: now}, Rows: []index.Row{row}}
	if err == nil {
		_, err = w.Write(ctx, p, entry)
	}
	if err != nil {
		return "", w.Rescue(entry, err)
	}
	if problem := cmp.Or(settleErr, gatherErr); problem != nil {
		w.Log("session", problem)
	}
	return row.ID, nil
}

// syncAtStart launches a sync if the session is new and one is due.
func syncAtStart(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, session string) {
	if sign := autosync.SignOf(w.Store, p.ID); sign.IsDue() && !w.HasSession(ctx, session) {
		w.Guard(workspace.SyncLog, func() error { return sign.Launch(w.Store, p.Checkout.Root) })
	}
}
