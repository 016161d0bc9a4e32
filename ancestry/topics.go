package ancestry

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// Topics returns the identity of the topic branch of each stamp that is on one.
func (p *Project) Topics() (map[string]string, error) {
	topics := map[string]string{}
	err := eachRow(p.db, func(rows *sql.Rows) error {
		var stamp, topic string
		err := rows.Scan(&stamp, &topic)
		topics[stamp] = topic
		return err
	}, "SELECT stamp, topic FROM work WHERE project = ? AND topic <> ''", p.ID)
	return topics, err
}

// TopicCommits says what was committed on each topic branch. The zero value knows of nothing.
type TopicCommits struct {
	repo git.Repo
	// These are oldest first. They have no copy, such as a cherry-pick, of another topic's commit.
	byTopic map[string][]*work
	byPath  map[lines.Path][]*work
	// whole has the lines of the commits that git was asked about.
	whole map[string]lines.Set
}

// TopicCommits reads the commits of all the project's topics, with those made since the last hook. It saves nothing.
func (p *Project) TopicCommits(ctx context.Context) (TopicCommits, error) {
	l, err := p.load()
	if err != nil {
		return TopicCommits{}, err
	}
	l.read("topic <> '' AND stamp = head")
	if p.Checkout.Head != "" {
		l.catchUp()
		if _, err := l.catchUpBranches(ctx); err != nil {
			return TopicCommits{}, err
		}
		if err := l.describe(ctx); err != nil {
			return TopicCommits{}, err
		}
	}
	t := TopicCommits{p.Checkout.Repo(), map[string][]*work{}, map[lines.Path][]*work{}, map[string]lines.Set{}}
	firstOn := map[string]string{}
	for _, w := range l.work {
		identity, _, _ := strings.Cut(w.identity, ":")
		isCopy := identity != "" && firstOn[identity] != "" && firstOn[identity] != w.topic
		if w.isOnTrunk() || !w.isCommit() || isCopy {
			continue
		}
		firstOn[identity] = w.topic
		t.byTopic[w.topic] = append(t.byTopic[w.topic], w)
		for path := range w.lines.ByFile() {
			t.byPath[path] = append(t.byPath[path], w)
		}
	}
	return t, l.err
}

// Into returns the topics with a commit that went into a change: one of which it has half the lines.
func (t TopicCommits) Into(change lines.Set) (topics []string) {
	for path := range change.ByFile() {
		for _, w := range t.byPath[path] {
			if !slices.Contains(topics, w.topic) && w.lines.HalfIn(change) {
				topics = append(topics, w.topic)
			}
		}
	}
	return topics
}

// Lines returns what a topic's commits up to a time, in seconds, did to a file.
func (t TopicCommits) Lines(ctx context.Context, topic string, until int64, path lines.Path) (net lines.Set, err error) {
	var unread []string
	for _, w := range t.byTopic[topic] {
		if _, isRead := t.whole[w.stamp]; !isRead {
			// The ledger's sample must do for a commit that git no longer has.
			t.whole[w.stamp] = w.lines
			unread = append(unread, w.stamp)
		}
	}
	_, err = t.repo.ReadCommits(ctx, unread, func(c *git.Commit) { t.whole[c.ID] = c.Net() })
	for _, w := range t.byTopic[topic] {
		if w.headTime <= until {
			net = net.Then(t.whole[w.stamp].Filter(func(line lines.Line) bool { return line.Path() == path }))
		}
	}
	return net, err
}
