package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/hint"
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

// LocateFrom keeps a session in the folder where it was launched when it steps into a submodule or, outside git, anywhere below.
func LocateFrom(ctx context.Context, dir, launchDir string) ancestry.Checkout {
	c := ancestry.Locate(ctx, dir)
	if launchDir == "" || c.GitDir != "" && !strings.Contains(c.GitDir, "/modules/") {
		return c
	}
	launch := ancestry.Locate(ctx, launchDir)
	if filepath.IsLocal(launch.Relative(c.Root)) && (c.GitDir == "") == (launch.GitDir == "") {
		return launch
	}
	return c
}

// CheckoutOfFile returns the checkout that holds the file of an edit or a read. For any other event, and a file outside git, it is the session's.
func CheckoutOfFile(e capture.Event, session ancestry.Checkout, locate func(dir string) ancestry.Checkout) ancestry.Checkout {
	if e.Kind != index.Edit && e.Kind != index.Read || !filepath.IsAbs(e.Path) {
		return session
	}
	if c := locate(filepath.Dir(e.Path)); c.GitDir != "" && c.Root != session.Root && Exists(session.Root) {
		return c
	}
	return session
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

// IsSameClone reports whether a folder exists, and is in any worktree of the clone that holds another.
func IsSameClone(folder, other string) bool {
	repo := git.Find(folder)
	return Exists(folder) && repo.GitDir != "" && repo.CommonDir() == git.Find(other).CommonDir()
}
