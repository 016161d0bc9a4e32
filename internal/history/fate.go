package history

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// What can have become of a turn's code.
const (
	InHead    = "in_head"
	Replaced  = "replaced"
	NotMerged = "not_merged"
)

// A Fate is a fact about a turn's lines. It does not say whether what the turn said still holds.
type Fate struct {
	// Label is empty when that cannot be told.
	Label string `json:"fate,omitempty"`
	// For lines that were replaced, these name the commit that removed most of them.
	RemovedBy      string `json:"removed_by,omitempty"`
	RemovalSubject string `json:"removal_subject,omitempty"`

	// isPartial is set if some of the lines are not in HEAD, though the label holds.
	isPartial bool
}

func (f Fate) String() string {
	switch {
	case f.Label == InHead && f.isPartial:
		return "most of this turn's lines are in HEAD"
	case f.Label == InHead:
		return "this turn's lines are in HEAD"
	case f.Label == NotMerged:
		return "this turn's lines never merged here"
	case f.Label == Replaced:
		return "most of this turn's lines were removed by " + f.RemovedBy[:7] + " " + f.RemovalSubject
	}
	return ""
}

const (
	// leastTold is the fewest lines whose fate means anything.
	leastTold = 5
	// fateTime bounds what fate adds to an answer in a long history.
	fateTime = 500 * time.Millisecond
	// maxFated is how many rows get a fate.
	maxFated = 100
)

// A turnsCode is the lines that one turn added and left.
type turnsCode struct {
	// rows are the IDs of those asked about, and edit is the turn's last.
	rows  []string
	edit  index.Row
	added lines.Set
	paths []string
	fate  Fate
}

// Fates starts to find the fate of those rows that are from a turn that edited, and returns a function that waits for
// them, by the rows' IDs. The store is free meanwhile. mayBeHidden says whether some may be from work that the checkout
// does not see. It asks git twice at most. A failure only leaves fates out.
func Fates(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, rows []index.Row, mayBeHidden bool) (wait func() map[string]Fate) {
	t := newTracer(ctx, w, p)
	turns := t.turnsOf(rows[:min(len(rows), maxFated)])
	if mayBeHidden && len(turns) > 0 {
		t.markHidden(turns)
	}
	judged := t.judge(slices.DeleteFunc(slices.Clone(turns), func(turn *turnsCode) bool {
		return turn.fate.Label != "" || len(turn.added) < leastTold
	}))
	return func() map[string]Fate {
		judged()
		fates := map[string]Fate{}
		for _, turn := range turns {
			for _, id := range turn.rows {
				fates[id] = turn.fate
			}
		}
		return fates
	}
}

// judge starts to ask git about turns, and returns a function that waits and gives them their fates.
func (t *tracer) judge(turns []*turnsCode) (wait func()) {
	if len(turns) == 0 {
		return func() {}
	}
	patient, giveUp := timeouts.ForGit(t.ctx)
	asking, stopAsking := context.WithTimeout(patient, fateTime)
	gone, lost, isAnyMissing := t.lostByWorktree(turns)
	// The two questions are asked at once, since most of their cost is starting git.
	var asked sync.WaitGroup
	var standing lines.Set
	var headErr error
	asked.Go(func() { standing, headErr = t.standingOf(asking, turns) })
	var commits []*git.Commit
	asked.Go(func() { commits = t.commitsSince(asking, gone, lost, isAnyMissing) })
	return func() {
		asked.Wait()
		stopAsking()
		giveUp()
		for _, turn := range turns {
			switch {
			case headErr != nil:
			case turn.added.HalfIn(standing):
				turn.fate = Fate{Label: InHead, isPartial: len(turn.added.Without(standing)) > 0}
			case commits != nil && slices.Contains(gone, turn):
				turn.fate = turn.fateBy(standing, commits)
			}
		}
	}
}

// standingOf returns those of the turns' lines that HEAD has.
func (t *tracer) standingOf(ctx context.Context, turns []*turnsCode) (lines.Set, error) {
	files, err := t.repo().Files(ctx, t.p.Checkout.Head, pathsOf(turns))
	return addedBy(turns).FoundIn(files), err
}

// maxCompared is the largest file in the worktree that is read. A larger one counts as having lost its lines, until git says otherwise.
const maxCompared = 1 << 20

// lostByWorktree returns the turns whose lines the worktree has lost, those lines, and whether it has lost a whole file of theirs.
func (t *tracer) lostByWorktree(turns []*turnsCode) (gone []*turnsCode, lost lines.Set, isAnyMissing bool) {
	files := map[string][]byte{}
	for _, path := range pathsOf(turns) {
		full := filepath.Join(t.p.Checkout.Root, path)
		if info, err := os.Lstat(full); err == nil && info.Mode().IsRegular() && info.Size() <= maxCompared {
			// A file that cannot be read counts as lost.
			files[path], _ = os.ReadFile(full)
		}
	}
	present := addedBy(turns).FoundIn(files)
	gone = slices.DeleteFunc(slices.Clone(turns), func(turn *turnsCode) bool { return turn.added.HalfIn(present) })
	return gone, addedBy(gone).Without(present), slices.ContainsFunc(pathsOf(gone), func(path string) bool { return files[path] == nil })
}

// commitsSince returns the commits that touched the turns' files since, or nil if git cannot say.
func (t *tracer) commitsSince(ctx context.Context, gone []*turnsCode, lost lines.Set, isAnyMissing bool) []*git.Commit {
	if len(gone) == 0 {
		return nil
	}
	since := slices.MinFunc(gone, func(a, b *turnsCode) int { return a.edit.Time.Compare(b.edit.Time) }).edit.Time
	// Only a commit's other files can tell whether one that is gone was renamed.
	commits, err := t.repo().Removing(ctx, t.p.Checkout.Head, pathsOf(gone), since.Add(-clockSlack), lost, isAnyMissing)
	if err != nil {
		return nil
	}
	return commits
}

// turnsOf returns those turns of rows that edited this project, each once.
func (t *tracer) turnsOf(rows []index.Row) (turns []*turnsCode) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row index.Row) bool {
		return row.Project != t.p.ID || row.Session == "" || row.Kind == index.Snapshot || row.Kind == index.Doc
	})
	if len(rows) == 0 || t.p.Checkout.Head == "" {
		return nil
	}
	editsOf, err := query.Turns(t.ctx, t.w.Index, rows, index.Edit)
	if err != nil {
		return nil
	}
	for i, row := range rows {
		edits := slices.DeleteFunc(editsOf[i], func(e index.Row) bool { return e.Project != t.p.ID || !workspace.IsProjectEdit(e) })
		if len(edits) == 0 {
			continue
		}
		last := edits[len(edits)-1]
		if at := slices.IndexFunc(turns, func(turn *turnsCode) bool { return turn.edit.ID == last.ID }); at >= 0 {
			turns[at].rows = append(turns[at].rows, row.ID)
			continue
		}
		turn := &turnsCode{rows: []string{row.ID}, edit: last}
		for _, e := range edits {
			change := lines.FromBytes([]byte(e.Lines))
			if _, text, _ := strings.Cut(e.Text, "\n"); e.Lines == "" && text != capture.ChangedByCommand {
				change = lines.OfEdit(e.Path, "", text)
			}
			turn.added, turn.paths = turn.added.Then(change), append(turn.paths, e.Path)
		}
		turn.added, turns = turn.added.Added(), append(turns, turn)
	}
	return turns
}

// markHidden gives their fate to the turns whose last edits the checkout does not see.
func (t *tracer) markHidden(turns []*turnsCode) {
	var ids []string
	for _, turn := range turns {
		ids = append(ids, turn.edit.ID)
	}
	hidden, _ := query.Hidden(t.ctx, t.w.Index, ids, t.visibility())
	for _, turn := range turns {
		if slices.Contains(hidden, turn.edit.ID) {
			turn.fate = Fate{Label: NotMerged}
		}
	}
}

func addedBy(turns []*turnsCode) (all lines.Set) {
	for _, turn := range turns {
		all = append(all, turn.added...)
	}
	return all.With(nil)
}

func pathsOf(turns []*turnsCode) (paths []string) {
	for _, turn := range turns {
		paths = append(paths, turn.paths...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// fateBy judges a turn of whose lines few stand, by the commits that touched its files since, newest first.
// A line that is missing may never have been committed, so only one that a commit removed counts as replaced.
func (turn *turnsCode) fateBy(standing lines.Set, commits []*git.Commit) Fate {
	missing := turn.added.Without(standing)
	stand, removed, most := len(turn.added)-len(missing), 0, 0
	var fate Fate
	for _, c := range commits {
		if time.Unix(c.Time, 0).Before(turn.edit.Time.Add(-clockSlack)) {
			continue
		}
		net := c.Net()
		gone := missing.Filter(net.Reversed().Has)
		missing = missing.Without(gone)
		count := len(gone)
		for _, rename := range c.Renames() {
			moved := len(gone.Filter(func(l lines.Line) bool { return l.Path() == rename.From && net.Has(l.In(rename.To)) }))
			stand, count = stand+moved, count-moved
		}
		removed += count
		if count > most {
			most, fate = count, Fate{Label: Replaced, RemovedBy: c.ID, RemovalSubject: c.Subject}
		}
	}
	switch arrived := stand + removed; {
	case 2*arrived < len(turn.added):
	case 2*stand >= arrived:
		return Fate{Label: InHead, isPartial: stand < len(turn.added)}
	case 5*stand <= arrived:
		return fate
	}
	return Fate{}
}
