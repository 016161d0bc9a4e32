// Package guide gathers what the snapshot package needs to write a Session Guide: the store's rows, the spool's, and git's state.
// It also stores snapshots, finds a session to hand over, and recognises an error that was fixed before.
package guide

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/recording"
	"github.com/backtrail-dev/backtrail/internal/spool"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
	"github.com/backtrail-dev/backtrail/snapshot"
)

// A Request asks for a session's guide.
type Request struct {
	Session string
	// Budget is in UTF-16 units. MaxBytes is a further limit, if it is set.
	Budget, MaxBytes int
	// IfSnapshot wants nothing for a session without a snapshot.
	IfSnapshot bool
}

func (r Request) render(signals snapshot.Signals) string {
	s := snapshot.New(signals)
	guide := s.Guide(r.Budget)
	// A unit is up to three bytes, so the budget shrinks until the bytes fit.
	budget := plain.Units(guide)
	for r.MaxBytes > 0 && len(guide) > r.MaxBytes && budget > snapshot.MinBudget {
		budget = budget * r.MaxBytes / len(guide)
		guide = s.Guide(budget)
	}
	return guide
}

// Render returns a session's guide as of now, or a briefing if it has no rows.
// After an error it still returns a guide of what is known.
func Render(ctx context.Context, w *workspace.Workspace, request Request) (string, error) {
	if request.IfSnapshot && !hasSnapshot(ctx, w, request.Session) {
		return "", nil
	}
	signals, err := gather(ctx, w, request.Session)
	if errors.Is(err, recording.ErrOff) {
		return "", nil
	}
	return request.render(signals), err
}

// FromSpool is [Render] for a store that cannot be opened. The config must be resolved.
func FromSpool(ctx context.Context, config workspace.Config, request Request) string {
	signals, isRecorded := gatherWithoutStore(ctx, config, request.Session)
	if !isRecorded || request.IfSnapshot && signals.Stored.Time.IsZero() {
		return ""
	}
	return request.render(signals)
}

func hasSnapshot(ctx context.Context, w *workspace.Workspace, session string) bool {
	if session == "" {
		return false
	}
	// If the store fails, the spool may still have one.
	stored, _ := query.Newest(ctx, w.Index, query.Filter{Session: session, Kinds: []index.Kind{index.Snapshot}}, 1)
	if len(stored) > 0 {
		return true
	}
	_, spooled := spooledRows(w.Store, session)
	return !spooled.Time.IsZero()
}

// gather reads git, the spool and the store, as far as each can be read.
func gather(ctx context.Context, w *workspace.Workspace, session string) (snapshot.Signals, error) {
	checkout := w.Locate(ctx)
	s := localSignals(w.Config, checkout, session)
	p, projectErr := w.RecordedProjectOf(ctx, checkout)
	if errors.Is(projectErr, recording.ErrOff) {
		return s, projectErr
	}
	// git status is slow in a large tree, so it runs while the store is read.
	tree := s.Tree
	var statusErr error
	var status sync.WaitGroup
	status.Go(func() { statusErr = addStatus(ctx, checkout, &tree) })
	var storeErr error
	if projectErr == nil {
		s, storeErr = addHistory(ctx, w, p, s)
	} else {
		// Without the project, nothing but the session's own rows is safe to show.
		s, storeErr = snapshot.GatherOwn(ctx, w.Index, s)
	}
	status.Wait()
	s.Tree = tree
	return s, errors.Join(projectErr, storeErr, statusErr)
}

func gatherWithoutStore(ctx context.Context, config workspace.Config, session string) (s snapshot.Signals, isRecorded bool) {
	checkout := config.Locate(ctx)
	if recording.RulesOf(config.Store).IsOffIn(checkout) {
		return s, false
	}
	s = localSignals(config, checkout, session)
	// The store's failure is the one that is logged.
	_ = addStatus(ctx, checkout, &s.Tree)
	return s, true
}

// localSignals returns those that need neither the store nor a git process.
func localSignals(config workspace.Config, c ancestry.Checkout, session string) snapshot.Signals {
	s := snapshot.Signals{
		Session: session,
		Tree:    snapshot.Tree{Root: c.Root, Branch: c.Branch, Head: c.Head, Operation: c.Operation, Live: c.Branch != "" || c.Head != ""},
		Changed: func(row index.Row) bool { return capture.ChangedSince(c.Root, row) },
	}
	if paths.Exists(c.Root) {
		s.IsUndone = func(edits []index.Row) bool { return capture.IsUndone(c.Root, edits) }
		s.IsGone = func(path string) bool {
			_, err := os.Lstat(paths.Join(c.Root, path))
			return filepath.IsLocal(path) && errors.Is(err, fs.ErrNotExist)
		}
	}
	if folder := c.Relative(config.Absolute(".")); folder != "." && filepath.IsLocal(folder) {
		s.Folder = folder
	}
	s.Rows, s.Stored = spooledRows(config.Store, session)
	return s
}

func addStatus(ctx context.Context, c ancestry.Checkout, tree *snapshot.Tree) (err error) {
	ctx, cancel := timeouts.ForGit(ctx)
	defer cancel()
	tree.Dirty, err = c.Dirty(ctx)
	tree.Clean = err == nil && len(tree.Dirty) == 0
	return err
}

// addHistory adds the session's rows, and what the checkout sees of other sessions.
func addHistory(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, s snapshot.Signals) (snapshot.Signals, error) {
	scope, viewErr := workspace.Visible(ctx, p)
	s, err := snapshot.Gather(ctx, w.Index, s, scope)
	if viewErr != nil || err != nil {
		return s, errors.Join(viewErr, err)
	}
	if err := identifyRecent(ctx, w, p, s); err != nil {
		return s, err
	}
	s.Fates = fatesOf(ctx, w, p, s)
	s.Overlaps, err = overlaps(ctx, w, s, scope)
	return s, err
}

// spooledRows returns a session's rows that are waiting in the spool, and its last snapshot there.
func spooledRows(store, session string) (rows []index.Row, lastSnapshot index.Row) {
	if session == "" {
		return nil, lastSnapshot
	}
	s := spool.Beside(store)
	for _, name := range s.Names() {
		entry, _ := s.Get(name)
		for _, row := range entry.Rows {
			row.Stamp = entry.Checkout.Head
			switch {
			case row.Session != session:
			case row.Kind == index.Snapshot:
				lastSnapshot = row
			default:
				rows = append(rows, row)
			}
		}
	}
	return rows, lastSnapshot
}
