package guide

import (
	"context"
	"errors"
	"path/filepath"
	"sync"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
	"github.com/backtrail-dev/backtrail/snapshot"
)

// A GuideRequest asks for a session's guide.
type GuideRequest struct {
	// Session is empty for the latest session in this worktree.
	Session string
	// Client is who asks, if an agent does.
	Client string
	// Budget is in UTF-16 units. MaxBytes is a further limit, if it is set.
	Budget, MaxBytes int
	// IfSnapshot wants nothing for a session without a snapshot, and IfNew nothing for one with rows.
	IfSnapshot, IfNew bool
}

func (r GuideRequest) render(s *snapshot.Snapshot) string {
	guide := s.Guide(r.Budget)
	// A unit is up to three bytes.
	for budget := plain.Units(guide); r.MaxBytes > 0 && len(guide) > r.MaxBytes && budget > snapshot.MinBudget; {
		budget = budget * r.MaxBytes / len(guide)
		guide = s.Guide(budget)
	}
	return guide
}

// Guide renders a session's guide from the present, or a briefing if it has no rows.
// After an error it still returns a guide of what is known.
func Guide(ctx context.Context, w *workspace.Workspace, request GuideRequest) (string, error) {
	if request.IfSnapshot && !hasSnapshot(ctx, w, request.Session) {
		return "", w.Broken
	}
	signals, err := Signals(ctx, w, request.Session)
	if errors.Is(err, workspace.ErrDisabled) || request.IfNew && len(signals.Rows) > 0 {
		return "", nil
	}
	return request.render(snapshot.New(signals)), err
}

func hasSnapshot(ctx context.Context, w *workspace.Workspace, session string) bool {
	if w.Index != nil && session != "" {
		stored, _ := query.Newest(ctx, w.Index, query.Filter{Session: session, Kinds: []index.Kind{index.Snapshot}}, 1)
		if len(stored) > 0 {
			return true
		}
	}
	spooled := snapshot.Signals{Session: session}
	addSpooled(w, &spooled)
	return !spooled.Stored.Time.IsZero()
}

// Signals gathers from git, the spool and the store, as far as each can be read.
func Signals(ctx context.Context, w *workspace.Workspace, session string) (snapshot.Signals, error) {
	bounded, cancel := timeouts.ForGit(ctx)
	defer cancel()
	c := w.Locate(bounded)
	s := snapshot.Signals{
		Session: session,
		Tree:    snapshot.Tree{Root: c.Root, Branch: c.Branch, Head: c.Head, Operation: c.Operation, Live: c.Branch+c.Head != ""},
		Changed: func(row index.Row) bool { return capture.ChangedSince(c.Root, row) },
	}
	if workspace.Exists(c.Root) {
		s.IsUndone = func(edits []index.Row) bool { return capture.IsUndone(c.Root, edits) }
	}
	if folder := c.Relative(w.Absolute(".")); folder != "." && filepath.IsLocal(folder) {
		s.Folder = folder
	}
	addSpooled(w, &s)
	p, err := w.Recording(ctx, c)
	if errors.Is(err, workspace.ErrDisabled) {
		return s, err
	}
	// git status is slow in a large tree, so it runs while the store is read.
	var dirty []string
	var statusErr error
	var status sync.WaitGroup
	status.Go(func() { dirty, statusErr = c.Dirty(bounded) })
	// Until the project is known, nothing but the session's own rows is safe to show.
	scope := query.Filter{Project: "?"}
	if err == nil {
		scope, err = workspace.Visible(ctx, p)
	}
	if w.Index != nil {
		var gatherErr error
		s, gatherErr = snapshot.Gather(ctx, w.Index, s, scope)
		err = errors.Join(err, gatherErr)
	}
	if w.Index != nil && err == nil {
		s.Fates = map[string]string{}
		for id, fate := range blame.New(w, p).StartFates(ctx, rowsOf(s.Related), true).Wait() {
			s.Fates[id] = fate.String()
		}
		s.Overlaps, err = overlaps(ctx, w, s, scope)
	}
	status.Wait()
	s.Tree.Dirty, s.Tree.Clean = dirty, statusErr == nil && len(dirty) == 0
	return s, errors.Join(err, statusErr)
}

func addSpooled(w *workspace.Workspace, s *snapshot.Signals) {
	for _, name := range w.Spool().Names() {
		entry, _ := w.Spool().Get(name)
		for _, row := range entry.Rows {
			if row.Session != s.Session || s.Session == "" {
				continue
			}
			row.Stamp = entry.Checkout.Head
			if row.Kind == index.Snapshot {
				s.Stored = row
			} else {
				s.Rows = append(s.Rows, row)
			}
		}
	}
}

func rowsOf(hits []query.Hit) []index.Row {
	rows := make([]index.Row, len(hits))
	for i, hit := range hits {
		rows[i] = hit.Row
	}
	return rows
}
