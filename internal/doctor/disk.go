package doctor

import (
	"path/filepath"
	"syscall"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// minFreeBytes is about what a hook needs to write its row or to spool it.
const minFreeBytes = 1 << 20

func (c *checkup) checkDisk() {
	store := c.config.Store
	if target, err := filepath.EvalSymlinks(store); err == nil {
		store = target
	}
	var disk syscall.Statfs_t
	if syscall.Statfs(filepath.Dir(store), &disk) == nil {
		c.judgeDisk(filepath.Dir(store), disk)
	}
}

func (c *checkup) judgeDisk(folder string, disk syscall.Statfs_t) {
	if free := int64(disk.Bavail) * int64(disk.Bsize); disk.Blocks > 0 && free < minFreeBytes { //nolint:unconvert // the type differs between systems
		c.Add(agent.Problem, "disk", "the disk is full: "+folder+" has "+plain.Size(free)+" free", workspace.Hint(index.ErrFull))
	}
	if name := networkFileSystem(disk); name != "" {
		c.Add(agent.Warning, "disk", folder+" is on a network file system ("+name+"), where SQLite's locks may fail and damage the store",
			"set BACKTRAIL_DB to a file on a local disk")
	}
}
