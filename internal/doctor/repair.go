package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/gitsync"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/recorder"
	"github.com/backtrail-dev/backtrail/internal/state"
	"github.com/backtrail-dev/backtrail/internal/system"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// repair rebuilds the index, or else starts a new store with what can be read of the old one.
// w is nil if the store could not be opened. It returns the store that is then in place, or nil.
func (c *checkup) repair(ctx context.Context, w *workspace.Workspace) (*workspace.Workspace, error) {
	if w != nil {
		if w.Index.Rebuild(ctx) == nil && w.Index.Check(ctx) == nil {
			c.Add(agent.OK, "repair", "rebuilt the index from the rows", "")
			return w, recorder.Drain(ctx, w)
		}
		// Closing a damaged store may fail, and it is being set aside in any case.
		_ = w.Close()
	}
	damaged, err := setAside(c.config.Store)
	if err != nil {
		return nil, hint.With(fmt.Errorf("set the damaged store aside: %w", err),
			"close whatever has it open, such as your agents, and try again")
	}
	// The spool waits until the old rows have their ids back.
	w, err = workspace.Open(ctx, c.config)
	if err != nil {
		return nil, err
	}
	c.salvage(ctx, w.Index, damaged)
	// A page whose rows were lost must not pass for unchanged.
	if err := w.Index.Transact(ctx, state.DropRemovedPages); err != nil {
		return w, err
	}
	if err := recorder.Drain(ctx, w); err != nil {
		return w, fmt.Errorf("bring in the spool: %w", err)
	}
	return w, w.Index.Check(ctx)
}

var storeSuffixes = []string{"", "-wal", "-shm", "-journal"}

func removeStore(store string) {
	for _, suffix := range storeSuffixes {
		// Most of them are not there.
		_ = os.Remove(store + suffix)
	}
}

// setAside renames a store and its side files, leaves an empty file in its place, and returns its new name.
func setAside(store string) (string, error) {
	if target, err := paths.EvalSymlinks(store); err == nil {
		store = target
	}
	damaged := store + ".damaged-" + time.Now().Format("20060102-150405.000")
	for _, suffix := range storeSuffixes {
		if err := system.Rename(store+suffix, damaged+suffix); err != nil && !errors.Is(err, os.ErrNotExist) {
			return "", err
		}
	}
	// A symbolic link to the store must lead somewhere.
	return damaged, system.WriteFile(store, nil, 0o600)
}

func (c *checkup) salvage(ctx context.Context, ix *index.Index, damaged string) {
	isReadable := func(store string) bool {
		_, isKnown := index.CountRows(ctx, store)
		return isKnown
	}
	source, mended := damaged, damaged+".mended"
	defer removeStore(mended)
	if !isReadable(damaged) && index.CopyWithSoundHeader(damaged, mended) == nil && isReadable(mended) {
		source = mended
	}
	saved, lost, err := ix.Salvage(ctx, source, slices.Concat(ancestry.Tables(), state.Tables(), gitsync.Tables())...)
	if err != nil || len(lost) > 0 {
		c.Add(agent.Warning, "repair", "could not read "+cmp.Or(strings.Join(lost, ", "), "the old store")+
			"; saved rows may show only with --all-branches, and an import may bring back what was forgotten",
			"run `backtrail forget`, `backtrail disable` and `backtrail sync --remote NAME --share LEVEL` again where you had")
	}
	loss := "how many were lost is not known"
	if total, isKnown := index.CountRows(ctx, source); isKnown {
		loss = plain.Count(max(total-saved, 0), "row") + " lost"
	}
	detail := fmt.Sprintf("set the damaged store aside as %s, and started a new one with the %s that could be read; %s",
		damaged, plain.Count(saved, "row"), loss)
	c.Add(agent.Warning, "repair", detail, "run `backtrail import` to bring back the sessions that the client still has")
}

// rescan has git's history read afresh: for this project now, and for the others when they are next used.
func (c *checkup) rescan(ctx context.Context, w *workspace.Workspace) {
	p, err := w.Project(ctx)
	if err == nil {
		err = w.Index.Transact(ctx, ancestry.Rescan)
	}
	if err == nil {
		_, err = workspace.Visible(ctx, p)
	}
	if err != nil {
		c.Add(agent.Warning, "visibility", "git's history could not be read afresh: "+err.Error(),
			"run `git status` here, and mend what it says")
	}
}
