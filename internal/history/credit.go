// Package history answers where code came from and what became of it: why, log, and a turn's fate.
//
// It needs no trailer and no commit message. An edit's row has hashes of the lines that it
// wrote, a commit has the same hashes, and that link outlives a squash, a rebase and a rename.
package history

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

const (
	// An edit may come this long before its commit is authored, since a squash can come weeks after it.
	lookBack = 30 * 24 * time.Hour
	// It comes before the commit is made, give or take the clocks.
	clockSlack = time.Minute
	// These bound the work on one commit and one file.
	maxFiles, maxEdits = 300, 2000
)

// A tracer finds the edits behind commits in one project.
type tracer struct {
	ctx context.Context
	w   *workspace.Workspace
	p   *ancestry.Project
	// edits holds each file's, oldest first, from since on.
	edits map[string][]*edit
	since time.Time
	// isOnTrunk is nil until it is first needed.
	isOnTrunk func(stamp string) bool
	// visibility is what the checkout sees, which is everything if git cannot say.
	visibility func() query.Visibility
}

func newTracer(ctx context.Context, w *workspace.Workspace, p *ancestry.Project) *tracer {
	return &tracer{ctx: ctx, w: w, p: p, since: time.Now(), visibility: sync.OnceValue(func() query.Visibility {
		scope, err := workspace.Visible(ctx, p)
		if err != nil {
			return query.Visibility{}
		}
		return scope.Visibility
	})}
}

func (t *tracer) repo() git.Repo { return git.At(t.p.Checkout.Root) }

// An edit is a row with the lines that it added.
type edit struct {
	index.Row
	added lines.Set
}

// changeOf returns what an edit added and removed. A row with no hashes has only its text, with any context that was in it.
func changeOf(row index.Row) lines.Set {
	if row.Lines != "" {
		return lines.FromBytes([]byte(row.Lines))
	}
	_, text, _ := strings.Cut(row.Text, "\n")
	if text == capture.ChangedByCommand {
		return nil
	}
	return lines.OfText(row.Path, text)
}

func (t *tracer) editsOf(path string, since time.Time) ([]*edit, error) {
	if t.edits == nil || since.Before(t.since) {
		t.edits, t.since = map[string][]*edit{}, since.Add(-lookBack/4)
	}
	if found, ok := t.edits[path]; ok {
		return found, nil
	}
	rows, err := query.Oldest(t.ctx, t.w.Index, query.Filter{Project: t.p.ID, File: "./" + path, Kinds: []index.Kind{index.Edit}, Since: t.since}, math.MaxInt32)
	var found []*edit
	for _, row := range rows {
		if row.Path == path && row.Session != "" {
			found = append(found, &edit{row, changeOf(row).Added()})
		}
	}
	t.edits[path] = found
	return found, err
}

// editsBetween returns a file's last edits between two times, oldest first.
func (t *tracer) editsBetween(path string, since, until time.Time) ([]*edit, error) {
	edits, err := t.editsOf(path, since)
	edits = slices.DeleteFunc(slices.Clone(edits), func(e *edit) bool { return e.Time.Before(since) || e.Time.After(until) })
	return edits[max(0, len(edits)-maxEdits):], err
}

// A credit says which edits wrote the lines that a commit added.
type credit struct {
	// ID is empty for what is not committed.
	ID, Subject string
	Time        time.Time
	// added counts the lines that it added, of those long enough to tell.
	added int
	// change has all that it added and removed.
	change lines.Set
	// paths has the files that it changed.
	paths map[lines.Path]string
	// holders has the edits that hold each line, oldest first.
	holders map[lines.Line][]*edit
	// sessions are those that wrote a telling share of it, the most lines first.
	sessions []share
}

// A share is one session's part in a commit.
type share struct {
	lines int
	// parts has each of its edits, the one with the most lines first.
	parts []attribution
}

func (s share) chief() *edit { return s.parts[0].edit }

func (c *credit) names(session string) bool {
	return slices.ContainsFunc(c.sessions, func(s share) bool { return s.chief().Session == session })
}

// changes reports whether the commit changes a file, or holds lines that were written to it under an earlier name.
func (c *credit) changes(path string) bool {
	wroteThere := func(s share) bool {
		return slices.ContainsFunc(s.parts, func(part attribution) bool { return part.Path == path })
	}
	return c.paths[lines.HashPath(path)] != "" || slices.ContainsFunc(c.sessions, wroteThere)
}

// credit gives each line that a commit added to the latest edit that holds it.
func (t *tracer) credit(commit *git.Commit) (*credit, error) {
	c := &credit{ID: commit.ID, Subject: commit.Subject, Time: time.Unix(commit.AuthorTime, 0), holders: map[lines.Line][]*edit{}}
	net, names := commit.Net(), map[lines.Path][]string{}
	added := net.Added()
	for _, rename := range commit.Renames() {
		// A file that moved is not written anew, and may have been edited under its old name.
		added = added.Filter(func(l lines.Line) bool {
			return l.Path() != rename.To || !net.Has(l.In(rename.From).Reversed())
		})
		names[rename.To] = []string{commit.Paths[rename.From]}
	}
	c.added, c.change, c.paths = len(added), net, commit.Paths
	byFile := added.ByFile()
	files := slices.Sorted(maps.Keys(byFile))
	gone := sync.OnceValues(func() ([]string, error) { return t.editedAndGone(commit) })
	for _, file := range files[:min(len(files), maxFiles)] {
		if err := t.findHolders(c, commit, byFile[file], append(names[file], commit.Paths[file]), gone); err != nil {
			return nil, err
		}
	}
	// In a squash of many sessions, each wrote little of the whole and most of its own files.
	ownsFile := map[string]bool{}
	for _, inFile := range byFile {
		for _, s := range c.shares(inFile) {
			ownsFile[s.chief().Session] = ownsFile[s.chief().Session] || s.lines >= leastInFile && 2*s.lines > len(inFile) || s.lines == len(inFile)
		}
	}
	c.sessions = slices.DeleteFunc(c.shares(added), func(s share) bool { return !ownsFile[s.chief().Session] && !lines.IsTellingShare(s.lines, len(added)) })
	return c, nil
}

// findHolders finds the edits that hold the lines that a commit added to one file, which has had some names.
// gone gives the paths that a new file may have had before.
func (t *tracer) findHolders(c *credit, commit *git.Commit, added lines.Set, names []string, gone func() ([]string, error)) error {
	file := added[0].Path()
	since, until := editTimes(commit, lookBack)
	hold := func(paths []string) error {
		for _, path := range paths {
			edits, err := t.editsBetween(path, since, until)
			if err != nil {
				return err
			}
			for _, e := range edits {
				for _, l := range e.added {
					if added.Has(l.In(file)) {
						c.holders[l.In(file)] = append(c.holders[l.In(file)], e)
					}
				}
			}
		}
		return nil
	}
	if err := hold(names); err != nil || !commit.Created[file] || len(added) < leastInFile {
		return err
	}
	held := added.Filter(func(l lines.Line) bool { return len(c.holders[l]) > 0 })
	if added.HalfIn(held) {
		return nil
	}
	paths, err := gone()
	if err != nil {
		return err
	}
	earlier, err := t.earlierNames(commit, added, paths)
	if err == nil {
		err = hold(slices.DeleteFunc(earlier, func(name string) bool { return slices.Contains(names, name) }))
	}
	for _, l := range held {
		slices.SortStableFunc(c.holders[l], func(a, b *edit) int { return a.Time.Compare(b.Time) })
	}
	return err
}

// editTimes returns between when the edits of a commit were made, if they were at most some time before it.
func editTimes(commit *git.Commit, before time.Duration) (since, until time.Time) {
	return time.Unix(min(commit.AuthorTime, commit.Time), 0).Add(-before), time.Unix(commit.Time, 0).Add(clockSlack)
}

// leastInFile is how many of a file's lines make it a session's own, if they are not all that the commit adds to it.
const leastInFile = 5

// shares counts for each session those of some lines that it was the last to write, the most first.
func (c *credit) shares(added lines.Set) (shares []share) {
	written := map[*edit]int{}
	for _, l := range added {
		if holders := c.holders[l]; len(holders) > 0 {
			written[holders[len(holders)-1]]++
		}
	}
	byLines := slices.SortedFunc(maps.Keys(written), func(a, b *edit) int {
		return cmp.Or(written[b]-written[a], b.Time.Compare(a.Time), cmp.Compare(a.ID, b.ID))
	})
	for _, e := range byLines {
		at := slices.IndexFunc(shares, func(s share) bool { return s.chief().Session == e.Session })
		if at < 0 {
			at, shares = len(shares), append(shares, share{})
		}
		shares[at].lines += written[e]
		shares[at].parts = append(shares[at].parts, attribution{edit: e, credit: c, match: MatchCommit, lines: written[e]})
	}
	slices.SortStableFunc(shares, func(a, b share) int { return b.lines - a.lines })
	return shares
}

// creditAll credits commits by their ids, and returns them in the same order.
func (t *tracer) creditAll(ids []string) (credits []*credit, err error) {
	var creditErr error
	_, err = t.repo().ReadCommits(t.ctx, ids, func(commit *git.Commit) {
		if creditErr == nil {
			var c *credit
			c, creditErr = t.credit(commit)
			credits = append(credits, c)
		}
	})
	if err := cmp.Or(creditErr, err); err != nil {
		return nil, err
	}
	return credits, nil
}

// creditUncommitted takes a file's uncommitted lines for a commit that is made now.
func (t *tracer) creditUncommitted(path string) (*credit, error) {
	change, err := t.repo().Uncommitted(t.ctx, t.p.Checkout.Head, []string{path})
	if err != nil {
		return nil, err
	}
	now := time.Now().Unix()
	return t.credit(&git.Commit{Time: now, AuthorTime: now, Change: change})
}
