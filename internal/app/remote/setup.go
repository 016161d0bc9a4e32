package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/app/remote/auto"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/text/hint"
)

// A Preview says what a sync would send to a remote, and who could read it.
type Preview struct {
	Remote, URL string
	Level       Level
	// Author is the name that it would go under.
	Author string
	Rows   map[index.Kind]int
	// Unsettled counts the rows that wait for their turn to end.
	Unsettled int
	TakesBack bool
	// Others counts the other members.
	Others int
}

var errNoRemote = hint.With(errors.New("no remote is set up for sync in this project, so nothing was sent"),
	"set one up, such as: backtrail sync --remote origin --share notes")

// find returns the remotes that a name means, which is all of them for none.
func (t *team) find(name string) ([]*Remote, error) {
	if len(t.Remotes) == 0 && name == "" {
		return nil, errNoRemote
	}
	if name == "" {
		return t.Remotes, nil
	}
	_, url := t.resolve(name)
	for _, r := range t.Remotes {
		if r.Name == name || r.URL == withoutPassword(url) {
			return []*Remote{r}, nil
		}
	}
	return nil, hint.With(fmt.Errorf("%s is not set up", withoutPassword(name)), "add --share none, notes, pushed or all; `backtrail sync --status` lists the others")
}

// findOne is find where there must be no doubt.
func (t *team) findOne(name string) (*Remote, error) {
	remotes, err := t.find(name)
	if err != nil {
		return nil, err
	}
	if len(remotes) > 1 {
		return nil, hint.With(errors.New("this project has more than one remote"), "name one with --remote; `backtrail sync --status` lists them")
	}
	return remotes[0], nil
}

// resolve returns a remote's name in the clone, if it has that one, and its address from any folder.
func (t *team) resolve(given string) (name, url string) {
	base, url := t.w.Absolute("."), given
	if configured := t.repo().RemoteURL(t.ctx, given); configured != "" {
		name, url, base = given, configured, t.p.Checkout.Root
	}
	// As for git, a colon before the first slash makes it a host's.
	if before, _, _ := strings.Cut(url, "/"); !strings.Contains(before, ":") && !filepath.IsAbs(url) {
		url = filepath.Join(base, url)
	}
	return name, url
}

func withoutPassword(address string) string {
	if u, err := url.Parse(address); err == nil && u.User != nil && strings.HasPrefix(u.Scheme, "http") {
		// A token often stands in the user's place.
		u.User = nil
		return u.String()
	}
	return address
}

// linkTo takes credentials from the clone's remote of that name. It does not follow the name to another address, to which nobody agreed.
func (t *team) linkTo(r *Remote, mayPrompt bool) git.Remote {
	link := git.Remote{From: t.repo(), URL: r.URL, MayPrompt: mayPrompt}
	if r.Name != "" && strings.HasPrefix(r.URL, "http") {
		if _, url := t.resolve(r.Name); withoutPassword(url) == r.URL {
			link.URL = url
		}
	}
	return link
}

// choose returns the remotes of a request, after setting one up if it says so.
func (t *team) choose(request Request) ([]*Remote, error) {
	if request.Level != "" || request.Auto != nil {
		r, err := t.setUp(request)
		return []*Remote{r}, err
	}
	remotes, err := t.find(request.Remote)
	remotes = slices.DeleteFunc(slices.Clone(remotes), func(r *Remote) bool { return request.OnlyAuto && !r.IsAuto })
	for i := 0; err == nil && request.DryRun && i < len(remotes); i++ {
		var preview Preview
		if preview, err = t.preview(remotes[i]); err == nil {
			request.Consent(preview)
		}
	}
	return remotes, err
}

func (t *team) setUp(request Request) (*Remote, error) {
	r, err := t.findOne(request.Remote)
	if request.Level == "" || request.Remote == "" {
		if err != nil {
			return nil, err
		}
	} else if name, url := t.resolve(request.Remote); r == nil || r.URL != withoutPassword(url) {
		if name == "" && withoutPassword(url) != url {
			return nil, hint.With(errors.New("the address has credentials in it, which would be stored in clear"), "leave them to git's credential helper, or name a remote of the clone")
		}
		if name == "" && !strings.ContainsAny(request.Remote, "/:") && !workspace.Exists(url) && !workspace.Exists(url+".git") {
			return nil, hint.With(fmt.Errorf("this clone has no remote called %s", request.Remote), "`git remote` lists them; an address will do too")
		}
		r = &Remote{Name: name, URL: withoutPassword(url), Level: None, Members: map[string]*Member{}, Self: newMemberName()}
	}
	wanted := *r
	wanted.Level = cmp.Or(request.Level, r.Level)
	wanted.IsStale = r.IsStale || wanted.Level != r.Level
	if request.Auto != nil {
		wanted.IsAuto = *request.Auto
	}
	isNew := !slices.Contains(t.Remotes, r)
	if request.DryRun || isNew || wanted.Level.rank() > r.Level.rank() {
		if err := t.askConsent(&wanted, request); err != nil || request.DryRun {
			return r, err
		}
	}
	// Working out the preview may have marked segments.
	r.Level, r.IsAuto, r.IsStale = wanted.Level, wanted.IsAuto, r.IsStale || wanted.IsStale
	if isNew {
		t.Remotes = append(t.Remotes, r)
	}
	return r, t.save()
}

func (t *team) askConsent(r *Remote, request Request) error {
	tips, err := list(t.ctx, t.linkTo(r, request.MayPrompt))
	if err != nil {
		return withoutSecrets(err)
	}
	preview, err := t.preview(r)
	if err != nil {
		return err
	}
	delete(tips, r.Self)
	preview.Others = len(tips)
	if !request.Consent(preview) && !request.DryRun {
		return errors.New("nothing was sent or set up; answer y, or pass --yes")
	}
	return nil
}

// preview composes what would be sent, and sends nothing.
func (t *team) preview(r *Remote) (Preview, error) {
	var err error
	if len(t.Remotes) > 0 {
		err = t.collectChanges()
	}
	if err == nil && r.Level == Pushed {
		err = t.findPushed()
	}
	d := &draft{composer: t.newComposer(r), isWhole: true}
	if dir := t.cacheDir(r); err == nil && r.Tip != "" && workspace.Exists(dir) {
		cache, cacheErr := git.OpenCache(t.ctx, dir, r.Tip)
		// A cache that lacks the last commit only makes all rows count as new.
		if known, draftErr := t.newDraft(r, cache, r.IsStale); cacheErr == nil && draftErr == nil {
			d = known
		}
	}
	if err == nil {
		err = d.fill(r.Dirty, func(string, []byte) {})
	}
	return Preview{
		Remote: r.Label(), URL: r.URL, Level: r.Level, Author: t.author(), Rows: d.fresh, Unsettled: d.unsettled, TakesBack: d.takesBack, Others: len(r.Members),
	}, err
}

// A Status is a remote as this store last saw it, and what is waiting to go there.
type Status struct {
	Preview
	IsAuto  bool
	Synced  time.Time
	Members []Member
}

// Statuses tells of each remote without using the network.
func Statuses(ctx context.Context, w *workspace.Workspace) (all []Status, err error) {
	err = withTeam(ctx, w, func(t *team) error {
		for _, r := range t.Remotes {
			preview, err := t.preview(r)
			if err != nil {
				return err
			}
			status := Status{Preview: preview, IsAuto: r.IsAuto, Synced: r.Synced}
			for _, m := range r.Members {
				if m.HasRows {
					status.Members = append(status.Members, *m)
				}
			}
			slices.SortFunc(status.Members, func(a, b Member) int { return cmp.Or(strings.Compare(a.Author, b.Author), a.Read.Compare(b.Read)) })
			all = append(all, status)
		}
		return nil
	})
	return all, err
}

// Leave removes this store's ref from a remote, and the remote from the project. What was received stays.
func Leave(ctx context.Context, w *workspace.Workspace, request Request) (label string, err error) {
	err = withTeam(ctx, w, func(t *team) error {
		r, err := t.findOne(request.Remote)
		if err != nil {
			return err
		}
		label = r.Label()
		if request.DryRun {
			return nil
		}
		link := t.linkTo(r, request.MayPrompt)
		tips, err := list(ctx, link)
		if err != nil {
			return withoutSecrets(err)
		}
		r.checkSelf(tips)
		if r.Tip != "" {
			cache, err := git.OpenCache(ctx, t.cacheDir(r), r.Tip)
			if err == nil {
				err = link.Push(ctx, cache, refPrefix+r.Self, "", r.Tip)
			}
			if err != nil {
				return withoutSecrets(err)
			}
		}
		t.Remotes = slices.DeleteFunc(t.Remotes, func(other *Remote) bool { return other == r })
		return errors.Join(os.RemoveAll(t.cacheDir(r)), t.save(), t.noteAuto())
	})
	return label, err
}

func (t *team) noteAuto() error {
	return auto.SignOf(t.w.Store, t.p.ID).Set(slices.ContainsFunc(t.Remotes, func(r *Remote) bool { return r.IsAuto }))
}

// InBackground is the sync that a session's start launches. Its problems go to the log.
func InBackground(ctx context.Context, w *workspace.Workspace) {
	ctx, cancel := context.WithTimeout(ctx, auto.Limit)
	defer cancel()
	w.Guard(workspace.SyncLog, func() error {
		_, err := Sync(ctx, w, Request{OnlyAuto: true})
		return err
	})
}
