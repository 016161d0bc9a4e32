package conversation

import (
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/toolchain"
)

// Commits returns those that the commands among rows made, oldest first. A commit that was amended is replaced.
func Commits(rows []index.Row) (commits []toolchain.Commit) {
	for _, row := range rows {
		// Parsing a command is most of the cost, and few call git.
		if !strings.Contains(row.Command, "git") {
			continue
		}
		for _, commit := range toolchain.NewRun(row.Command).Commits(row.Output(), row.Passed()) {
			if commit.Amends && len(commits) > 0 {
				commits = commits[:len(commits)-1]
			}
			commits = append(commits, commit)
		}
	}
	return commits
}
