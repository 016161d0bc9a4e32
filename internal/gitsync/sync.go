package gitsync

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/autosync"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// A Request says what to do. With nothing set, it is an exchange with each remote that is set up.
type Request struct {
	// Remote is a name or an address. With Level it is set up, and without it must have been.
	Remote string
	Level  Level
	// Auto, if set, says whether a session's start syncs with it.
	Auto   *bool
	DryRun bool
	// OnlyAuto leaves out the remotes that do not sync by themselves.
	OnlyAuto bool
	// MayPrompt lets git ask for a password.
	MayPrompt bool
	// Consent is asked before more is shared than was agreed before. In a dry run it is only informed.
	Consent func(Preview) bool
}

// An Outcome is what one exchange did.
type Outcome struct {
	Remote                           string
	Sent, Received, Changed, Removed int
	// Provisional counts the rows that wait for their turn to end.
	Provisional int
	// TookBack is set once the remote has confirmed that what is no longer shared is gone.
	TookBack bool
	// Unsigned names the members from whom something came without a signature.
	Unsigned []string
	// Warnings say what was skipped, refused or held back.
	Warnings []string
}

// Sync exchanges this project's memory with its remotes. One that fails does not stop the others.
func Sync(ctx context.Context, w *workspace.Workspace, request Request) (outcomes []Outcome, err error) {
	err = withTeam(ctx, w, func(t *team) error {
		remotes, err := t.choose(request)
		if err != nil || request.DryRun {
			return err
		}
		// A failure is logged, and what is known of the git work is sent all the same.
		_, _ = workspace.Visible(t.ctx, t.p)
		if err := t.collectChanges(); err != nil {
			return err
		}
		var failures []error
		for _, r := range remotes {
			if !slices.Contains(t.Remotes, r) {
				continue
			}
			x := t.newExchange(r, request)
			err := x.run()
			if err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", r.Label(), withoutSecrets(err)))
			}
			if err == nil || x.Received+x.Removed+x.Sent > 0 {
				outcomes = append(outcomes, x.Outcome)
			}
			if r.Synced.IsZero() && r.Sequence == 0 && len(t.membersAt(r)) == 0 {
				// Nothing could be exchanged, so it was never really set up.
				failures = append(failures, t.forgetRemote(r))
			}
		}
		return errors.Join(append(failures, t.save(), t.noteAuto())...)
	})
	return outcomes, err
}

// InBackground is the sync that a session's start launches. Its problems go to the log.
func InBackground(ctx context.Context, w *workspace.Workspace) {
	ctx, cancel := context.WithTimeout(ctx, autosync.Limit)
	defer cancel()
	w.Guard(workspace.SyncLog, func() error {
		outcomes, err := Sync(ctx, w, Request{OnlyAuto: true})
		for _, outcome := range outcomes {
			for _, warning := range outcome.Warnings {
				w.Log(workspace.SyncLog, errors.New(warning))
			}
		}
		return err
	})
}

func (t *team) noteAuto() error {
	return autosync.TimerOf(t.w.Store, t.p.ID).Set(slices.ContainsFunc(t.Remotes, func(r *Remote) bool { return r.IsAuto }))
}

// withoutSecrets redacts git's words, which may repeat an address with its password.
func withoutSecrets(err error) error {
	return hint.With(errors.New(plain.Line(index.CleanText(err.Error()))), workspace.Hint(err))
}
