package doctor

import (
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/disk"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// minFreeBytes is about what a hook needs to write its row or to spool it.
const minFreeBytes = 1 << 20

func (c *checkup) checkDisk() {
	store := c.config.Store
	if target, err := paths.EvalSymlinks(store); err == nil {
		store = target
	}
	c.judgeDisk(paths.Dir(store), disk.Of(paths.Dir(store)))
}

func (c *checkup) judgeDisk(folder string, d disk.Disk) {
	if d.Free >= 0 && d.Free < minFreeBytes {
		c.Add(agent.Problem, "disk", "the disk is full: "+folder+" has "+plain.Size(d.Free)+" free", workspace.Hint(index.ErrFull))
	}
	if d.Network != "" {
		c.Add(agent.OK, "disk", "a network file system ("+d.Network+"), so the store does without a WAL; a local disk is faster", "")
	}
}
