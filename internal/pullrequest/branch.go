package pullrequest

import (
	"fmt"
	"slices"
)

// A branch's name may be used again. Its topic, which each store gives it, is not.
type topics struct {
	ofStamp map[string]string
	// wanted has the pull request's topics for each store whose rows show them.
	wanted map[string][]string
}

func (k *work) topicOf(t *turn) string {
	if len(t.edits) > 0 {
		return k.topics.ofStamp[t.edits[len(t.edits)-1].Stamp]
	}
	return k.topics.ofStamp[t.Rows[0].Stamp]
}

func (k *work) findTopics(turns []*turn) (err error) {
	if k.topics.ofStamp, err = k.blamer.Project.Topics(); err != nil {
		return fmt.Errorf("read the branches: %w", err)
	}
	k.topics.wanted = map[string][]string{}
	if c := k.blamer.Project.Checkout; c.Branch == k.branch && k.merge.ID == "" {
		k.topics.wanted[""] = []string{c.Topic}
	}
	for _, t := range turns {
		if origin := t.Rows[0].Origin; t.branch() == k.branch && k.holds(t) {
			k.topics.wanted[origin] = append(k.topics.wanted[origin], k.topicOf(t))
		}
	}
	return nil
}

func (k *work) isOnBranch(t *turn) bool {
	topic, wanted := k.topicOf(t), k.topics.wanted[t.Rows[0].Origin]
	return k.branch != "" && t.branch() == k.branch && (topic == "" || wanted == nil || slices.Contains(wanted, topic))
}

// onlyBranchOf returns the branch on which all the work that the commits hold was done, unless that is a trunk.
func (k *work) onlyBranchOf(turns []*turn) (branch string) {
	for _, t := range turns {
		if k.isTooLate(t) || !k.holds(t) {
			continue
		}
		if branch != "" && t.branch() != branch {
			return ""
		}
		branch = t.branch()
	}
	if k.resolver.isTrunk(branch) {
		return ""
	}
	return branch
}
