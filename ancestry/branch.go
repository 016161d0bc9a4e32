package ancestry

import (
	"context"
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
	return branch == "" || slices.Contains(usualTrunks, branch) || branch == c.Repo().DefaultBranch()
}

// trunkNames has origin's default branch first. That is "" if there is none.
func (c Checkout) trunkNames() []string {
	return append([]string{c.Repo().DefaultBranch()}, usualTrunks...)
}

// A Trunk is a branch that others start from. The local branch and origin's may each have what the other lacks.
type Trunk struct {
	Name string
	Tips []string
}

// trunks returns those that the clone has, with origin's default branch first.
func (c Checkout) trunks() (trunks []Trunk) {
	for _, name := range c.trunkNames() {
		tips := []string{c.Repo().Ref("refs/heads/" + name), c.Repo().Ref("refs/remotes/origin/" + name)}
		tips = slices.DeleteFunc(slices.Compact(tips), func(tip string) bool { return tip == "" })
		if len(tips) > 0 && !slices.ContainsFunc(trunks, func(t Trunk) bool { return t.Name == name }) {
			trunks = append(trunks, Trunk{name, tips})
		}
	}
	return trunks
}

// Trunks returns the branches that work merges into. The HEAD of an origin that is somebody's worktree
// only says which branch was checked out there, so beside a usual trunk it does not count.
func (c Checkout) Trunks(ctx context.Context) []Trunk {
	trunks := c.trunks()
	if len(trunks) < 2 || slices.Contains(usualTrunks, trunks[0].Name) {
		return trunks
	}
	if host, path := c.Repo().Origin(ctx); host == "" && git.At(path).GitDir != "" {
		return trunks[1:]
	}
	return trunks
}

func (c Checkout) trunkTips() (tips []string) {
	for _, trunk := range c.trunks() {
		tips = append(tips, trunk.Tips...)
	}
	return tips
}

func (c Checkout) branchLog(branch string) []git.Move {
	return c.Repo().Reflog("refs/heads/" + branch)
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
	switch added := p.Checkout.Repo().Added(); {
	case errors.Is(err, sql.ErrNoRows):
		return digest(branch), nil
	case err == nil && added.UnixMilli() > lastUsed:
		return digest(branch, added.UTC().String()), nil
	}
	return topic, err
}
