package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/gitsync"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// repair rebuilds the index, or else starts a new store with what can be read of the old one.
// It returns the workspace of the store that is then in place.
func (c *checkup) repair(ctx context.Context, w *workspace.Workspace) (*workspace.Workspace, error) {
	if w.Index != nil && w.Index.Rebuild(ctx) == nil && w.Index.Check(ctx) == nil {
		c.Add(agent.OK, "repair", "rebuilt the index from the rows", "")
		return w, w.Drain(ctx)
	}
	// Closing a damaged store may fail, and it is being set aside in any case.
	_ = w.Close()
	file := w.File()
	aside := file + ".damaged-" + time.Now().Format("20060102-150405.000")
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := os.Rename(file+suffix, aside+suffix); err != nil && !errors.Is(err, os.ErrNotExist) {
			return &workspace.Workspace{Config: w.Config}, fmt.Errorf("set the damaged store aside: %w", err)
		}
	}
	// A link to the store must lead somewhere.
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		return &workspace.Workspace{Config: w.Config}, err
	}
	// The spool waits until the old rows have their ids back.
	w = workspace.OpenStore(ctx, w.Config)
	if w.Broken != nil {
		return w, w.Broken
	}
	saved, lost, err := w.Index.Salvage(ctx, aside, append(ancestry.Tables(), gitsync.Tables()...)...)
	if err != nil || len(lost) > 0 {
		c.Add(agent.Warning, "repair", "could not read "+cmp.Or(strings.Join(lost, ", "), "the old store")+
			"; saved rows may show only with --all-branches, and an import may bring back what was forgotten",
			"run `backtrail forget`, `backtrail disable` and `backtrail sync --remote NAME --share LEVEL` again where you had")
	}
	loss := "how many were lost cannot be told"
	if held, isKnown := index.CountRows(ctx, aside); isKnown {
		loss = plain.Count(max(held-saved, 0), "row") + " lost"
	}
	c.Add(agent.Warning, "repair", fmt.Sprintf("set the damaged store aside as %s, and started a new one with the %s that could be read; %s", aside, plain.Count(saved, "row"), loss),
		"run `backtrail import` to bring back the sessions that the client still has")
	// A page whose rows were lost must not pass for unchanged.
	return w, errors.Join(w.Transact(ctx, workspace.DropPageBookmarks), w.Drain(ctx), w.Index.Check(ctx))
}

// rescan has git's history read afresh: for this project now, and for the others when they are next used.
func (c *checkup) rescan(ctx context.Context, w *workspace.Workspace) {
	p, err := w.Project(ctx)
	if err == nil {
		err = w.Transact(ctx, ancestry.Rescan)
	}
	if err == nil {
		_, err = workspace.Visible(ctx, p)
	}
	if err != nil {
		c.Add(agent.Warning, "visibility", "git's history could not be read afresh: "+err.Error(), "run `git status` here, and mend what it says")
	}
}
