// Package doctor keeps the store sound and small: doctor, forget, prune, and turning recording off.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/importer"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

type checkup struct{ agent.Findings }

// Doctor checks the store, git and the clients' wiring. With fix it repairs the store, and never deletes a row.
func Doctor(ctx context.Context, config workspace.Config, fix bool) []agent.Finding {
	var c checkup
	if err := index.Supported(); err != nil {
		c.Add(agent.Problem, "FTS5", err.Error(), "run `make build`")
		return c.Findings
	}
	c.Add(agent.OK, "FTS5", "built in", "")
	w := c.store(ctx, config, fix)
	defer w.Close()
	if version, err := ancestry.GitVersion(ctx); err != nil {
		c.Add(agent.Problem, "git", err.Error(), "install git; until then every branch sees everything")
	} else {
		c.Add(agent.OK, "git", version, "")
		if fix && w.Index != nil {
			c.rescan(ctx, w)
		}
	}
	c.wiring(config.Site(ctx))
	c.disk(w)
	c.activity(ctx, w)
	return c.Findings
}

func (c *checkup) store(ctx context.Context, config workspace.Config, fix bool) *workspace.Workspace {
	w, err := workspace.Open(ctx, config)
	if err == nil {
		err = w.Index.Check(ctx)
	}
	if fix && errors.Is(err, index.ErrCorrupt) {
		w, err = c.repair(ctx, w)
	}
	switch advice := workspace.Hint(err); {
	case err == nil:
		c.Add(agent.OK, "store", fmt.Sprintf("%s, %s, intact", w.Store, plain.Size(w.Size())), "")
		c.secrets(ctx, w, fix)
	case advice != "":
		c.Add(agent.Problem, "store", err.Error(), advice)
	default:
		c.Add(agent.Problem, "store", err.Error(), "make "+w.Store+", its -wal and -shm files and its folder writable, or choose another path with BACKTRAIL_DB")
	}
	return w
}

func (c *checkup) activity(ctx context.Context, w *workspace.Workspace) {
	now := time.Now()
	var captured time.Time
	if w.Index != nil {
		p, err := w.RecordingHere(ctx)
		var last []index.Row
		if err == nil {
			last, err = query.Newest(ctx, w.Index, query.Filter{Project: p.ID, InSession: true, Own: true}, 1)
		}
		switch {
		case err != nil:
			c.Add(agent.Warning, "last capture", err.Error(), workspace.Hint(err))
		case len(last) == 0:
			c.Add(agent.Warning, "last capture", "none in this project yet", "start a new session of your agent here, or run `backtrail import`")
		default:
			captured = last[0].Time
			c.Add(agent.OK, "last capture", plain.Age(captured, now), "")
		}
	}
	if waiting := len(w.Spool().Names()); waiting > 0 {
		c.Add(agent.Problem, "spool", plain.Count(waiting, "event")+" waiting in "+string(w.Spool()), "they come in by themselves once the store can be written")
	} else {
		c.Add(agent.OK, "spool", "empty", "")
	}
	if aside := w.Spool().Aside(); aside > 0 {
		c.Add(agent.Warning, "spool", plain.Count(aside, "event")+" could not be read, and is set aside in "+string(w.Spool()), "delete the files that end in .damaged")
	}
	if _, err := w.Rules(); err != nil {
		c.Add(agent.Problem, "recording", err.Error(), workspace.Hint(err))
	}
	count, last, at := workspace.Logged(w.Store, now.Add(-24*time.Hour))
	detail := fmt.Sprintf("%d in the last day; the last, %s: %s", count, plain.Age(at, now), last)
	switch fix := "read " + workspace.LogPath(w.Store) + ", and delete it once the cause is gone"; {
	case count == 0:
		c.Add(agent.OK, "hook errors", "none in the last day", "")
	case captured.After(at) || strings.Contains(last, workspace.SpooledNotice) || costsNoEvent(last):
		c.Add(agent.Warning, "hook errors", detail, fix)
	default:
		c.Add(agent.Problem, "hook errors", detail, fix)
	}
}

func costsNoEvent(logged string) bool {
	source, _, _ := strings.Cut(logged, ":")
	return slices.Contains([]string{importer.CatchUpLog, workspace.GitLog, workspace.SyncLog}, source)
}
