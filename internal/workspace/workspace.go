// Package workspace is what every use of backtrail stands on: the store, the
// project of the working folder, what its checkout sees, and the spool.
package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/query"
)

// A Workspace is the store, opened in one folder. It keeps no deadline and no
// state of the checkout, so it can live as long as its process.
type Workspace struct {
	Config
	// Index is nil if the store could not be opened, and Broken says why. Only hooks carry on then.
	Index  *index.Index
	Broken error
	// Branch, if set, is read in place of what is checked out; see At.
	Branch string
	// folderless is a project that is read although it has no folder on this machine.
	folderless string
}

const (
	// HookTime leaves room within a hook's two seconds to spool the event.
	HookTime = 1500 * time.Millisecond
	// cacheWait is for a write that only saves time later.
	cacheWait = 250 * time.Millisecond
)

// ForPerson returns a context with the patience of someone at a terminal.
func ForPerson(ctx context.Context) context.Context {
	return timeouts.With(ctx, timeouts.Limits{Git: 2 * time.Minute, Lock: 10 * time.Second})
}

// Open opens the store, brings in whatever hooks have spooled, and finishes a forget that was killed.
// After an error the workspace is still there to say where the store is.
func Open(ctx context.Context, config Config) (*Workspace, error) {
	w := OpenStore(ctx, config)
	if w.Broken == nil {
		// What cannot come in now stays in the spool, where doctor reports it.
		_ = w.Drain(ctx)
		if err := w.finishErasure(ctx); err != nil {
			w.Log("forget", err)
		}
	}
	return w, w.Broken
}

// OpenForHook does the same in a hurry. Its context ends all waits in time for the hook to spool its event.
func OpenForHook(ctx context.Context, config Config) (context.Context, *Workspace) {
	start := time.Now()
	ctx = timeouts.With(ctx, timeouts.Limits{Lock: HookTime, Until: start.Add(HookTime)})
	if store, _ := config.StorePath(); isCompacting(store) {
		ctx = timeouts.ShortLock(ctx, timeouts.Brief)
	}
	w := OpenStore(ctx, config)
	if w.Broken != nil {
		return ctx, w
	}
	draining := timeouts.Of(ctx)
	draining.Until = start.Add(HookTime / 3)
	if errors.Is(w.Drain(timeouts.With(ctx, draining)), index.ErrBusy) {
		// An earlier hook has waited for this lock already.
		ctx = timeouts.ShortLock(ctx, timeouts.Brief)
	}
	return ctx, w
}

// OpenStore opens the store and leaves the spool alone.
func OpenStore(ctx context.Context, config Config) *Workspace {
	w := &Workspace{Config: config}
	w.Store, w.Broken = config.StorePath()
	if w.Broken == nil {
		w.Index, w.Broken = index.Open(ctx, w.Store, index.Options{Wait: timeouts.Of(ctx).Lock})
	}
	return w
}

// In returns the same store as seen from another folder.
func (w *Workspace) In(dir string) *Workspace {
	moved := *w
	moved.Dir, moved.Branch, moved.folderless = dir, "", ""
	return &moved
}

// Close releases the store. A process that is about to exit can call Leave instead.
func (w *Workspace) Close() error {
	if w.Index == nil {
		return nil
	}
	return w.Index.Close()
}

// Leave prepares for an exit without Close, which would sync the disk four times.
func (w *Workspace) Leave(ctx context.Context) {
	if w.Index != nil {
		// The next process trims the WAL if this one cannot.
		_ = w.Index.TrimWAL(ctx)
	}
}

// File returns the store's own file, which is elsewhere if Store is a symbolic link.
func (w *Workspace) File() string {
	if target, err := filepath.EvalSymlinks(w.Store); err == nil {
		return target
	}
	return w.Store
}

// Size returns the bytes that the store and its WAL take.
func (w *Workspace) Size() (size int64) {
	for _, path := range []string{w.File(), w.File() + "-wal"} {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	return size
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

// Column returns the values of a query with one text column.
func (w *Workspace) Column(ctx context.Context, statement string, args ...any) (values []string, err error) {
	var list []byte
	err = w.Index.DB().QueryRowContext(ctx, "WITH found (value) AS ("+statement+") SELECT json_group_array(value) FROM found", args...).Scan(&list)
	if err != nil {
		return nil, index.Classify(err)
	}
	err = json.Unmarshal(list, &values)
	return values, err
}
