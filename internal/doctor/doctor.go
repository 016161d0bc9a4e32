// Package doctor checks the store, git and the clients' settings, and repairs what it can.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/install"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/recorder"
	"github.com/backtrail-dev/backtrail/internal/recording"
	"github.com/backtrail-dev/backtrail/internal/recovery"
	"github.com/backtrail-dev/backtrail/internal/spool"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A checkup collects the findings of one run.
type checkup struct {
	agent.Findings
	config workspace.Config
	fix    bool
}

// Run makes every check. With fix it repairs the store, and never deletes a row.
func Run(ctx context.Context, config workspace.Config, fix bool) []agent.Finding {
	config, err := config.Resolve()
	c := checkup{config: config, fix: fix}
	if err := index.Supported(); err != nil {
		c.Add(agent.Problem, "FTS5", err.Error(), "run `make build`")
		return c.Findings
	}
	c.Add(agent.OK, "FTS5", "built in", "")
	if err != nil {
		c.Add(agent.Problem, "store", err.Error(), workspace.Hint(err))
		return c.Findings
	}
	w := c.checkStore(ctx)
	hasGit := c.checkGit(ctx)
	c.Findings = append(c.Findings, install.Check(install.TargetOf(ctx, config))...)
	c.checkDisk()
	var lastCapture time.Time
	if w != nil {
		defer w.Close()
		if fix && hasGit {
			c.rescan(ctx, w)
		}
		lastCapture = c.checkLastCapture(ctx, w)
		c.checkFormats(ctx, w)
	}
	c.checkSpool()
	if _, err := recording.ReadRules(config.Store); err != nil {
		c.Add(agent.Problem, "recording", err.Error(), workspace.Hint(err))
	}
	c.checkLog(lastCapture)
	return c.Findings
}

// checkStore returns nil if the store cannot be opened.
func (c *checkup) checkStore(ctx context.Context) *workspace.Workspace {
	w, err := recovery.Open(ctx, c.config)
	if err == nil {
		err = w.Index.Check(ctx)
	}
	if c.fix && errors.Is(err, index.ErrCorrupt) {
		w, err = c.repair(ctx, w)
	}
	switch advice := workspace.Hint(err); {
	case err == nil:
		c.Add(agent.OK, "store", fmt.Sprintf("%s, %s, intact", w.Store, plain.Size(w.Index.Size())), "")
		c.checkSecrets(ctx, w)
	case advice != "":
		c.Add(agent.Problem, "store", err.Error(), advice)
	default:
		c.Add(agent.Problem, "store", err.Error(),
			"make "+c.config.Store+", its -wal and -shm files and its folder writable, or choose another path with BACKTRAIL_DB")
	}
	return w
}

func (c *checkup) checkGit(ctx context.Context) bool {
	version, err := git.Version(ctx)
	if err != nil {
		c.Add(agent.Problem, "git", err.Error(), "install git; until then every branch sees everything")
		return false
	}
	c.Add(agent.OK, "git", version, "")
	return true
}

// checkLastCapture returns the time of this project's last recorded row, or zero.
func (c *checkup) checkLastCapture(ctx context.Context, w *workspace.Workspace) time.Time {
	var last []index.Row
	p, err := w.RecordedProject(ctx)
	if err == nil {
		last, err = query.Newest(ctx, w.Index, query.Filter{Project: p.ID, InSession: true, Own: true}, 1)
	}
	switch {
	case err != nil:
		c.Add(agent.Warning, "last capture", err.Error(), workspace.Hint(err))
	case len(last) == 0:
		c.Add(agent.Warning, "last capture", "none in this project yet",
			"start a new session of your agent here, or run `backtrail import`")
	default:
		c.Add(agent.OK, "last capture", plain.Age(last[0].Time, time.Now()), "")
		return last[0].Time
	}
	return time.Time{}
}

func (c *checkup) checkSpool() {
	s := spool.Beside(c.config.Store)
	if waiting := len(s.Names()); waiting > 0 {
		c.Add(agent.Problem, "spool", plain.Count(waiting, "event")+" waiting in "+string(s),
			"they come in by themselves once the store can be written")
	} else {
		c.Add(agent.OK, "spool", "empty", "")
	}
	if aside := s.Aside(); aside > 0 {
		c.Add(agent.Warning, "spool", plain.Count(aside, "event")+" could not be read, and is set aside in "+string(s),
			"delete the files that end in .damaged")
	}
}

// checkLog calls hooks' errors a problem only if the last one may have lost an event, and nothing has been recorded since.
func (c *checkup) checkLog(lastCapture time.Time) {
	now := time.Now()
	entries := lists.Without(c.config.Logged(now.Add(-24*time.Hour)), isUnread)
	if len(entries) == 0 {
		c.Add(agent.OK, "hook errors", "none in the last day", "")
		return
	}
	level, last := agent.Problem, entries[len(entries)-1]
	if lastCapture.After(last.Time) || losesNoEvent(last) {
		level = agent.Warning
	}
	detail := fmt.Sprintf("%d in the last day; the last, %s: %s: %s", len(entries), plain.Age(last.Time, now), last.Source, last.Message)
	c.Add(level, "hook errors", detail, "read "+c.config.LogPath()+", and delete it once the cause is gone")
}

func losesNoEvent(entry workspace.LogEntry) bool {
	isRetried := lists.IsOneOf(entry.Source, workspace.TranscriptLog, workspace.GitLog, workspace.SyncLog)
	return isRetried || strings.Contains(entry.Message, recorder.SpooledNotice)
}
