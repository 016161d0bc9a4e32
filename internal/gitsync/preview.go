package gitsync

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/proof"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// A Preview says what a sync would send to a remote, and who could read it.
type Preview struct {
	Remote, URL string
	// ProofURL is the clone's origin, if its commits decide what goes to a repository without the project's code.
	ProofURL string
	Level    Level
	// Author is the name that it would go under, and Key the fingerprint of the key that would sign it.
	Author, Key string
	Rows        map[index.Kind]int
	// Provisional counts the rows that wait for their turn to end.
	Provisional int
	TakesBack   bool
	// Others counts the other members.
	Others int
}

func (t *team) previewOnline(r *Remote, request Request) (Preview, error) {
	x := t.newExchange(r, request)
	if err := x.look(); err != nil {
		return Preview{}, err
	}
	p, err := &proof.Proof{}, x.noEvidence
	if r.Level.needsProof() && err == nil {
		p, err = t.prove(r, x.evidence)
	}
	if err != nil && r.Level == Pushed {
		return Preview{}, fmt.Errorf("find out what is pushed to %s: %w", cmp.Or(r.ProofURL, r.URL), err)
	} else if err != nil {
		p = &proof.Proof{}
	}
	preview, err := t.preview(r, p)
	preview.Others = len(slices.DeleteFunc(x.others(), func(id string) bool { return strings.HasPrefix(id, t.memberPrefix()) }))
	return preview, err
}

// preview composes what would be sent, and sends nothing.
func (t *team) preview(r *Remote, p *proof.Proof) (Preview, error) {
	b, err := t.cachedBase(r)
	if err != nil {
		return Preview{}, err
	}
	d, err := t.newDraft(r, b, p)
	if err != nil {
		return Preview{}, err
	}
	err = d.fill(func(string, []byte) {})
	preview := Preview{
		Remote: r.Label(), URL: r.URL, Level: r.Level, Author: t.author(), Key: fingerprint(t.key.public()),
		Rows: d.fresh, Provisional: d.provisional, TakesBack: d.takesBack(),
	}
	if r.Level.needsProof() {
		preview.ProofURL = r.ProofURL
	}
	return preview, err
}

// cachedBase returns what was sent as far as the cache knows. Without a cache, that is nothing.
func (t *team) cachedBase(r *Remote) (base, error) {
	if !paths.Exists(t.cacheDir(r)) {
		return base{withdrawn: map[string]bool{}}, nil
	}
	cache, err := git.OpenCache(t.ctx, t.cacheDir(r), r.Tip)
	if err != nil {
		return base{}, err
	}
	return t.findBase(r, cache, "")
}

// A Status is a remote as this store last saw it, and what is waiting to go there.
type Status struct {
	Preview
	IsAuto bool
	Synced time.Time
	// Members have the fingerprints of their keys in place of the keys.
	Members []Member
}

// Statuses describes each remote without using the network.
func Statuses(ctx context.Context, w *workspace.Workspace) (all []Status, err error) {
	err = withTeam(ctx, w, func(t *team) error {
		if err := t.collectChanges(); err != nil {
			return err
		}
		for _, r := range t.Remotes {
			status, err := t.status(r)
			if err != nil {
				return err
			}
			all = append(all, status)
		}
		return nil
	})
	return all, err
}

func (t *team) status(r *Remote) (status Status, err error) {
	p := &proof.Proof{}
	if r.Level.needsProof() {
		if p, err = t.estimateProof(r); err != nil {
			return status, err
		}
	}
	status.IsAuto, status.Synced = r.IsAuto, r.Synced
	for _, m := range t.membersAt(r) {
		shown := *m
		if m.Key != "" {
			shown.Key = fingerprint(m.Key)
		}
		if m.HasRows {
			status.Members = append(status.Members, shown)
		}
	}
	slices.SortFunc(status.Members, func(a, b Member) int { return cmp.Or(strings.Compare(a.Author, b.Author), a.Read.Compare(b.Read)) })
	status.Preview, err = t.preview(r, p)
	return status, err
}
