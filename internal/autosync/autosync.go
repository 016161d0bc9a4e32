// Package autosync starts a sync in the background. Hooks call it, so the check is one stat of a file.
package autosync

import (
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/system"
)

// interval is the least time between two syncs that start by themselves.
const interval = time.Hour

// Limit is how long such a sync may take.
const Limit = 15 * time.Minute

// A Timer is a file that exists while a project syncs by itself. Its time is that of the last start.
type Timer string

// TimerOf returns a project's timer in the folder of the store's sync.
func TimerOf(store, project string) Timer {
	return Timer(paths.Join(store+".sync", "auto-"+index.Key(project)))
}

// Set turns syncing at a session's start on or off.
func (s Timer) Set(isOn bool) error {
	_, err := os.Stat(string(s))
	switch {
	case err == nil && !isOn:
		return os.Remove(string(s))
	case err == nil || !isOn:
		return nil
	}
	if err := os.WriteFile(string(s), nil, 0o600); err != nil {
		return err
	}
	// An old time makes the first session that starts due.
	return os.Chtimes(string(s), time.Time{}, time.Unix(1, 0))
}

// IsDue reports whether a sync should start.
func (s Timer) IsDue() bool {
	info, err := os.Stat(string(s))
	return err == nil && time.Since(info.ModTime()).Abs() >= interval
}

// Launch starts a sync of the project in dir, and does not wait for it.
func (s Timer) Launch(store, dir string) error {
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find this program: %w", err)
	}
	if err := os.Chtimes(string(s), time.Time{}, time.Now()); err != nil {
		return fmt.Errorf("note the time of the sync: %w", err)
	}
	cmd := exec.Command(self, "--db", store, "sync", "--background")
	// With no terminal and no helper that opens a window, nothing can ask for a password.
	cmd.Dir = dir
	system.Detach(cmd)
	cmd.Env = append(os.Environ(), "GIT_ASKPASS=", "SSH_ASKPASS=", "SSH_ASKPASS_REQUIRE=never")
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start the sync: %w", err)
	}
	return cmd.Process.Release()
}
