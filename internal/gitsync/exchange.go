package gitsync

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/recording"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// An exchange is one sync with one remote.
type exchange struct {
	*team
	remote *Remote
	link   git.Remote
	cache  git.Cache
	// tips are the members' commits.
	tips map[string]string
	// noEvidence says why the evidence is of no use, if so.
	evidence   evidence
	noEvidence error
	// isHeld is set if nothing new may go out, and isOff if nothing new may come in. What was forgotten still travels.
	isHeld, isOff bool
	// isLevelChosen is set if the user has just named the level.
	isLevelChosen bool
	// hasClaimed is set if the ref was until now another address's.
	hasClaimed bool
	Outcome
}

func (t *team) newExchange(r *Remote, request Request) *exchange {
	return &exchange{
		team: t, remote: r, link: t.linkTo(r.Name, r.URL, request.MayPrompt), isLevelChosen: request.Level != "",
		Outcome: Outcome{Remote: t.labelOf(r)},
	}
}

const maxWarnings = 20

func (x *exchange) warn(format string, args ...any) {
	warning := plain.Line(index.CleanText(fmt.Sprintf(format, args...)))
	if len(x.Warnings) < maxWarnings && !slices.Contains(x.Warnings, warning) {
		x.Warnings = append(x.Warnings, warning)
	}
}

func (x *exchange) hold(cause string, args ...any) {
	x.isHeld = true
	x.warn("nothing new was sent, because "+cause, args...)
}

func (x *exchange) run() error {
	r := x.remote
	if err := x.look(); err != nil {
		return err
	}
	if x.mustSend() || r.NeedsScrub || x.hasNews() {
		if err := x.transfer(); err != nil {
			return err
		}
	}
	r.Synced = time.Now()
	return nil
}

// look asks the remote what it has.
func (x *exchange) look() error {
	r := x.remote
	refs, err := list(x.ctx, x.link)
	if err != nil && slices.Contains(x.Remotes, r) {
		refs, err = x.followMove(err)
	}
	if err != nil {
		return err
	}
	x.tips = refs.Under(refPrefix)
	if r.Level.needsProof() {
		x.evidence, x.noEvidence = x.gatherEvidence(r, listed{x.link, refs})
	}
	if r.Level == None {
		return nil
	}
	if now := x.movedTo(r); now != "" {
		x.hold("%s", waysOn(r, now))
	}
	return nil
}

func list(ctx context.Context, link git.Remote) (git.Listing, error) {
	refs, err := link.List(ctx, refPrefix)
	if err != nil {
		return nil, hint.With(err, "nothing was changed. Check the address, and that `git ls-remote` reaches it without asking for a password")
	}
	return refs, nil
}

func (x *exchange) transfer() error {
	if err := x.fetch(); err != nil {
		return err
	}
	_, err := x.w.RecordedProject(x.ctx)
	if x.isOff = errors.Is(err, recording.ErrOff); x.isOff {
		x.warn("skipped all that others sent, because recording is off here")
	}
	if x.mustSend() {
		if err := x.send(); err != nil {
			return err
		}
	}
	if x.hasClaimed {
		if err := x.dropOldAddresses(); err != nil {
			return err
		}
	}
	if err := x.receive(); err != nil {
		return err
	}
	return x.tidy()
}

// fetch brings the members' refs into the cache.
func (x *exchange) fetch() (err error) {
	like := x.p.Checkout.Head
	for _, tip := range x.tips {
		like = tip
	}
	if x.cache, err = git.OpenCache(x.ctx, x.cacheDir(x.remote), like); err != nil {
		return err
	}
	cached, err := x.cache.Refs(x.ctx, refPrefix)
	if err != nil {
		return err
	}
	if !maps.Equal(cached, x.tips) {
		if err := x.link.Fetch(x.ctx, x.cache, refPrefix); err != nil {
			return hint.With(err, "try again. If it is the cache that is damaged, delete "+x.cacheDir(x.remote))
		}
		if x.tips, err = x.cache.Refs(x.ctx, refPrefix); err != nil {
			return err
		}
	}
	x.claimRef()
	return nil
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
