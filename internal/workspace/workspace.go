// Package workspace opens what every command needs: the store, the project of the working folder, and what its checkout sees.
package workspace

import (
	"context"
	"errors"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/query"
)

// A Workspace is an open store, seen from one folder. It keeps no deadline and no
// state of the checkout, so it can live as long as its process.
type Workspace struct {
	// Config is resolved, so Store is an absolute path.
	Config
	Index *index.Index
	// Branch, if set, is read in place of what is checked out.
	Branch string
	// folderless is a project that is read although it has no folder on this machine.
	folderless string
}

// Interactive returns a context with timeouts that suit someone at a terminal.
func Interactive(ctx context.Context) context.Context {
	return timeouts.With(ctx, timeouts.Limits{Git: 2 * time.Minute, Lock: 10 * time.Second})
}

// Open opens the store, and creates or migrates it as needed.
func Open(ctx context.Context, config Config) (*Workspace, error) {
	config, err := config.Resolve()
	if err != nil {
		return nil, err
	}
	ix, err := index.Open(ctx, config.Store, index.Options{Wait: timeouts.Of(ctx).Lock})
	if err != nil {
		return nil, err
	}
	return &Workspace{Config: config, Index: ix}, nil
}

// In returns the same store as seen from another folder.
func (w *Workspace) In(dir string) *Workspace {
	moved := &Workspace{Config: w.Config, Index: w.Index}
	moved.Dir = dir
	return moved
}

// OnBranch returns the same store as seen from a branch of the clone in a folder, without checking that branch out.
func (w *Workspace) OnBranch(dir, branch string) *Workspace {
	moved := w.In(dir)
	moved.Branch = branch
	return moved
}

// InProject returns the same store as seen from a project that has no folder on this machine.
func (w *Workspace) InProject(id string) *Workspace {
	moved := w.In(w.Dir)
	moved.folderless = id
	return moved
}

// Close releases the store. A process that is about to exit can call Leave instead.
func (w *Workspace) Close() error { return w.Index.Close() }

// Leave prepares for an exit without Close, which would sync the disk four times.
func (w *Workspace) Leave(ctx context.Context) {
	// The next process trims the WAL if this one cannot.
	_ = w.Index.TrimWAL(ctx)
}

// Hint says what to do about an error, or "" if the error says so itself.
func Hint(err error) string {
	err = index.Classify(err)
	switch advice := hint.Of(err); {
	case advice != "":
		return advice
	case errors.Is(err, index.ErrCorrupt):
		return "run `backtrail doctor --fix`"
	case errors.Is(err, index.ErrFull):
		return "free some space on the disk that holds the store"
	case errors.Is(err, index.ErrNewer):
		return "install the newer backtrail; until then hooks keep their events in the spool"
	case errors.Is(err, index.ErrBusy):
		return "try again in a moment"
	case errors.Is(err, query.ErrNotFound):
		return "find ids with `backtrail search WORDS`"
	}
	return ""
}
