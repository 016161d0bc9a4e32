package gitsync

import (
	"context"
	"errors"
	"fmt"

	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// A Departure is what leaving one remote came to.
type Departure struct {
	Remote string
	// IsEmptied is false if the remote did not answer, and the user chose to stop all the same.
	IsEmptied bool
	Warnings  []string
}

// Leave empties this store's ref on a remote, and stops syncing with it. What was received stays.
// With isForced it also stops where the remote does not answer.
func Leave(ctx context.Context, w *workspace.Workspace, request Request, isForced bool) (left []Departure, err error) {
	request.Level = None
	err = withTeam(ctx, w, func(t *team) error {
		remotes, notSetUp := t.findOne(request.Remote)
		if notSetUp != nil && request.Remote != "" && !request.DryRun {
			// The ref may be there all the same, as after a restore of either side.
			remotes = t.unknownRemotes(request.Remote)
		}
		var failures []error
		for _, r := range remotes {
			x := t.newExchange(r, request)
			if request.DryRun {
				left = append(left, Departure{Remote: x.Remote})
				continue
			}
			hadRef, err := x.leave()
			switch {
			case notSetUp != nil && !hadRef:
			case err != nil && (!isForced || x.tips != nil):
				failures = append(failures, hint.With(fmt.Errorf("%s: %w", x.Remote, withoutSecrets(err)),
					"try again. If the address is gone for good, --leave --yes stops syncing without it"))
				continue
			default:
				left = append(left, Departure{x.Remote, err == nil, x.Warnings})
			}
			failures = append(failures, t.forgetRemote(r))
		}
		if len(left) == 0 {
			failures = append(failures, notSetUp)
		}
		return errors.Join(append(failures, t.save(), t.noteAuto())...)
	})
	return left, err
}

func (t *team) unknownRemotes(given string) (remotes []*Remote) {
	// What cannot be resolved has no ref.
	name, urls, _ := t.resolve(given, All)
	for _, url := range urls {
		remotes = append(remotes, &Remote{Name: name, URL: url, Self: t.newMemberID()})
	}
	return remotes
}

// leave keeps the level as it was after a failure, so that a later sync does not finish what the user saw fail.
func (x *exchange) leave() (hadRef bool, err error) {
	r, level := x.remote, x.remote.Level
	defer func() { r.Level = level }()
	r.Level, r.IsStale, x.isOff = None, true, true
	if err := x.look(); err != nil {
		return false, err
	}
	if err := x.fetch(); err != nil || !x.mustSend() {
		return false, err
	}
	return true, x.send()
}
