package gitsync

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

var errNoRemote = hint.With(errors.New("no remote is set up for sync in this project, so nothing was sent"),
	"set one up, such as: backtrail sync --remote origin --share notes")

// named returns the remotes that are set up under a name or an address. A name may push to several addresses.
func (t *team) named(given string) ([]*Remote, error) {
	urls := []string{withoutPassword(given)}
	for _, level := range []Level{All, None} {
		_, resolved, err := t.resolve(given, level)
		if err != nil {
			return nil, err
		}
		urls = append(urls, resolved...)
	}
	return lists.Without(t.Remotes, func(r *Remote) bool { return r.Name != given && !slices.Contains(urls, r.URL) }), nil
}

// find returns the remotes that a name means, which is all of them for none.
func (t *team) find(given string) ([]*Remote, error) {
	if given == "" && len(t.Remotes) == 0 {
		return nil, errNoRemote
	} else if given == "" {
		return slices.Clone(t.Remotes), nil
	}
	remotes, err := t.named(given)
	if err == nil && len(remotes) == 0 {
		err = hint.With(fmt.Errorf("%s is not set up", withoutPassword(given)),
			"add --share none, notes, pushed or all; `backtrail sync --status` lists the others")
	}
	return remotes, err
}

// findOne is find where there must be no doubt about the name.
func (t *team) findOne(given string) ([]*Remote, error) {
	remotes, err := t.find(given)
	if given == "" && slices.ContainsFunc(remotes, func(r *Remote) bool { return r.Label() != remotes[0].Label() }) {
		return nil, hint.With(errors.New("this project has more than one remote"),
			"name one with --remote; `backtrail sync --status` lists them")
	}
	return remotes, err
}

// labelOf adds the address where the name alone would be ambiguous.
func (t *team) labelOf(r *Remote) string {
	if slices.ContainsFunc(t.Remotes, func(other *Remote) bool { return other != r && other.Label() == r.Label() }) {
		return fmt.Sprintf("%s (%s)", r.Name, r.URL)
	}
	return r.Label()
}

// choose returns the remotes of a request, after setting them up if it says so.
func (t *team) choose(request Request) ([]*Remote, error) {
	if request.Level == "" && request.Auto == nil && !request.DryRun {
		remotes, err := t.find(request.Remote)
		return slices.DeleteFunc(remotes, func(r *Remote) bool { return request.OnlyAuto && !r.IsAuto }), err
	}
	if err := t.collectChanges(); err != nil {
		return nil, err
	}
	remotes, err := t.toSetUp(request)
	if err != nil {
		return nil, err
	}
	wanted := make([]Remote, len(remotes))
	for i, r := range remotes {
		if wanted[i], err = t.agree(r, request); err != nil {
			return nil, err
		}
	}
	if request.DryRun {
		return nil, nil
	}
	for i, r := range remotes {
		r.Level, r.IsAuto, r.ProofURL = wanted[i].Level, wanted[i].IsAuto, wanted[i].ProofURL
		r.IsStale = r.IsStale || wanted[i].IsStale
		if !slices.Contains(t.Remotes, r) {
			t.Remotes = append(t.Remotes, r)
		}
	}
	return remotes, t.save()
}

// toSetUp returns the remotes that a request changes. New ones are not yet among the team's.
func (t *team) toSetUp(request Request) ([]*Remote, error) {
	given := request.Remote
	if request.Level == "" && request.Auto == nil {
		return t.find(given)
	} else if request.Level == "" {
		return t.findOne(given)
	}
	if given == "" {
		known, err := t.findOne("")
		if err != nil || known[0].Name == "" || len(t.pushURLs(t.repo(), known[0].Name)) == 0 {
			return known, err
		}
		given = known[0].Name
	}
	remotes, err := t.named(given)
	if err != nil || len(remotes) > 0 && request.Level == None {
		return remotes, err
	}
	name, urls, err := t.resolve(given, request.Level)
	if err != nil {
		return nil, err
	}
	// An address that it no longer pushes to is only ever narrowed.
	remotes = slices.DeleteFunc(remotes, func(r *Remote) bool {
		return !slices.Contains(urls, r.URL) && r.Level.rank() <= request.Level.rank()
	})
	for _, url := range urls {
		if slices.ContainsFunc(remotes, func(r *Remote) bool { return r.URL == url }) {
			continue
		}
		if err := checkAddress(given, url); name == "" && err != nil {
			return nil, err
		}
		remotes = append(remotes, &Remote{Name: name, URL: url, Folder: folderOfClone(t.p), Level: None, Self: t.newMemberID()})
	}
	return remotes, nil
}

// agree returns a remote as the request would have it, after asking the user if more would be shared.
func (t *team) agree(r *Remote, request Request) (Remote, error) {
	wanted := *r
	wanted.Level = cmp.Or(request.Level, r.Level)
	wanted.IsStale = r.IsStale || wanted.Level != r.Level
	if request.Auto != nil {
		wanted.IsAuto = *request.Auto
	}
	isWider := wanted.Level.rank() > r.Level.rank()
	if isWider || r.Level == All && wanted.Level.needsProof() {
		wanted.ProofURL = t.originOtherThan(t.repo(), r.URL)
	}
	if !request.DryRun && !isWider && slices.Contains(t.Remotes, r) {
		return wanted, nil
	}
	preview, err := t.previewOnline(&wanted, request)
	if err != nil {
		return wanted, withoutSecrets(err)
	}
	if !request.Consent(preview) && !request.DryRun {
		return wanted, errors.New("nothing was sent or set up; answer y, or pass --yes")
	}
	return wanted, nil
}
