package git

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/system"
)

// A Remote is another repository, reached with the settings and credentials that apply in a checkout.
type Remote struct {
	From Repo
	// Name is the clone's own name for it, if it has one. URL is final: no insteadOf is applied to it again.
	Name, URL string
	// MayPrompt lets git ask a person for a password.
	MayPrompt bool
}

// PushURLs returns where `git push` goes for one of the clone's remotes, or nothing if none has that name.
func (r Repo) PushURLs(ctx context.Context, name string) []string {
	// Git fails for a name that it does not know.
	urls, _ := r.output(ctx, nil, "remote", "get-url", "--push", "--all", "--", name)
	return urls
}

// PushURLFor returns where `git push ADDRESS` goes: the longest pushInsteadOf applies, or else the longest insteadOf.
func (r Repo) PushURLFor(ctx context.Context, address string) (string, error) {
	rules, err := r.config(ctx, `^url\..*insteadof$`)
	for _, suffix := range []string{".pushinsteadof", ".insteadof"} {
		longest, url := -1, ""
		for _, rule := range rules {
			base, isThisSort := strings.CutSuffix(rule.key, suffix)
			rest, applies := strings.CutPrefix(address, rule.value)
			if isThisSort && applies && len(rule.value) > longest {
				longest, url = len(rule.value), strings.TrimPrefix(base, "url.")+rest
			}
		}
		if url != "" {
			return url, nil
		}
	}
	return address, err
}

// FetchURLFor returns where `git fetch` goes for a remote's name or an address.
func (r Repo) FetchURLFor(ctx context.Context, given string) (string, error) {
	url, err := r.output(ctx, nil, "ls-remote", "--get-url", "--", given)
	return first(url), err
}

// RemoteBranches returns a remote's branches as the clone last saw them, under the names that they have there.
func (r Repo) RemoteBranches(ctx context.Context, name string) (Listing, error) {
	prefix := "refs/remotes/" + name + "/"
	listed, err := r.output(ctx, nil, "for-each-ref", "--format=%(objectname)%09%(refname)", prefix)
	branches := Listing{}
	for branch, commit := range parseListing(listed).Under(prefix) {
		branches["refs/heads/"+branch] = commit
	}
	return branches, err
}

// UserName returns git's user.name.
func (r Repo) UserName(ctx context.Context) string {
	name, _ := r.output(ctx, nil, "config", "--get", "user.name")
	return cmp.Or(first(name), os.Getenv("GIT_AUTHOR_NAME"))
}

// A Listing holds a remote's refs by their full names, and HEAD. An annotated tag gives its commit.
type Listing map[string]string

// Under returns the refs under a prefix, by the rest of their names.
func (l Listing) Under(prefix string) map[string]string {
	refs := map[string]string{}
	for ref, commit := range l {
		if name, isUnder := strings.CutPrefix(ref, prefix); isUnder {
			refs[name] = commit
		}
	}
	return refs
}

func parseListing(lines []string) Listing {
	listing := Listing{}
	for _, line := range lines {
		commit, ref, _ := strings.Cut(line, "\t")
		if IsCommitID(commit) {
			listing[strings.TrimSuffix(ref, "^{}")] = commit
		}
	}
	return listing
}

// List asks the remote for its branches and tags, and for the refs under a prefix.
func (r Remote) List(ctx context.Context, prefix string) (Listing, error) {
	repo, err := r.connect(ctx, r.From)
	if err != nil {
		return nil, err
	}
	lines, err := repo.output(ctx, nil, "ls-remote", "--", remoteName, "HEAD", "refs/heads/*", "refs/tags/*", prefix+"*")
	return parseListing(lines), err
}

var fetchOptions = []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"}

// Fetch makes a cache's refs under a prefix the same as the remote's.
func (r Remote) Fetch(ctx context.Context, into Cache, prefix string) error {
	repo, err := r.connect(ctx, into.repo)
	if err != nil {
		return err
	}
	args := append(slices.Clone(fetchOptions), "--prune")
	if paths.IsAbs(strings.TrimPrefix(r.URL, "file://")) {
		// For a folder this machine is the server too, and would search at length for deltas between unlike segments.
		args = append(args, "--upload-pack=git -c pack.window=0 -c core.packedGitLimit=32m -c core.packedGitWindowSize=8m upload-pack")
	}
	_, err = repo.output(ctx, nil, append(args, "--", remoteName, "+"+prefix+"*:"+prefix+"*")...)
	return err
}

// FetchAside downloads the commits behind some of the remote's refs into a folder, and writes nothing to the clone.
// The repository that it returns has the objects of both.
func (r Remote) FetchAside(ctx context.Context, folder string, refs []string) (Repo, error) {
	both := r.From
	both.settings = []string{
		"GIT_OBJECT_DIRECTORY=" + folder,
		"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + quoteForList(paths.Join(r.From.CommonDir(), "objects")),
	}
	if err := system.MakePrivateFolder(folder); err != nil {
		return both, err
	}
	repo, err := r.connect(ctx, both)
	if err != nil {
		return both, err
	}
	_, err = repo.output(ctx, refs, slices.Concat(fetchOptions, []string{"--no-write-fetch-head", "--stdin", "--", remoteName})...)
	return both, err
}

// quoteForList keeps a colon in a path from splitting one of git's lists of paths.
func quoteForList(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path) + `"`
}

// Push sets the remote's ref to a commit, provided that it still stands at expected.
func (r Remote) Push(ctx context.Context, from Cache, ref, commit, expected string) error {
	repo, err := r.connect(ctx, from.repo)
	if err != nil {
		return err
	}
	_, err = repo.output(ctx, nil, "push", "--quiet", "--no-verify", "--no-signed", "--no-follow-tags", "--no-recurse-submodules",
		"--force-with-lease="+ref+":"+expected, "--", remoteName, commit+":"+ref)
	return err
}
