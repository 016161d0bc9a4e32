package reach

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// conclude works out each session's count and commits from its carriers.
func (s *scan) conclude(ctx context.Context, jobs []*job) error {
	onAnyTrunk := map[string]bool{}
	for _, j := range jobs {
		// A rebase or a deleted branch leaves commits behind.
		j.entry.Carriers = lists.Keep(j.entry.Carriers, func(c Carrier) bool {
			_, isReachable := s.graph.Find(c.ID)
			return isReachable
		})
		j.entry.IsComplete = !j.hasMissed && j.began.After(s.knownSince)
		j.entry.Count = Count{}
	}
	for _, trunk := range s.trunks {
		maps.Copy(onAnyTrunk, s.graph.Behind(trunk.Tips))
		if err := s.countIn(ctx, trunk, jobs); err != nil {
			return err
		}
	}
	for _, j := range jobs {
		// The lines that were not found may be in a commit that could not be read.
		isInDoubt := !j.entry.IsComplete && j.entry.Count.Status() != Merged
		if j.hasGaps || isInDoubt {
			j.entry.Count = Count{}
		}
		j.entry.Commits = s.commitsOf(j, onAnyTrunk)
	}
	return nil
}

// countIn gives each session the count for a trunk, unless an earlier trunk has as many of its lines.
func (s *scan) countIn(ctx context.Context, trunk ancestry.Trunk, jobs []*job) error {
	arrivals := map[string]string{}
	for _, tip := range slices.Backward(trunk.Tips) {
		maps.Copy(arrivals, s.graph.Arrivals(tip))
	}
	var paths []string
	arrived := map[*job]lines.Set{}
	for _, j := range jobs {
		if err := s.readMerges(ctx, j, arrivals); err != nil {
			return err
		}
		arrived[j] = j.arrivedBy(arrivals)
		paths = append(paths, j.pathsOf(j.written.Without(arrived[j]))...)
	}
	slices.Sort(paths)
	files, err := s.repo.Files(ctx, trunk.Tips[0], slices.Compact(paths))
	if err != nil && !git.LacksObjects(err) {
		return fmt.Errorf("read the files of %s: %w", trunk.Name, err)
	}
	texts := lines.NewTexts(files)
	for _, j := range jobs {
		present := conversation.FoundIn(j.edits, texts)
		// What one merge left out, a later one may have brought.
		left := LinesIn(j.carriersIn(arrivals)).Without(arrived[j])
		count := j.count(arrived[j].With(left.Filter(present.Has)), present, LinesIn(j.entry.Carriers))
		count.Trunk = trunk.Name
		if j.entry.Count.Trunk == "" || count.Merged > j.entry.Count.Merged {
			j.entry.Count, j.entry.Dropped = count, left.Without(present)
		}
	}
	return nil
}

// carriersIn returns those that are in a trunk's history. A line or two in another's commit is a coincidence.
func (j *job) carriersIn(arrivals map[string]string) []Carrier {
	return lists.Keep(j.entry.Carriers, func(c Carrier) bool { return arrivals[c.ID] != "" && (c.IsOwn || len(c.Lines) >= minLines) })
}

// readMerges finds the lines that were left out by each merge that brought some of a session's commits.
func (s *scan) readMerges(ctx context.Context, j *job, arrivals map[string]string) error {
	for _, carrier := range j.carriersIn(arrivals) {
		merge := arrivals[carrier.ID]
		if _, isRead := j.entry.LeftOut[merge]; isRead || merge == carrier.ID {
			continue
		}
		leftOut, err := s.leftOutBy(ctx, j, merge)
		if git.LacksObjects(err) {
			j.entry.IsComplete = false
			continue
		}
		if err != nil {
			return fmt.Errorf("read the files of the merge %s: %w", merge, err)
		}
		if j.entry.LeftOut == nil {
			j.entry.LeftOut = map[string]lines.Set{}
		}
		j.entry.LeftOut[merge] = leftOut
	}
	return nil
}

// leftOutBy returns the session's lines that a branch had and its merge lacks, as after a conflict.
// Lines that later work on the branch replaced do count as brought, unless next to none is left, as after a revert.
func (s *scan) leftOutBy(ctx context.Context, j *job, id string) (lines.Set, error) {
	kept, err := s.linesAt(ctx, j, id)
	if err != nil {
		return nil, err
	}
	// A line or two that are left may be anyone's.
	if missing := j.written.Without(kept); len(missing) == 0 || j.written.Shared(kept) < minLines {
		return missing, nil
	}
	merge, _ := s.graph.Find(id)
	var offered lines.Set
	for _, branch := range merge.Parents[1:] {
		onBranch, err := s.linesAt(ctx, j, branch)
		if err != nil {
			return nil, err
		}
		offered = offered.With(onBranch)
	}
	return offered.Without(kept), nil
}

// linesAt returns the session's lines that a commit's files have.
func (s *scan) linesAt(ctx context.Context, j *job, commit string) (lines.Set, error) {
	files, err := s.repo.Files(ctx, commit, slices.Collect(maps.Values(j.paths)))
	return conversation.FoundIn(j.edits, lines.NewTexts(files)), err
}

// arrivedBy returns the session's lines that a trunk has had.
func (j *job) arrivedBy(arrivals map[string]string) (arrived lines.Set) {
	for _, carrier := range j.carriersIn(arrivals) {
		leftOut := j.entry.LeftOut[arrivals[carrier.ID]]
		arrived = arrived.With(carrier.Lines.Without(leftOut)).With(carrier.Renamed)
	}
	return arrived
}

// LinesIn returns the lines that any of some carriers has.
func LinesIn(carriers []Carrier) (all lines.Set) {
	for _, carrier := range carriers {
		all = append(all, carrier.Lines...)
	}
	return all.Sorted()
}

func (s *scan) commitsOf(j *job, onTrunk map[string]bool) (commits []Commit) {
	isOwn := map[string]bool{}
	for _, carrier := range j.entry.Carriers {
		isOwn[carrier.ID] = carrier.IsOwn
	}
	for _, commit := range s.graph.Commits {
		if isOwn[commit.ID] || slices.ContainsFunc(j.commands, func(c blame.CommitCommand) bool { return c.Made(commit) }) {
			authored := commit.AuthorTime.Unix()
			original := index.Key(commit.Subject, strconv.FormatInt(authored, 10))
			commits = append(commits, Commit{ID: commit.ID, Original: original, AuthorTime: authored, IsOnTrunk: onTrunk[commit.ID]})
		}
	}
	return withoutCopies(commits)
}
