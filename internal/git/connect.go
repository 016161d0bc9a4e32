package git

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/lists"
)

const (
	// remoteName is the remote that each connection is configured as.
	remoteName = "backtrail-sync"
	// placeholder is that remote's address. Git rewrites an address only once, so turning
	// this one into the real one keeps the user's insteadOf rules from applying a second time.
	placeholder = "backtrail-sync:address"

	connectionKeys = `^(credential|http|protocol|ssh)\.|^core\.(sshcommand|askpass|gitproxy)$`
	remoteKeys     = `^remote\..*\.(proxy|proxyauthmethod|receivepack|uploadpack)$`
)

// A setting is one entry of git's configuration.
type setting struct{ key, value string }

// config returns the settings whose keys match a regular expression, in the order in which git reads them.
func (r Repo) config(ctx context.Context, pattern string) (settings []setting, err error) {
	entries, err := r.records(ctx, 10_000, "config", "-z", "--get-regexp", pattern)
	if isNo(err) {
		return nil, nil
	}
	for _, entry := range entries {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		settings = append(settings, setting{key, value})
	}
	return settings, err
}

// connect returns repo set up to reach the remote as the checkout would.
func (r Remote) connect(ctx context.Context, repo Repo) (Repo, error) {
	settings := []setting{
		{"remote." + remoteName + ".url", placeholder},
		{"url." + r.URL + ".insteadOf", placeholder},
		{"url." + r.URL + ".pushInsteadOf", placeholder},
	}
	if r.Name != "" {
		ofRemotes, err := r.From.config(ctx, remoteKeys)
		if err != nil {
			return repo, err
		}
		for _, s := range ofRemotes {
			if key, isOurs := strings.CutPrefix(s.key, "remote."+r.Name+"."); isOurs {
				settings = append(settings, setting{"remote." + remoteName + "." + key, s.value})
			}
		}
	}
	if repo.GitDir != r.From.GitDir {
		wanted, err := r.From.config(ctx, connectionKeys)
		if err != nil {
			return repo, err
		}
		present, err := repo.config(ctx, connectionKeys)
		if err != nil {
			return repo, err
		}
		settings = append(settings, overriding(present, wanted)...)
		// A command or a key file in those settings may be named from the top of the checkout.
		repo.Root = r.From.Root
	}
	repo.online = r.environment(settings)
	return repo, nil
}

// overriding returns the settings which, read after those that are present, have the effect of the wanted ones.
func overriding(present, wanted []setting) []setting {
	valuesOf := func(settings []setting, key string) []setting {
		return lists.Keep(settings, func(s setting) bool { return s.key == key })
	}
	// Helpers and headers add up to lists, which an empty value clears. All keys of helpers share one list.
	added := []setting{{"credential.helper", ""}}
	for i, s := range wanted {
		isCredential := strings.HasPrefix(s.key, "credential.")
		if !isCredential && slices.Equal(valuesOf(present, s.key), valuesOf(wanted, s.key)) {
			continue
		}
		if strings.HasSuffix(s.key, ".extraheader") && len(valuesOf(wanted[:i], s.key)) == 0 {
			added = append(added, setting{s.key, ""})
		}
		added = append(added, s)
	}
	return added
}

// environment keeps all that tells git how to connect, and drops what would point it at another repository.
func (r Remote) environment(settings []setting) []string {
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
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for _, s := range settings {
		// A setting may hold a token, which an argument would show to other users.
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, s.value))
		count++
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", count), "LC_ALL=C")
}
