package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/claude"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/query"
)

// The levels of a finding. Only a problem makes doctor fail.
const (
	OK      = "ok"
	Warning = "warning"
	Problem = "problem"
)

// A Finding is the result of one check.
type Finding struct{ Level, Subject, Detail, Fix string }

type checkup struct{ findings []Finding }

func (c *checkup) add(level, subject, detail, fix string) {
	c.findings = append(c.findings, Finding{level, subject, detail, fix})
}

// Doctor checks the store, git and the client's wiring. With fix it repairs the store, and never deletes anything.
func Doctor(ctx context.Context, config Config, fix bool) []Finding {
	var c checkup
	if err := index.Supported(); err != nil {
		c.add(Problem, "FTS5", err.Error(), "run `make build`")
		return c.findings
	}
	c.add(OK, "FTS5", "built in", "")
	a := c.store(ctx, config, fix)
	defer a.Close()
	if version, err := ancestry.GitVersion(ctx); err != nil {
		c.add(Problem, "git", err.Error(), "install git; until then every branch sees everything")
	} else {
		c.add(OK, "git", version, "")
	}
	if setup, err := config.setup(ctx); err != nil {
		c.add(Problem, "hooks", err.Error(), "set HOME")
	} else {
		c.hooks(setup)
		c.server(setup)
	}
	c.activity(ctx, a)
	return c.findings
}

func (c *checkup) store(ctx context.Context, config Config, fix bool) *App {
	a, err := Open(ctx, config)
	if err == nil {
		err = a.ix.Check(ctx)
	}
	if fix && errors.Is(err, index.ErrCorrupt) {
		a, err = c.repair(ctx, a)
	}
	switch hint := Hint(err); {
	case err == nil:
		c.add(OK, "store", fmt.Sprintf("%s, %s, intact", a.Store, plain.Size(a.Size())), "")
	case hint != "":
		c.add(Problem, "store", err.Error(), hint)
	default:
		c.add(Problem, "store", err.Error(), "make "+a.Store+", its -wal and -shm files and its folder writable, or choose another path with BACKTRAIL_DB")
	}
	return a
}

func (c *checkup) repair(ctx context.Context, a *App) (*App, error) {
	if a.ix != nil && a.ix.Rebuild(ctx) == nil && a.ix.Check(ctx) == nil {
		c.add(OK, "repair", "rebuilt the index from the rows", "")
		a.drain(ctx, 0)
		return a, nil
	}
	// Closing a damaged store may fail, and it is being set aside in any case.
	_ = a.Close()
	aside := a.Store + ".damaged-" + time.Now().Format("20060102-150405.000")
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := os.Rename(a.Store+suffix, aside+suffix); err != nil && !errors.Is(err, os.ErrNotExist) {
			return &App{Config: a.Config}, err
		}
	}
	// The spool waits until the old rows have their ids back.
	a = &App{Config: a.Config, gitDeadline: a.gitDeadline, wait: a.wait}
	if a.ix, a.broken = index.Open(ctx, a.Store, index.Options{}); a.broken != nil {
		return a, a.broken
	}
	defer a.drain(ctx, 0)
	saved, lost, err := a.ix.Salvage(ctx, aside, ancestry.Tables()...)
	if err != nil || len(lost) > 0 {
		c.add(Warning, "repair", "could not read "+cmp.Or(strings.Join(lost, ", "), "the old store")+
			"; saved rows may show only with --all-branches, and an import may bring back what was forgotten",
			"run `backtrail forget` and `backtrail disable` again where you had")
	}
	c.add(Warning, "repair", fmt.Sprintf("set the damaged store aside as %s, and started a new one with the %s that could be read", aside, plain.Count(saved, "row")),
		"run `backtrail import` to bring back the sessions that the client still has")
	return a, a.ix.Check(ctx)
}

var scopes = []claude.Scope{claude.User, claude.Project, claude.Local}

func (c *checkup) hooks(setup claude.Setup) {
	hasPlugin, wired := setup.HasPlugin(), false
	for _, scope := range scopes {
		path, again := setup.SettingsPath(scope), "run `backtrail init --scope "+string(scope)
		if scope == claude.Project && path == setup.SettingsPath(claude.User) {
			continue
		}
		settings, err := setup.Read(scope)
		missing := claude.Missing(settings.Hooks)
		gone := slices.IndexFunc(settings.Hooks, func(hook claude.Hook) bool { return !isRunnable(hook.Program()) })
		switch {
		case err != nil:
			c.add(Problem, "hooks", err.Error(), "correct the file; until then Claude Code ignores it")
		case settings.HooksOff:
			c.add(Problem, "hooks", "disableAllHooks is set in "+path, "remove that setting")
		case len(settings.Hooks) == 0:
			continue
		case hasPlugin:
			c.add(Problem, "hooks", "both the plugin and "+path+" have them, so the agent gets each guide twice", again+" --uninstall`")
		case gone >= 0:
			c.add(Problem, "hooks", path+" names "+settings.Hooks[gone].Program()+", which cannot be run", again+"`")
		case len(missing) > 0:
			c.add(Problem, "hooks", path+" lacks "+strings.Join(missing, ", "), again+"`")
		default:
			c.add(OK, "hooks", fmt.Sprintf("%d in %s", len(settings.Hooks), path), "")
		}
		wired = true
	}
	switch {
	case hasPlugin && !isRunnable("backtrail"):
		c.add(Problem, "plugin", "it is enabled, but backtrail is not on PATH", "run `make install`, and add its bin folder to PATH")
	case hasPlugin:
		c.add(OK, "plugin", "it provides the hooks and the MCP server", "")
	case !wired:
		c.add(Problem, "hooks", "none are installed, so nothing is recorded", "run `backtrail init`")
	}
}

func (c *checkup) server(setup claude.Setup) {
	found := setup.HasPlugin()
	for _, scope := range scopes {
		server := setup.Server(scope)
		switch again := "run `backtrail init --scope " + string(scope); {
		case server == nil:
			continue
		case setup.HasPlugin():
			c.add(Problem, "MCP server", "both the plugin and the "+string(scope)+" scope have it", again+" --uninstall`")
		case !isRunnable(server.Command):
			c.add(Problem, "MCP server", "the "+string(scope)+" scope names "+server.Command+", which cannot be run", again+"`")
		default:
			c.add(OK, "MCP server", "registered in the "+string(scope)+" scope", "")
		}
		found = true
	}
	if !found {
		c.add(Warning, "MCP server", "not registered, so the agent can search only through its shell", "run `backtrail init` with claude on PATH")
	}
}

func isRunnable(program string) bool {
	// A hook line may use what only the client's shell expands.
	_, err := exec.LookPath(os.ExpandEnv(strings.Replace(program, "~/", "$HOME/", 1)))
	return err == nil
}

func (c *checkup) activity(ctx context.Context, a *App) {
	now := time.Now()
	var captured time.Time
	if a.ix != nil {
		p, err := a.recordingHere(ctx)
		var last []index.Row
		if err == nil {
			last, err = query.Newest(ctx, a.ix, query.Filter{Project: p.ID, InSession: true}, 1)
		}
		switch {
		case err != nil:
			c.add(Warning, "last capture", err.Error(), Hint(err))
		case len(last) == 0:
			c.add(Warning, "last capture", "none in this project yet", "start a new Claude Code session here, or run `backtrail import`")
		default:
			captured = last[0].Time
			c.add(OK, "last capture", plain.Age(captured, now), "")
		}
	}
	if waiting := len(a.spool().Names()); waiting > 0 {
		c.add(Problem, "spool", plain.Count(waiting, "event")+" waiting in "+string(a.spool()), "they come in by themselves once the store can be written")
	} else {
		c.add(OK, "spool", "empty", "")
	}
	count, last, at := logged(a.Store, now.Add(-24*time.Hour))
	detail := fmt.Sprintf("%d in the last day; the last, %s: %s", count, plain.Age(at, now), last)
	switch fix := "read " + logPath(a.Store) + ", and delete it once the cause is gone"; {
	case count == 0:
		c.add(OK, "hook errors", "none in the last day", "")
	case captured.After(at) || strings.Contains(last, spooledNotice):
		c.add(Warning, "hook errors", detail, fix)
	default:
		c.add(Problem, "hook errors", detail, fix)
	}
}
