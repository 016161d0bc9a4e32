// Package hook serves one call from a client: it stores the events in the payload, and prints what the agent should read.
//
// Every client's hooks go through [Run]. A hook cannot fail, since that would block the agent. Its problems go to the log.
package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/guide"
	"github.com/backtrail-dev/backtrail/internal/recorder"
	"github.com/backtrail-dev/backtrail/internal/recording"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// A Line is the command line that the client ran.
type Line struct {
	// Client is whose settings the line was written for, if it says.
	Client     string
	NoBriefing bool
	// Wants is set by `session snapshot` and `session resume`. It counts only if the payload does not say what is due.
	Wants agent.Wants
	// Guide has the flags of `session resume`.
	Guide guide.Request
}

// isSessionCommand reports whether a person may have typed the line, with no payload to follow.
func (l Line) isSessionCommand() bool { return l.Wants.Any() }

// Run serves the payload on stdin. It reports false if the line is a session command and there is no payload.
func Run(ctx context.Context, config workspace.Config, line Line, stdin io.Reader, stdout io.Writer) (isHook bool) {
	isHook = true
	config, resolveErr := config.Resolve()
	config.Guard("hook", func() error {
		payload, err := readPayload(stdin, line.payloadWait(config))
		if errors.Is(err, errNoPayload) && line.isSessionCommand() {
			isHook = false
			return nil
		}
		if err != nil {
			return err
		}
		if resolveErr != nil {
			return resolveErr
		}
		client, hook, err := clients.ReadHook(payload, line.Client, time.Now())
		if err != nil {
			return err
		}
		config.Dir = hook.Dir
		c := &call{config: config, client: client, hook: hook, stdout: stdout}
		return c.serve(ctx, line)
	})
	return isHook
}

// A call is one run of a hook.
type call struct {
	config workspace.Config
	client *agent.Client
	hook   agent.Hook
	stdout io.Writer
	// request says how to render a guide for the hook's session.
	request guide.Request
	// problems are logged at the end. One step's failure does not keep the next from helping the agent.
	problems []error
}

func (c *call) note(err error) { c.problems = append(c.problems, err) }

func (c *call) serve(ctx context.Context, line Line) error {
	if recording.IsPaused() {
		return markOff(c.config.Store, c.hook.Event)
	}
	if line.isSessionCommand() && c.hook.Session == "" {
		return errors.New("the hook payload has no session id")
	}
	if c.hook.Unread != "" {
		c.config.Log(workspace.UnreadLog, fmt.Errorf("%s: %s", c.client.Title, c.hook.Unread))
	}
	c.decideWants(line)
	events := prepareEvents(ctx, c.config, c.client, c.hook)
	if len(events) == 0 && !c.hook.Wants.Any() {
		return nil
	}
	ctx, w, err := recorder.OpenForHook(ctx, c.config)
	if err != nil {
		c.serveWithoutStore(ctx, events, err)
	} else {
		defer w.Leave(ctx)
		c.serveWithStore(ctx, w, events)
	}
	return errors.Join(c.problems...)
}

// decideWants combines what the payload asks for with what the command line does.
func (c *call) decideWants(line Line) {
	wants := &c.hook.Wants
	switch {
	case c.hook.Agent != "" || c.hook.Session == "":
		// A subagent has its parent's session id, but that session's guide is not its own.
		*wants = agent.Wants{}
	case !wants.Any():
		*wants, c.request = line.Wants, line.Guide
	case line.NoBriefing, line.Client == "" && !line.isSessionCommand() && !c.client.IgnoresMatchers:
		// A bare `hook` line is from another client's settings, which have a second one that asks for the briefing.
		wants.Briefing = false
	}
	c.request.Session, c.request.MaxBytes = c.hook.Session, c.hook.MaxBytes
}

func (c *call) serveWithStore(ctx context.Context, w *workspace.Workspace, events []preparedEvent) {
	wants := c.hook.Wants
	var text, advice string
	// The briefing is for a session with no rows, so it comes before the first is stored.
	if c.isBriefingDue(ctx, w) {
		text = c.greet(ctx, w)
	}
	for _, e := range events {
		more, err := record(ctx, w, e)
		advice += more
		c.note(err)
	}
	if wants.Snapshot {
		c.catchUp(ctx, w)
		if c.isSnapshotDue(ctx, w) {
			c.snapshot(ctx, w)
		}
	}
	if text == "" {
		text = c.guideIfDue(ctx, w)
	}
	if c.print(text+advice) && text != "" {
		countGuide(ctx, w)
	}
}

// serveWithoutStore spools the events and the snapshot, and makes the guide from what is in the spool.
func (c *call) serveWithoutStore(ctx context.Context, events []preparedEvent, cause error) {
	for _, e := range events {
		c.note(spoolEvent(ctx, c.config, e, cause))
	}
	wants := c.hook.Wants
	if wants.Snapshot {
		c.note(guide.SpoolSnapshot(ctx, c.config, c.hook.Session, cause))
	}
	isDue := wants.Guide
	// A client that polls would get the guide again and again, since its cursor cannot be stored.
	if wants.FindCompaction != nil && !wants.IsPolled {
		isDue, _ = wants.FindCompaction("")
	}
	if isDue {
		c.note(cause)
		c.print(guide.FromSpool(ctx, c.config, c.request))
	}
}

// print passes text on to the agent, and reports whether there was any and it was written.
func (c *call) print(text string) bool {
	if text == "" {
		return false
	}
	_, err := io.WriteString(c.stdout, c.client.Hooks.Output(c.hook, text))
	c.note(err)
	return err == nil
}
