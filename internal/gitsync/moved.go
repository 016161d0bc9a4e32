package gitsync

import (
	"fmt"
	"os"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/system"
)

// A repository that was renamed or moved is known at its new address by this store's ref.

// waysOn says what the user can do about a remote whose name pushes elsewhere now.
func waysOn(r *Remote, now string) string {
	return fmt.Sprintf("%[1]s now pushes to %[2]s. To go there: backtrail sync --remote %[1]s --share %[3]s. To stop at %[4]s: backtrail sync --leave --remote %[4]s",
		r.Name, now, r.Level, r.URL)
}

// followMove is for an address that no longer answers. It takes the one that the remote's name has now, if the ref is there.
func (x *exchange) followMove(cause error) (git.Listing, error) {
	r := x.remote
	now := x.movedTo(r)
	if now == "" {
		return nil, cause
	}
	link := x.linkTo(r.Name, now, x.link.MayPrompt)
	refs, err := list(x.ctx, link)
	isSetUp := slices.ContainsFunc(x.Remotes, func(other *Remote) bool { return other.URL == now })
	if err != nil || refs[refPrefix+r.Self] == "" || isSetUp {
		return nil, hint.With(cause, waysOn(r, now))
	}
	x.warn("%s has moved to %s", r.Name, now)
	cache := x.cacheDir(r)
	os.Remove(x.proofFile(r))
	r.URL, x.link = now, link
	if system.Rename(cache, x.cacheDir(r)) != nil {
		system.RemoveAll(cache)
	}
	return refs, x.save()
}

// claimMovedRef takes over the ref of another address, if a remote that was just set up has that ref too.
func (x *exchange) claimMovedRef() bool {
	r := x.remote
	for _, old := range x.Remotes {
		if old != r && r.Level != None && r.Tip == "" && x.tips[old.Self] != "" {
			// The higher number forces a new commit, by which dropOldAddresses distinguishes the same repository from a copy.
			r.Self, r.Tip, r.Sequence = old.Self, old.Tip, old.Sequence+1
			r.Forgot = old.Forgot
			x.hasClaimed = true
			return true
		}
	}
	return false
}

// dropOldAddresses stops syncing with those that are dead, or lead to this same repository.
func (x *exchange) dropOldAddresses() error {
	r := x.remote
	for _, old := range slices.Clone(x.Remotes) {
		if old == r || old.Self != r.Self {
			continue
		}
		if refs, err := list(x.ctx, x.linkTo(old.Name, old.URL, false)); err != nil || refs[refPrefix+r.Self] == r.Tip {
			x.warn("%s takes the place of %s", r.URL, old.URL)
			if err := x.forgetRemote(old); err != nil {
				return err
			}
		}
	}
	return nil
}
