package hook

import (
	"context"
	"slices"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/recorder"
	"github.com/backtrail-dev/backtrail/internal/recording"
	"github.com/backtrail-dev/backtrail/internal/redact"
	"github.com/backtrail-dev/backtrail/internal/secrets"
	"github.com/backtrail-dev/backtrail/internal/spool"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// A preparedEvent is an event with its rows, and with the checkouts as they were when the hook began.
type preparedEvent struct {
	capture.Event
	// entry has the checkout of the event's file, which may be another than the session's.
	entry spool.Entry
	// home is the session's own checkout, and launch the one that the client was started in.
	home, launch ancestry.Checkout
	transcript   string
	usage        []index.Usage
	// mayMeetEarlier is set for a client whose events have no ids in common with its transcript.
	mayMeetEarlier bool
}

func (e preparedEvent) isElsewhere() bool { return e.entry.Checkout != e.home }

// prepareEvents does all that needs no store, and returns the events that leave something to store.
func prepareEvents(ctx context.Context, config workspace.Config, client *agent.Client, hook agent.Hook) (prepared []preparedEvent) {
	events := slices.DeleteFunc(append(hook.Earlier, hook.Event), capture.Event.IsEmpty)
	if len(events) == 0 {
		return nil
	}
	home := config.Locate(ctx)
	locate := func(dir string) ancestry.Checkout {
		if dir == "" || dir == home.Root || git.Find(dir).Root == home.Root {
			return home
		}
		return ancestry.Locate(ctx, dir)
	}
	launch := locate(config.LaunchDir)
	finder := secrets.NewFinder(config.Store)
	for _, e := range events {
		checkout := e.CheckoutOfFile(home, locate)
		e.Client = hook.Client
		// The row of a read is only a path, so it needs no search for secrets.
		if e.Kind != index.Read || redact.IsSecretFile(e.Path) {
			e.Secrets = finder.For(e, home, checkout, launch)
		}
		if e.Kind == index.Command {
			if rules := recording.RulesOf(config.Store); len(rules) > 0 {
				e.WithholdOutputFrom(rules.IsOffBelowAFolder)
			}
		}
		entry := recorder.NewEntry(e, checkout)
		if len(entry.Rows) > 0 || entry.Finish != nil || entry.Scheduled != "" || e.EndsTurn {
			prepared = append(prepared, preparedEvent{e, entry, home, launch, hook.Transcript, hook.Usage, client.HasBareTranscripts})
		}
	}
	return prepared
}
