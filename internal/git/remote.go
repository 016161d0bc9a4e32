package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Remote is another repository, reached with the settings and credentials that apply in a checkout.
type Remote struct {
	From Repo
	URL  string
	// MayPrompt lets git ask a person for a password.
	MayPrompt bool
}

// RemoteURL returns the address of one of the clone's remotes, or "" if none has that name.
func (r Repo) RemoteURL(ctx context.Context, name string) string {
	// Git fails for a name that it does not know.
	url, _ := r.output(ctx, nil, "remote", "get-url", "--", name)
	return first(url)
}

// UserName returns git's user.name.
func (r Repo) UserName(ctx context.Context) string {
	name, _ := r.output(ctx, nil, "config", "--get", "user.name")
	return cmp.Or(first(name), os.Getenv("GIT_AUTHOR_NAME"))
}

// PushedTips returns the commits of the remote-tracking branches.
func (r Repo) PushedTips(ctx context.Context) ([]string, error) {
	tips, err := r.output(ctx, nil, "for-each-ref", "--format=%(objectname)", "refs/remotes")
	slices.Sort(tips)
	return slices.Compact(tips), err
}

// environment keeps all that tells git how to connect, and drops what would point it at another repository.
func (r Remote) environment() []string {
	dropped := []string{
		"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
		"GIT_NAMESPACE", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_QUARANTINE_PATH", "GIT_CONFIG",
	}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(dropped, name)
	})
	if !r.MayPrompt {
		env = append(env, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never")
	}
	return append(env, "LC_ALL=C")
}

// Refs returns the remote's refs under a prefix, by the rest of their names.
func (r Remote) Refs(ctx context.Context, prefix string) (map[string]string, error) {
	r.From.online = r.environment()
	listed, err := r.From.output(ctx, nil, "ls-remote", "--refs", "--", r.URL, prefix+"*")
	return refsIn(listed, prefix), err
}

func refsIn(listed []string, prefix string) map[string]string {
	refs := map[string]string{}
	for _, line := range listed {
		commit, ref, _ := strings.Cut(line, "\t")
		if name, isOurs := strings.CutPrefix(ref, prefix); isOurs && IsCommitID(commit) {
			refs[name] = commit
		}
	}
	return refs
}

// connectionSettings returns the entries of git's configuration that bear on reaching a remote, each as its key, a newline and its value.
func (r Repo) connectionSettings(ctx context.Context) ([]string, error) {
	entries, err := r.records(ctx, 1000, "config", "-z", "--get-regexp", `^(credential|http|url|protocol|ssh)\.|^core\.(sshcommand|askpass|gitproxy)$`)
	if isNo(err) {
		return nil, nil
	}
	return entries, err
}

// from returns a cache that connects as the checkout would, though git reads some settings only there.
func (r Remote) from(ctx context.Context, c Cache) (Repo, error) {
	wanted, wantedErr := r.From.connectionSettings(ctx)
	present, err := c.repo.connectionSettings(ctx)
	repo := c.repo
	repo.online = r.environment()
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for _, entry := range wanted {
		if slices.Contains(present, entry) {
			continue
		}
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		// These may hold a token, which an argument would show to other users.
		repo.online = append(repo.online, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value))
		count++
	}
	repo.online = append(repo.online, fmt.Sprint("GIT_CONFIG_COUNT=", count))
	return repo, cmp.Or(wantedErr, err)
}

// Fetch makes a cache's refs under a prefix the same as the remote's.
func (r Remote) Fetch(ctx context.Context, into Cache, prefix string) error {
	repo, err := r.from(ctx, into)
	if err != nil {
		return err
	}
	args := []string{"fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"}
	if filepath.IsAbs(strings.TrimPrefix(r.URL, "file://")) {
		// For a folder this machine is the server too, and would search at length for deltas between unlike segments.
		args = append(args, "--upload-pack=git -c pack.window=0 -c core.packedGitLimit=32m -c core.packedGitWindowSize=8m upload-pack")
	}
	_, err = repo.output(ctx, nil, append(args, "--", r.URL, "+"+prefix+"*:"+prefix+"*")...)
	return err
}

// Push sets the remote's ref to a commit, or deletes it for none, provided that it still stands at expected.
func (r Remote) Push(ctx context.Context, from Cache, ref, commit, expected string) error {
	repo, err := r.from(ctx, from)
	if err == nil {
		_, err = repo.output(ctx, nil, "push", "--quiet", "--no-verify", "--no-signed", "--no-follow-tags", "--no-recurse-submodules",
			"--force-with-lease="+ref+":"+expected, "--", r.URL, commit+":"+ref)
	}
	return err
}
