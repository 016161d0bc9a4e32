// Package hook stores what happens: the events that hooks bring, snapshots, notes and proxy runs.
package hook

import (
	"context"
	"errors"
	"io"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/importer"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// A HookLine holds the flags of an installed hook.
type HookLine struct {
	// Client is whose settings the line was written for.
	Client     string
	NoBriefing bool
}

// Hook records the event on stdin, and answers it. It cannot fail: its problems go to the log.
func Hook(ctx context.Context, config workspace.Config, line HookLine, stdin io.Reader, stdout io.Writer) {
	config.Guard("hook", func() error {
		adapter, hook, err := readHook(stdin, payloadWait, line.Client)
		if errors.Is(err, io.EOF) {
			return errors.New("there was no payload on stdin")
		} else if err != nil {
			return err
		}
		// A line that names no client comes with another that asks for the briefing.
		hook.Briefs = hook.Briefs && line.Client != "" && !line.NoBriefing
		return serve(ctx, config, adapter, hook, stdout)
	})
}

// serve does all that a hook asks for.
func serve(ctx context.Context, config workspace.Config, adapter agent.Adapter, hook agent.Hook, stdout io.Writer) error {
	config.Dir = hook.Dir
	if workspace.IsPaused() {
		return noteOff(config, hook.Event)
	}
	if hook.Agent != "" || hook.Session == "" {
		// A subagent carries its parent's session id, but that session's guide is not its own.
		hook.Wants = agent.Wants{}
	}
	events := placeEvents(ctx, config, hook)
	if len(events) == 0 && !hook.Asks() {
		return nil
	}
	ctx, w := workspace.OpenForHook(ctx, config)
	defer w.Leave(ctx)

	// The briefing is for a session with no rows, so it comes before the first is stored.
	guide, problems := brief(ctx, w, hook)
	var advice string
	for _, e := range events {
		told, err := record(ctx, w, e)
		advice, problems = advice+told, errors.Join(problems, err)
	}
	if hook.Compacts {
		importer.CatchUp(ctx, w, hook.Session, hook.Transcript)
		_, err := Snapshot(ctx, w, hook.Session)
		problems = errors.Join(problems, err)
	}
	if guide == "" && hook.IsGuideDue != nil {
		var err error
		guide, err = guideIfDue(ctx, w, hook)
		problems = errors.Join(problems, err)
	}
	if guide != "" {
		return errors.Join(problems, giveGuide(ctx, w, stdout, adapter.Tell(hook, guide+advice)))
	}
	if advice != "" {
		_, err := io.WriteString(stdout, adapter.Tell(hook, advice))
		problems = errors.Join(problems, err)
	}
	return problems
}
