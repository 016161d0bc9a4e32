package toolchain

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

// A Commit is one that a command made. ID is empty if git did not print it.
type Commit struct {
	ID, Subject string
	Amends      bool
}

var announcement = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\[[^\]\n]+ ([0-9a-f]{7,})\] (.+)$`) })

// Commits returns those that the run made, by git's own word, or else by the messages that it was given.
func (r Run) Commits(output string, passed bool) (commits []Commit) {
	var given []Commit
	for _, call := range r.Calls {
		if call.Program() == "git" && lists.IsOneOf(subcommand(call), "commit", "revert", "cherry-pick") && !hasFlag(call, "--dry-run") {
			given = append(given, Commit{Subject: subjectOf(call), Amends: hasFlag(call, "--amend")})
		}
	}
	if len(given) == 0 {
		return nil
	}
	for i, found := range announcement().FindAllStringSubmatch(output, -1) {
		commits = append(commits, Commit{found[1], found[2], i < len(given) && given[i].Amends})
	}
	if len(commits) > 0 || !passed || strings.Contains(output, "nothing to commit") {
		return commits
	}
	return slices.DeleteFunc(given, func(c Commit) bool { return c.Subject == "" })
}

func subjectOf(call shell.Call) string {
	message := call.Input
	for i, arg := range slices.Backward(call.Args[:len(call.Args)-1]) {
		// The flag may come last in a cluster, as in -qam.
		if arg == "--message" || strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, "m") {
			message = call.Args[i+1]
		}
	}
	if strings.HasPrefix(message, "$(cat <<") {
		_, message, _ = strings.Cut(message, "\n")
	}
	subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return subject
}

// Changes reports whether the run may have changed something, other than by staging and committing.
func (r Run) Changes() bool {
	return slices.ContainsFunc(r.Calls, func(call shell.Call) bool {
		isCommit := call.Program() == "git" && (subcommand(call) == "add" || subcommand(call) == "commit")
		return !isCommit && !IsCheck(call) && !IsReadOnly([]shell.Call{call})
	})
}
