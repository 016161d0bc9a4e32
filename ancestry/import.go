package ancestry

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// Elsewhere stands in for the worktree of work that a teammate sent. It is stored, so it cannot be reworded.
const Elsewhere = "another member's checkout"

// Import makes stamps from an export or an old transcript known.
// What is known already stays as it is, except that an old session gains lines.
func (p *Project) Import(ctx context.Context, records []Record) error {
	return p.addRecords(ctx, records, "")
}

// Receive is [Project.Import] for what a teammate sends again and again.
// A record replaces the one that was received before, and never touches this store's own work.
func (p *Project) Receive(ctx context.Context, records []Record) error {
	return p.addRecords(ctx, lists.Without(records, Record.isMalformed), Elsewhere)
}

func (r Record) isMalformed() bool {
	const maxNames = 2048
	isBadStamp := func(stamp string) bool { return stamp == "" || strings.Trim(stamp, "0123456789abcdef+~") != "" }
	isBadLink := func(link Link) bool { return isBadStamp(link.Target) || strings.Contains(link.Identity, ",") }
	isTooLarge := len(r.Lines) > 8*lines.MaxSample || len(r.Branch)+len(r.Topic)+len(r.Identity)+len(r.Undoes) > maxNames
	return isTooLarge || isBadStamp(r.Stamp) || slices.ContainsFunc(r.Links, isBadLink)
}

// addRecords enters records as the work of a worktree, which is empty or [Elsewhere].
func (p *Project) addRecords(ctx context.Context, records []Record, worktree string) error {
	var added []*work
	var withoutLines []string
	past := map[string]*work{}
	for _, r := range records {
		w := r.work(worktree)
		if earlier := past[w.stamp]; earlier != nil {
			earlier.lines = earlier.lines.With(w.lines).Sample()
			earlier.links = append(earlier.links, w.links...)
			continue
		}
		stored, err := p.storedWork(w.stamp)
		if err != nil {
			return fmt.Errorf("read the stored git work: %w", err)
		}
		isFromMember := worktree == Elsewhere
		switch {
		case stored != nil && isFromMember && stored.worktree != Elsewhere:
			continue
		case w.isPast():
			w.mergePast(stored)
			past[w.stamp] = w
		case stored != nil && (!isFromMember || len(w.lines) == 0):
			// Work with nil lines leaves the stored record alone, so only its links are added.
			w.lines = nil
		case w.identity == "" && git.IsCommitID(w.stamp):
			withoutLines = append(withoutLines, w.stamp)
		}
		added = append(added, w)
	}
	unmerged := p.unmerged(ctx, withoutLines)
	for _, w := range added {
		if unmerged[w.stamp] {
			// The next scan asks git for them.
			w.lines = nil
		}
	}
	for batch := range slices.Chunk(added, 1000) {
		if err := transact(ctx, p.db, func(tx *sql.Tx) error { return p.saveImported(tx, batch) }); err != nil {
			return err
		}
	}
	return nil
}

func (r Record) work(worktree string) *work {
	w := &work{
		stamp: r.Stamp, head: Commit(r.Stamp), branch: r.Branch, topic: r.Topic, time: r.Time, headTime: r.HeadTime,
		identity: r.Identity, undoes: r.Undoes, lines: lines.FromBytes(r.Lines), links: r.Links,
		worktree: worktree, uncommitted: worktree == Elsewhere && r.Uncommitted,
	}
	slices.Sort(w.lines)
	return w
}

// storedWork returns only the fields that an import compares, or nil.
func (p *Project) storedWork(stamp string) (*work, error) {
	var w work
	var hashes []byte
	err := p.db.QueryRow("SELECT lines, head_time, worktree FROM work WHERE project = ? AND stamp = ?", p.ID,
		stamp).Scan(&hashes, &w.headTime, &w.worktree)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	w.lines = lines.FromBytes(hashes)
	return &w, err
}

// mergePast adds what is stored of an old session's work, which may be nil.
func (w *work) mergePast(stored *work) {
	if stored != nil {
		w.lines = w.lines.With(stored.lines)
		w.headTime = min(w.headTime, cmp.Or(stored.headTime, w.headTime))
	}
	w.lines = w.lines.Sorted().Sample()
}

func (p *Project) saveImported(tx *sql.Tx, batch []*work) error {
	revision, err := p.nextRevision(tx)
	if err != nil {
		return err
	}
	for _, w := range batch {
		w.revision = revision
		if err := p.saveWork(tx, w); err != nil {
			return err
		}
		if w.worktree != Elsewhere || w.branch == "" {
			continue
		}
		// A teammate sends a branch's name only once the branch is pushed.
		if _, err := tx.Exec("UPDATE work SET branch = ? WHERE project = ? AND stamp = ? AND branch = ''", w.branch, p.ID,
			w.stamp); err != nil {
			return err
		}
	}
	return nil
}

// A long import reads the trunk's whole history once it has asked git this often, since each question walks much of it.
const questionsBeforeReading = 3

// unmerged returns those of some commits that no trunk has. Only those can still be rewritten, so only their lines are worth reading.
func (p *Project) unmerged(ctx context.Context, commits []string) map[string]bool {
	c := p.Checkout
	if c.GitDir == "" || len(commits) == 0 {
		return nil
	}
	trunks := c.trunkTips()
	p.questions++
	if p.questions == questionsBeforeReading {
		// After a failure, git is asked about each commit as before.
		p.onTrunk, _ = c.Repo().Reachable(ctx, trunks)
	}
	commits = slices.DeleteFunc(commits, p.onTrunk.Has)
	if len(commits) == 0 || len(trunks) == 0 {
		return nil
	}
	ids, err := c.Repo().History(ctx, commits, trunks)
	if err != nil {
		// Reading too many is only slow.
		ids = commits
	}
	set := map[string]bool{}
	for _, id := range ids {
		set[id] = true
	}
	return set
}
