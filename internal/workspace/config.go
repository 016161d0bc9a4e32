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
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

// A Config says where backtrail works.
type Config struct {
	// Store is the store's path. It may be empty until the config is resolved.
	Store string
	// Dir is the working folder; if empty, the process's.
	Dir string
	// LaunchDir is the folder in which the client was started, if this process is the child of one that says so.
	LaunchDir string
}

// Resolve makes Store an absolute path. If it is empty, it becomes $BACKTRAIL_DB, or else a file in the user's data folder.
func (c Config) Resolve() (Config, error) {
	store := cmp.Or(c.Store, os.Getenv("BACKTRAIL_DB"))
	if store == "" {
		folder, err := DataFolder()
		if err != nil {
			return c, err
		}
		store = paths.Join(folder, storeName)
	}
	store, err := paths.Abs(store)
	c.Store = store
	return c, err
}

const storeName = "history.db"

// DataFolder returns backtrail's folder among the user's data.
func DataFolder() (string, error) {
	if data := os.Getenv("XDG_DATA_HOME"); paths.IsAbs(data) {
		return paths.Join(data, "backtrail"), nil
	}
	home, err := paths.Home()
	if err != nil {
		return "", hint.With(errors.New("there is no home folder to keep the store in"), "set HOME or BACKTRAIL_DB, or pass --db")
	}
	return dataFolderIn(home, runtime.GOOS), nil
}

func dataFolderIn(home, system string) string {
	// A store may have been copied here from Linux, or made here by a shell that sets XDG_DATA_HOME, which a desktop app lacks.
	unix := paths.Join(home, ".local", "share", "backtrail")
	usual := unix
	switch system {
	case "darwin":
		usual = paths.Join(home, "Library", "Application Support", "backtrail")
	case "windows":
		usual = paths.Join(cmp.Or(os.Getenv("LOCALAPPDATA"), paths.Join(home, "AppData", "Local")), "backtrail")
	}
	if usual != unix && !paths.Exists(paths.Join(usual, storeName)) && paths.Exists(paths.Join(unix, storeName)) {
		return unix
	}
	return usual
}

// Locate returns the checkout of the working folder.
// A session stays in the checkout where it was launched when it steps into a submodule or, outside git, into any folder below.
func (c Config) Locate(ctx context.Context) ancestry.Checkout {
	here := ancestry.Locate(ctx, cmp.Or(c.Dir, "."))
	isInGit := here.GitDir != ""
	isSubmodule := strings.Contains(here.GitDir, "/modules/")
	if c.LaunchDir == "" || isInGit && !isSubmodule {
		return here
	}
	launch := ancestry.Locate(ctx, c.LaunchDir)
	if filepath.IsLocal(launch.Relative(here.Root)) && isInGit == (launch.GitDir != "") {
		return launch
	}
	return here
}

// Absolute returns a path as seen from the working folder.
func (c Config) Absolute(path string) string {
	if path = paths.Native(path); !paths.IsAbs(path) {
		path, _ = paths.Abs(paths.Join(cmp.Or(c.Dir, "."), path))
	}
	return paths.Clean(path)
}

// FileFilter turns a path that a person typed into a value for [query.Filter.File].
// A name that is no file here stays as typed, and so matches any part of a path.
func (c Config) FileFilter(checkout ancestry.Checkout, path string) string {
	full := c.Absolute(path)
	if _, err := os.Lstat(full); err == nil || !filepath.IsLocal(path) {
		path = checkout.Relative(full)
		if filepath.IsLocal(path) {
			return "./" + path
		}
	}
	return paths.Clean(path)
}
