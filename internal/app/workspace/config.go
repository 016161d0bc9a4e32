package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/text/hint"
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
			return "", hint.With(errors.New("there is no home folder to keep the store in"), "set HOME or BACKTRAIL_DB, or pass --db")
		}
		data = filepath.Join(home, ".local", "share")
		if runtime.GOOS == "darwin" {
			data = filepath.Join(home, "Library", "Application Support")
		}
	}
	return filepath.Join(data, "backtrail", "history.db"), nil
}

// Locate returns the checkout of the working folder.
func (c Config) Locate(ctx context.Context) ancestry.Checkout {
	return LocateFrom(ctx, cmp.Or(c.Dir, "."), clients.LaunchDir())
}

// LocateFrom keeps a session outside git in the folder where it was launched, wherever it has moved below it.
func LocateFrom(ctx context.Context, dir, launchDir string) ancestry.Checkout {
	c := ancestry.Locate(ctx, dir)
	if c.GitDir == "" && launchDir != "" {
		if launch := ancestry.Locate(ctx, launchDir); launch.GitDir == "" && filepath.IsLocal(launch.Relative(c.Root)) {
			return launch
		}
	}
	return c
}

// Absolute returns a path as seen from the working folder.
func (c Config) Absolute(path string) string {
	if !filepath.IsAbs(path) {
		path, _ = filepath.Abs(filepath.Join(cmp.Or(c.Dir, "."), path))
	}
	return filepath.Clean(path)
}

// Site returns where a client's wiring is installed or checked.
func (c Config) Site(ctx context.Context) agent.Site {
	checkout := c.Locate(ctx)
	repo := git.Repo{Root: checkout.Root, GitDir: checkout.GitDir}
	return agent.Site{Root: repo.Root, Main: repo.MainWorktree(), Binary: filepath.Base(os.Args[0])}
}

// Exists reports whether a file or folder is there.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
