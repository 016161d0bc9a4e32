// Package app composes the libraries into backtrail's operations. The command
// line and the MCP server both call it, and hold no logic of their own.
package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/claude"
	"github.com/backtrail-dev/backtrail/internal/spool"
	"github.com/backtrail-dev/backtrail/query"
)

// A Config says where backtrail works.
type Config struct {
	// Store is the store's path; if empty, see StorePath.
	Store string
	// Dir is the working folder; if empty, the process's.
	Dir string
}

// StorePath returns Store, else $BACKTRAIL_DB, else a file in the user's data folder.
func (c Config) StorePath() (string, error) {
	if path := cmp.Or(c.Store, os.Getenv("BACKTRAIL_DB")); path != "" {
		return filepath.Abs(path)
	}
	data := os.Getenv("XDG_DATA_HOME")
	if !filepath.IsAbs(data) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", hinted(errors.New("there is no home folder to keep the store in"), "set HOME or BACKTRAIL_DB, or pass --db")
		}
		if data = filepath.Join(home, ".local", "share"); runtime.GOOS == "darwin" {
			data = filepath.Join(home, "Library", "Application Support")
		}
	}
	return filepath.Join(data, "backtrail", "history.db"), nil
}

// An App is the store, opened for one command in one folder.
type App struct {
	Config
	ix *index.Index
	// broken is why ix is nil. Only hooks carry on without a store.
	broken error
	// gitDeadline bounds the wait for git. The store has a wait of its own.
	gitDeadline time.Time
	// wait is how long a write waits for the lock.
	wait time.Duration
	// isPatient is set while another goroutine writes, whose wait must not be cut short.
	isPatient bool
	here      *ancestry.Project
}

const (
	// hookPatience leaves room within a hook's two seconds to spool the event.
	hookPatience = 1500 * time.Millisecond
	// These are for a person at a terminal.
	gitPatience   = 2 * time.Minute
	storePatience = 10 * time.Second
	// cachePatience is for a write that only saves time later.
	cachePatience = 250 * time.Millisecond
)

// Open opens the store and brings in whatever hooks have spooled.
func Open(ctx context.Context, config Config) (*App, error) {
	a := open(ctx, config, 0)
	return a, a.broken
}

// open is as patient as a person if patience is zero.
func open(ctx context.Context, config Config, patience time.Duration) *App {
	a := &App{Config: config, gitDeadline: time.Now().Add(cmp.Or(patience, gitPatience))}
	if a.Store, a.broken = config.StorePath(); a.broken != nil {
		return a
	}
	if a.wait = cmp.Or(patience, storePatience); patience > 0 && a.isCompacting() {
		a.wait = briefWait
	}
	if a.ix, a.broken = index.Open(ctx, a.Store, index.Options{Wait: a.wait}); a.broken == nil {
		a.drain(ctx, patience)
	}
	return a
}

// Close releases the store. A process that is about to exit can call Leave instead.
func (a *App) Close() error {
	if a.ix == nil {
		return nil
	}
	return a.ix.Close()
}

// Leave prepares for an exit without Close, which would sync the disk four times.
func (a *App) Leave(ctx context.Context) {
	if a.ix != nil {
		// The next process trims the WAL if this one cannot.
		_ = a.ix.TrimWAL(ctx)
	}
}

func (a *App) spool() spool.Spool { return spool.Beside(a.Store) }

// hurry shortens the wait for the lock to cachePatience, until the function that it returns is called.
func (a *App) hurry() (restore func()) {
	if !a.isPatient {
		a.ix.SetWait(min(cachePatience, a.wait))
	}
	return func() { a.ix.SetWait(a.wait) }
}

// stopWaiting is for a store that has been waited for once in vain.
func (a *App) stopWaiting() {
	if a.wait = briefWait; a.ix != nil {
		a.ix.SetWait(a.wait)
	}
}

// forGit bounds a call into ancestry. Queries get no deadline, because the driver pays a goroutine per row for one.
func (a *App) forGit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithDeadline(ctx, a.gitDeadline)
}

// Locate returns the checkout of the working folder.
func (c Config) Locate(ctx context.Context) ancestry.Checkout {
	return locate(ctx, cmp.Or(c.Dir, "."), claude.LaunchDir())
}

// locate keeps a session outside git in the folder where it was launched, wherever it has moved below it.
func locate(ctx context.Context, dir, launchDir string) ancestry.Checkout {
	c := ancestry.Locate(ctx, dir)
	if c.GitDir == "" && launchDir != "" {
		if launch := ancestry.Locate(ctx, launchDir); launch.GitDir == "" && filepath.IsLocal(launch.Relative(c.Root)) {
			return launch
		}
	}
	return c
}

func (a *App) projectOf(ctx context.Context, c ancestry.Checkout) (*ancestry.Project, error) {
	if a.broken != nil {
		return nil, a.broken
	}
	ctx, cancel := a.forGit(ctx)
	defer cancel()
	defer a.hurry()()
	p, err := ancestry.Open(ctx, a.ix.DB(), c)
	return p, index.Classify(err)
}

// Project returns the project of the working folder.
func (a *App) Project(ctx context.Context) (p *ancestry.Project, err error) {
	if a.here == nil {
		a.here, err = a.projectOf(ctx, a.Locate(ctx))
	}
	return a.here, err
}

// visible selects what a checkout sees. With an error the filter is still of use:
// it shows everything if git failed, and what is known so far if time ran out.
func (a *App) visible(ctx context.Context, p *ancestry.Project) (query.Filter, error) {
	ctx, cancel := a.forGit(ctx)
	defer cancel()
	defer a.hurry()()
	view, err := p.View(ctx)
	return query.Filter{Project: p.ID, Visibility: query.Visibility(view)}, err
}

// stamp returns the stamp for the worktree as it stands, and ends the session's turn if there is one.
func (a *App) stamp(ctx context.Context, p *ancestry.Project, session string) (string, error) {
	ctx, cancel := a.forGit(ctx)
	defer cancel()
	stamp, err := p.Settle(ctx, session, index.Restamp)
	return stamp, index.Classify(err)
}

// A hintedError carries what to do about it.
type hintedError struct {
	error
	hint string
}

func (e hintedError) Unwrap() error { return e.error }

func hinted(err error, hint string) error { return hintedError{err, hint} }

// Hint says what to do about an error, or "" if the error says so itself.
func Hint(err error) string {
	var h hintedError
	switch err = index.Classify(err); {
	case errors.As(err, &h):
		return h.hint
	case errors.Is(err, index.ErrCorrupt):
		return "run `backtrail doctor --fix`"
	case errors.Is(err, index.ErrNewer):
		return "install the newer backtrail; until then hooks keep their events in the spool"
	case errors.Is(err, index.ErrBusy):
		return "try again in a moment"
	case errors.Is(err, query.ErrNotFound):
		return "find ids with `backtrail search WORDS`"
	}
	return ""
}
