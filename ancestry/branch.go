package ancestry

import (
	"database/sql"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git"
)

// A trunk is a branch that others start from. Any other branch is a topic.
var usualTrunks = []string{"main", "master", "trunk", "develop"}

// IsTrunk reports whether others start from a branch. It is also true of a detached HEAD, which has no branch.
func (c Checkout) IsTrunk(branch string) bool {
	return branch == "" || slices.Contains(usualTrunks, branch) || branch == c.repo().DefaultBranch()
}

// trunkNames has origin's default branch first. That is "" if there is none.
func (c Checkout) trunkNames() []string {
	return append([]string{c.repo().DefaultBranch()}, usualTrunks...)
}

func (c Checkout) trunkTips() (tips []string) {
	for _, name := range c.trunkNames() {
		for _, prefix := range []string{"refs/heads/", "refs/remotes/origin/"} {
			if tip := c.repo().Ref(prefix + name); tip != "" {
				tips = append(tips, tip)
			}
		}
	}
	return tips
}

func (c Checkout) branchLog(branch string) []git.Move {
	return c.repo().Reflog("refs/heads/" + branch)
}

// unknownTopic stands for the identity of a branch whose creation has left its reflog.
const unknownTopic = "?"

// topicOf returns a branch's identity and when it was created. The identity is
// its first name and the creation entry, so it follows a rename and not a reused name.
func topicOf(branch string, log []git.Move) (topic string, created int64) {
	if len(log) == 0 || !strings.HasPrefix(log[0].Message, "branch: Created from") {
		return unknownTopic, 0
	}
	creation := log[0]
	for _, entry := range slices.Backward(log) {
		if strings.HasPrefix(entry.Message, "Branch: copied ") {
			creation = entry
			break
		}
		if from, _, ok := entry.ChangesBranch(); ok {
			branch = from
		}
	}
	return digest(branch, creation.Commit, strconv.FormatInt(creation.Time, 10)), creation.Time
}

// topicByName falls back on the identity that the name last had. A bare clone logs no branch's
// creation, so there a worktree that was added since then stands for a new branch.
func (p *Project) topicByName(branch string) (topic string, err error) {
	var lastUsed int64
	err = p.db.QueryRow("SELECT topic, time FROM work WHERE project = ? AND branch = ? AND topic <> '' ORDER BY time DESC LIMIT 1",
		p.ID, branch).Scan(&topic, &lastUsed)
	switch added := p.Checkout.repo().Added(); {
	case errors.Is(err, sql.ErrNoRows):
		return digest(branch), nil
	case err == nil && added.UnixMilli() > lastUsed:
		return digest(branch, added.UTC().String()), nil
	}
	return topic, err
}
