package gitsync

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

// pushURLs returns where `git push` goes for a remote of a clone, in a form that holds in any folder.
func (t *team) pushURLs(clone git.Repo, name string) []string {
	urls := clone.PushURLs(t.ctx, name)
	for i := range urls {
		urls[i] = anchored(clone.Root, urls[i])
	}
	return urls
}

func anchored(folder, address string) string {
	// As for git, a colon before the first slash makes it a host's.
	if before, _, _ := strings.Cut(address, "/"); !strings.Contains(before, ":") && !paths.IsAbs(address) {
		return paths.Join(folder, address)
	}
	return address
}

func withoutPassword(address string) string {
	if u, err := url.Parse(address); err == nil && u.User != nil && strings.HasPrefix(u.Scheme, "http") {
		// A token often stands in the user's place.
		u.User = nil
		return u.String()
	}
	return address
}

// resolve returns the addresses that a name or an address stands for, without passwords.
// They are those of `git push`, or of `git fetch` for a store that only receives.
func (t *team) resolve(given string, level Level) (name string, urls []string, err error) {
	folder := t.p.Checkout.Root
	if urls = t.pushURLs(t.repo(), given); len(urls) > 0 {
		name = given
	} else {
		folder = t.w.Absolute(".")
		address, err := t.repo().PushURLFor(t.ctx, given)
		if err != nil {
			return "", nil, err
		}
		urls = []string{address}
	}
	if level == None {
		address, err := t.repo().FetchURLFor(t.ctx, given)
		if err != nil {
			return "", nil, err
		}
		urls = []string{address}
	}
	for i := range urls {
		urls[i] = withoutPassword(anchored(folder, urls[i]))
	}
	return name, urls, nil
}

// checkAddress refuses what cannot be set up as an address of its own.
func checkAddress(given, address string) error {
	if withoutPassword(given) != given {
		return hint.With(errors.New("the address has credentials in it, which would be stored in clear"),
			"leave them to git's credential helper, or name a remote of the clone")
	}
	if !strings.ContainsAny(given, "/:") && !paths.Exists(address) && !paths.Exists(address+".git") {
		return hint.With(fmt.Errorf("this clone has no remote called %s", given), "`git remote` lists them; an address will do too")
	}
	return nil
}

// linkTo reaches an address with the credentials of the clone's remote, as long as that name still leads there.
func (t *team) linkTo(name, address string, mayPrompt bool) git.Remote {
	link := git.Remote{From: t.repo(), URL: address, MayPrompt: mayPrompt}
	if name == "" {
		return link
	}
	candidates := t.pushURLs(t.repo(), name)
	if !slices.Contains(candidates, address) {
		// If git cannot say, the address is tried as it is.
		forFetch, _ := t.repo().FetchURLFor(t.ctx, name)
		candidates = append(candidates, forFetch)
	}
	for _, candidate := range candidates {
		if withoutPassword(candidate) == address {
			link.Name, link.URL = name, candidate
			break
		}
	}
	return link
}

// movedTo returns where a remote's name pushes now, if that is no longer the address which the user agreed to.
func (t *team) movedTo(r *Remote) string {
	if r.Name == "" {
		return ""
	}
	clones := []git.Repo{t.repo()}
	if r.Folder != folderOfClone(t.p) && paths.Exists(r.Folder) {
		// Another clone of the project may spell the address differently.
		clones = append(clones, git.At(r.Folder))
	}
	now := ""
	for _, clone := range clones {
		for _, address := range t.pushURLs(clone, r.Name) {
			if now = withoutPassword(address); now == r.URL {
				return ""
			}
		}
	}
	return now
}

// originOtherThan returns where a clone's origin pushes, unless that is the given address.
func (t *team) originOtherThan(clone git.Repo, address string) string {
	if clone.GitDir == "" {
		return ""
	}
	urls := t.pushURLs(clone, "origin")
	if len(urls) == 0 || slices.ContainsFunc(urls, func(url string) bool { return withoutPassword(url) == address }) {
		return ""
	}
	return withoutPassword(urls[0])
}
