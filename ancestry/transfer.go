package ancestry

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// Work is what another store needs to give a row the same visibility.
type Work struct {
	Stamp string `json:"stamp,omitempty"`
	// Marks identify the project in any clone; see [Find].
	Marks []string `json:"marks,omitempty"`
	// Records describe the stamp and the work that it goes with.
	Records []Record `json:"records,omitempty"`
}

// A Record describes one stamp. It holds hashes of lines, never their text.
type Record struct {
	Stamp  string `json:"stamp"`
	Branch string `json:"branch,omitempty"`
	Topic  string `json:"topic,omitempty"`
	// Time is when the work was recorded, in Unix milliseconds. HeadTime is its commit's, in seconds.
	Time     int64  `json:"time,omitempty"`
	HeadTime int64  `json:"head_time,omitempty"`
	Identity string `json:"identity,omitempty"`
	Undoes   string `json:"undoes,omitempty"`
	Lines    []byte `json:"lines,omitempty"`
	Links    []Link `json:"links,omitempty"`
	// Uncommitted is set between the members of a team, for a draft that was last seen so.
	Uncommitted bool `json:"uncommitted,omitempty"`
}

func (w *work) record() Record {
	return Record{
		Stamp: w.stamp, Branch: w.branch, Topic: w.topic, Time: w.time, HeadTime: w.headTime,
		Identity: w.identity, Undoes: w.undoes, Lines: w.lines.Bytes(), Links: w.links,
	}
}

// A Link names a commit that carries work, or later work that overwrote it.
type Link struct {
	Target   string `json:"target"`
	Identity string `json:"identity,omitempty"`
}

// Export returns a function that gives the work for each stamp of a project.
// A record is given only once, with the first stamp that needs it.
func Export(db *sql.DB, project string) (func(stamp string) Work, error) {
	l, err := loadAll(db, project)
	if err != nil {
		return nil, err
	}
	marks, err := l.Marks()
	topics := map[string][]*work{}
	for _, w := range l.work {
		if w.topic != "" {
			topics[w.topic] = append(topics[w.topic], w)
		}
	}
	given := map[*work]bool{nil: true}
	return func(stamp string) Work {
		out := Work{Stamp: stamp, Marks: marks}
		for queue := []*work{l.byStamp[stamp]}; len(queue) > 0; queue = queue[1:] {
			w := queue[0]
			if given[w] {
				continue
			}
			if whole := topics[w.topic]; whole != nil {
				// A topic goes out in its order, which the Follow rule depends on.
				delete(topics, w.topic)
				queue = slices.Insert(queue, 1, whole...)
				continue
			}
			given[w] = true
			out.Records = append(out.Records, w.record())
			queue = append(queue, l.byStamp[w.head])
			for _, link := range w.links {
				queue = append(queue, l.byStamp[link.Target])
			}
		}
		return out
	}, err
}

// Import makes stamps from elsewhere known. What is known already stays as it is, except that an old session gains lines.
func (p *Project) Import(ctx context.Context, records []Record) error {
	return p.bringIn(ctx, records, "")
}

// bringIn enters records as the work of a worktree, which is empty or [Elsewhere].
func (p *Project) bringIn(ctx context.Context, records []Record, worktree string) error {
	isFromMember := worktree == Elsewhere
	var added []*work
	var undescribed []string
	past := map[string]*work{}
	for _, r := range records {
		w := &work{
			stamp: r.Stamp, head: Commit(r.Stamp), branch: r.Branch, topic: r.Topic, time: r.Time, headTime: r.HeadTime,
			identity: r.Identity, undoes: r.Undoes, lines: lines.FromBytes(r.Lines), links: r.Links,
			worktree: worktree, uncommitted: isFromMember && r.Uncommitted,
		}
		slices.Sort(w.lines)
		if earlier := past[w.stamp]; earlier != nil {
			earlier.lines, earlier.links = earlier.lines.With(w.lines).Sample(), append(earlier.links, w.links...)
			continue
		}
		var stored []byte
		var headTime int64
		var owner string
		err := p.db.QueryRow("SELECT lines, head_time, worktree FROM work WHERE project = ? AND stamp = ?", p.ID, w.stamp).Scan(&stored, &headTime, &owner)
		isKnown := err == nil
		switch {
		case err != nil && !errors.Is(err, sql.ErrNoRows):
			return err
		case isKnown && isFromMember && owner != Elsewhere:
			continue
		case w.isPast():
			w.lines, w.headTime, past[w.stamp] = w.lines.With(lines.FromBytes(stored)).Sample(), min(w.headTime, cmp.Or(headTime, w.headTime)), w
		case isKnown && (!isFromMember || len(w.lines) == 0):
			// Work with nil lines leaves the stored record alone, so only its links are added.
			w.lines = nil
		case w.identity == "" && git.IsCommitID(w.stamp):
			undescribed = append(undescribed, w.stamp)
		}
		added = append(added, w)
	}
	unmerged := p.Checkout.unmerged(ctx, p.withoutKnownMerged(ctx, undescribed))
	for batch := range slices.Chunk(added, 1000) {
		err := transact(ctx, p.db, func(tx *sql.Tx) error {
			revision, err := p.nextRevision(tx)
			for _, w := range batch {
				w.revision = revision
				if unmerged[w.stamp] {
					w.lines = nil
				}
				if err == nil {
					err = p.saveWork(tx, w)
				}
				if err == nil && isFromMember && w.branch != "" {
					// A branch's name comes only once the branch is pushed.
					_, err = tx.Exec("UPDATE work SET branch = ? WHERE project = ? AND stamp = ? AND branch = ''", w.branch, p.ID, w.stamp)
				}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// A long import reads the trunk's whole history once it has asked git this often, since each question walks much of it.
const asksBeforeReading = 3

// withoutKnownMerged leaves out the commits that are known to be on a trunk.
func (p *Project) withoutKnownMerged(ctx context.Context, commits []string) []string {
	if len(commits) == 0 || p.Checkout.GitDir == "" {
		return commits
	}
	if p.asks++; p.asks == asksBeforeReading {
		// After a failure, git is asked about each as before.
		p.onTrunk, _ = p.Checkout.repo().Reachable(ctx, p.Checkout.trunkTips())
	}
	return slices.DeleteFunc(commits, p.onTrunk.Has)
}

// unmerged returns the commits that no trunk has. Only those can still be
// rewritten, so only their lines are worth reading.
func (c Checkout) unmerged(ctx context.Context, commits []string) map[string]bool {
	set := map[string]bool{}
	if c.GitDir == "" || len(commits) == 0 {
		return set
	}
	if trunks := c.trunkTips(); len(trunks) > 0 {
		ids, err := c.repo().History(ctx, commits, trunks)
		if err != nil {
			// Reading too many is only slow.
			ids = commits
		}
		for _, id := range ids {
			set[id] = true
		}
	}
	return set
}
