package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/text/hint"
	"github.com/backtrail-dev/backtrail/internal/text/plain"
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
	// Consent is asked before more is shared than was agreed before. In a dry run it is only told.
	Consent func(Preview) bool
}

// An Outcome is what one exchange did.
type Outcome struct {
	Remote                           string
	Sent, Received, Changed, Removed int
	// Unsettled counts the rows that wait for their turn to end.
	Unsettled int
	TookBack  bool
	// Problems name what was skipped.
	Problems []string
}

// An exchange is one sync with one remote.
type exchange struct {
	*team
	remote *Remote
	link   git.Remote
	cache  git.Cache
	// isOff is set where nothing more is recorded. What was forgotten still travels, both ways.
	isOff bool
	Outcome
}

// Sync exchanges this project's memory with its remotes. One that fails does not stop the others.
func Sync(ctx context.Context, w *workspace.Workspace, request Request) (outcomes []Outcome, err error) {
	err = withTeam(ctx, w, func(t *team) error {
		remotes, err := t.choose(request)
		if err != nil || request.DryRun {
			return err
		}
		if err := t.prepare(); err != nil {
			return err
		}
		for _, r := range remotes {
			x := &exchange{team: t, remote: r, Outcome: Outcome{Remote: r.Label()}}
			exchangeErr := x.run(request.MayPrompt)
			if exchangeErr != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", r.Label(), withoutSecrets(exchangeErr)))
			}
			if exchangeErr == nil || x.Received+x.Removed+x.Sent > 0 {
				outcomes = append(outcomes, x.Outcome)
			}
		}
		return errors.Join(err, t.dropUnused(), t.noteAuto())
	})
	return outcomes, err
}

// withoutSecrets redacts git's words, which may repeat an address with its password.
func withoutSecrets(err error) error {
	return hint.With(errors.New(plain.Line(index.Row{Text: err.Error()}.Clean().Text)), workspace.Hint(err))
}

// prepare brings up to date all that says what there is to send.
func (t *team) prepare() error {
	// A failure is logged, and what is known of the git work is sent all the same.
	_, _ = workspace.Visible(t.ctx, t.p)
	if err := t.collectChanges(); err != nil {
		return err
	}
	if slices.ContainsFunc(t.Remotes, func(r *Remote) bool { return r.Level == Pushed }) {
		return t.findPushed()
	}
	return nil
}

// dropUnused undoes the setting up of a remote with which nothing could be exchanged.
func (t *team) dropUnused() (err error) {
	t.Remotes = slices.DeleteFunc(t.Remotes, func(r *Remote) bool {
		isUnused := r.Synced.IsZero() && r.Tip == "" && len(r.Attempts) == 0 && len(r.Members) == 0
		if isUnused {
			err = errors.Join(err, os.RemoveAll(t.cacheDir(r)))
		}
		return isUnused
	})
	return errors.Join(err, t.save())
}

func (x *exchange) run(mayPrompt bool) error {
	r := x.remote
	x.link = x.linkTo(r, mayPrompt)
	tips, err := list(x.ctx, x.link)
	if err != nil {
		return err
	}
	r.checkSelf(tips)
	mustSend := r.IsStale || len(r.Dirty) > 0 || len(r.Attempts) > 0
	if mustSend || r.NeedsScrub || x.hasNews(tips) {
		if err := x.transfer(tips, mustSend); err != nil {
			return err
		}
	}
	r.Synced = time.Now()
	return nil
}

// list returns the members' tips.
func list(ctx context.Context, link git.Remote) (map[string]string, error) {
	tips, err := link.Refs(ctx, refPrefix)
	if err != nil {
		return nil, hint.With(err, "nothing was changed. Check the address, and that `git ls-remote` reaches it without asking for a password")
	}
	return tips, nil
}

// checkSelf makes sure that the ref is as this store left it.
func (r *Remote) checkSelf(tips map[string]string) {
	switch tip := tips[r.Self]; {
	case tip == r.Tip:
	case tip == "":
		r.Tip, r.IsStale = "", true
	case slices.Contains(r.Attempts, tip):
		// A sync was killed after its push.
		r.Tip = tip
	default:
		// A copy of this store has written it. That one keeps the name.
		r.Self, r.Tip, r.Attempts, r.IsStale = newMemberName(), "", nil, true
	}
}

func (x *exchange) hasNews(tips map[string]string) bool {
	for name, m := range x.remote.Members {
		if tips[name] != m.Tip {
			return true
		}
	}
	for name := range tips {
		if name != x.remote.Self && x.remote.Members[name] == nil && memberName().MatchString(name) {
			return true
		}
	}
	return false
}

func (x *exchange) transfer(tips map[string]string, mustSend bool) (err error) {
	like := x.p.Checkout.Head
	for _, tip := range tips {
		like = tip
	}
	x.cache, err = git.OpenCache(x.ctx, x.cacheDir(x.remote), like)
	if err != nil {
		return err
	}
	cached, err := x.cache.Refs(x.ctx, refPrefix)
	if err == nil && !maps.Equal(cached, tips) {
		if err := x.link.Fetch(x.ctx, x.cache, refPrefix); err != nil {
			return hint.With(err, "try again. If it is the cache that is damaged, delete "+x.cacheDir(x.remote))
		}
		tips, err = x.cache.Refs(x.ctx, refPrefix)
	}
	if err == nil && mustSend {
		err = x.send()
	}
	if err != nil {
		return err
	}
	_, err = x.w.RecordingHere(x.ctx)
	if x.isOff = errors.Is(err, workspace.ErrDisabled); x.isOff {
		x.Problems = append(x.Problems, "all that others sent, because recording is off here")
	}
	if err := x.receive(tips); err != nil {
		return err
	}
	return x.tidy()
}

// optimizeAfter is the number of new rows from which one large merge of the index pays.
const optimizeAfter = 5000

func (x *exchange) tidy() error {
	if x.Received+x.Changed > 0 {
		// This looks for the new work in git now, so that no hook has to. A failure is logged.
		_, _ = workspace.Visible(x.ctx, x.p)
	}
	if x.Received >= optimizeAfter {
		if err := x.w.Index.Optimize(x.ctx); err != nil {
			return err
		}
	}
	if !x.remote.NeedsScrub {
		return x.cache.Tidy(x.ctx)
	}
	err := x.cache.Scrub(x.ctx)
	x.remote.NeedsScrub = err != nil
	return err
}
