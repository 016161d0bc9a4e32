package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/claude"
	"github.com/backtrail-dev/backtrail/internal/spool"
	"github.com/backtrail-dev/backtrail/query"
	"github.com/backtrail-dev/backtrail/snapshot"
)

// A GuideRequest asks for a session's guide.
type GuideRequest struct {
	// Session is empty for the latest session in this worktree.
	Session    string
	Budget     int
	IfSnapshot bool
}

// silentStdin is how long a session command waits for a payload when nothing says that it is a hook.
const silentStdin = 150 * time.Millisecond

// SessionHook does a session command's work if stdin holds a hook payload, and
// reports whether it did. As a hook it cannot fail: its problems go to the log.
func SessionHook(ctx context.Context, config Config, stdin io.Reader, work func(*App, string) error) (isHook bool) {
	patience := silentStdin
	if claude.LaunchDir() != "" {
		patience = payloadPatience / 2
	}
	payload, err := readPayload(stdin, patience)
	if errors.Is(err, io.EOF) {
		return false
	}
	config.guard("session", func() error {
		// A subagent's compaction carries its parent's session id, but that session's guide is not its own.
		if err != nil || payload.Agent != "" || isPaused() {
			return err
		}
		if payload.Session == "" {
			return errors.New("the hook payload has no session id")
		}
		config.Dir = payload.Dir
		a := open(ctx, config, hookPatience)
		defer a.Leave(ctx)
		return work(a, payload.Session)
	})
	return true
}

// Aim finds the session that a person means, and moves to its worktree if that is elsewhere.
// It returns "" if no name is given and this worktree has no session.
func (a *App) Aim(ctx context.Context, name string) (session string, err error) {
	p, err := a.Project(ctx)
	if err != nil {
		return "", err
	}
	filter := query.Filter{Project: p.ID, Worktree: p.Checkout.Root, InSession: true}
	if name != "" {
		if session, err = a.sessionID(ctx, name); err != nil {
			return "", err
		}
		filter = query.Filter{Session: session}
	}
	last, err := query.Newest(ctx, a.ix, filter, 1)
	if len(last) == 0 {
		return session, err
	}
	if last[0].Worktree != "" && (isPresent(last[0].Worktree) || last[0].Project != p.ID) {
		a.Dir, a.here = last[0].Worktree, nil
	}
	return last[0].Session, nil
}

// Guide renders a session's guide from the present, or a briefing if it has no rows.
// After an error it still returns a guide of what is known.
func (a *App) Guide(ctx context.Context, request GuideRequest) (string, error) {
	signals, err := a.signals(ctx, request.Session, request.IfSnapshot)
	if errors.Is(err, errDisabled) || request.IfSnapshot && signals.Stored.Time.IsZero() {
		return "", a.broken
	}
	return snapshot.New(signals).Guide(request.Budget), err
}

// Snapshot stores a session's guide as it stands, and returns its ID.
func (a *App) Snapshot(ctx context.Context, session string) (string, error) {
	if isPaused() {
		return "", errDisabled
	}
	now := time.Now()
	c := a.Locate(ctx)
	row := index.Row{
		ID: index.Key("snapshot", session, now.String()), Kind: index.Snapshot, Time: now,
		Session: session, Branch: c.Branch, Worktree: c.Root,
	}
	p, err := a.recordingProject(ctx, c)
	if errors.Is(err, errDisabled) {
		return "", err
	}
	var stampErr error
	if err == nil {
		if row.Stamp, stampErr = a.stamp(ctx, p, session); stampErr != nil {
			row.Stamp = ""
			a.stopWaiting()
		}
	}
	signals, gatherErr := a.signals(ctx, session, false)
	signals.Stored = index.Row{}
	row.Text = snapshot.New(signals).Guide(0)
	entry := spool.Entry{Checkout: c, Turn: ancestry.Turn{Session: session, Time: now}, Rows: []index.Row{row}}
	if err == nil {
		_, err = a.write(ctx, p, entry)
	}
	if err != nil {
		return "", a.rescue(entry, err)
	}
	if problem := cmp.Or(stampErr, gatherErr); problem != nil {
		a.log("session", problem)
	}
	return row.ID, nil
}

// signals gathers from git, the spool and the store, as far as each can be read.
func (a *App) signals(ctx context.Context, session string, onlyIfSnapshot bool) (snapshot.Signals, error) {
	git, cancel := a.forGit(ctx)
	defer cancel()
	c := a.Locate(git)
	s := snapshot.Signals{
		Session: session,
		Tree:    snapshot.Tree{Root: c.Root, Branch: c.Branch, Head: c.Head, Operation: c.Operation, Live: c.Branch+c.Head != ""},
		Changed: func(row index.Row) bool { return capture.ChangedSince(c.Root, row) },
	}
	a.addSpooled(&s)
	p, err := a.recordingProject(ctx, c)
	if errors.Is(err, errDisabled) {
		return s, err
	}
	if onlyIfSnapshot && s.Stored.Time.IsZero() && a.ix != nil {
		if stored, err := query.Newest(ctx, a.ix, query.Filter{Session: session, Kinds: []index.Kind{index.Snapshot}}, 1); len(stored) == 0 {
			return s, err
		}
	}
	// git status is slow in a large tree, so it runs while visibility is worked out.
	var statusErr error
	status := make(chan struct{})
	go func() {
		defer close(status)
		s.Tree.Dirty, statusErr = c.Dirty(git)
		s.Tree.Clean = statusErr == nil && len(s.Tree.Dirty) == 0
	}()
	// Until the project is known, nothing but the session's own rows is safe to show.
	scope := query.Filter{Project: "?"}
	if err == nil {
		scope, err = a.visible(ctx, p)
	}
	<-status
	if a.ix == nil {
		return s, err
	}
	s, gatherErr := snapshot.Gather(ctx, a.ix, s, scope)
	return s, errors.Join(err, statusErr, gatherErr)
}

func (a *App) addSpooled(s *snapshot.Signals) {
	for _, name := range a.spool().Names() {
		entry, _ := a.spool().Get(name)
		for _, row := range entry.Rows {
			if row.Session != s.Session || s.Session == "" {
				continue
			}
			if row.Stamp = entry.Checkout.Head; row.Kind == index.Snapshot {
				s.Stored = row
			} else {
				s.Rows = append(s.Rows, row)
			}
		}
	}
}

// sessionID completes the beginning of a session's id. An unknown id stays as it is.
func (a *App) sessionID(ctx context.Context, name string) (string, error) {
	if a.HasSession(ctx, name) {
		return name, nil
	}
	ids, err := query.Sessions(ctx, a.ix, name, 2)
	switch {
	case len(ids) == 0:
		return name, err
	case len(ids) > 1:
		return "", hinted(fmt.Errorf("more than one session begins with %q", name), "give more of the id; `backtrail session list --json` has them whole")
	}
	return ids[0], nil
}
