// Package history answers the why and log commands. It joins what blame finds in git with the conversations in the store.
// It returns data, and leaves the wording to its callers.
package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/source"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// A Target is the kind of thing that why was asked about.
type Target int

// The targets.
const (
	TargetLines Target = iota
	TargetFile
	TargetCommit
)

// An Explanation is the answers for a target, best first.
type Explanation struct {
	Target  Target
	Answers []Answer
	// CommitID is set for a commit.
	CommitID string
	// Total counts the lines of a file, or those that a commit added.
	Total int
	// Untraced are the lines of a file or a range that no answer accounts for.
	Untraced Untraced
	// Previous is the previous version of one line of a range, or nil.
	Previous *PreviousVersion
	// Name is a name to search for when a range has no answer. It may be empty.
	Name string
}

// Untraced says what git knows of some lines that no recorded edit wrote.
type Untraced struct {
	Numbers []int
	// Commit is the one that most of them are from, and InCommit counts those. It is nil if none is committed.
	Commit   *blame.Commit
	InCommit int
}

// A PreviousVersion is what a line was before its commit reworded it.
type PreviousVersion struct {
	Number int
	Text   string
	// Answer is the turn that wrote that version, or nil if it is not known.
	Answer *Answer
}

// An explainer answers one question.
type explainer struct {
	w      *workspace.Workspace
	blamer *blame.Blamer
}

// Why finds the conversations behind FILE:LINE, FILE:LINE-LINE, FILE or a commit.
func Why(ctx context.Context, w *workspace.Workspace, target string) (Explanation, error) {
	blamer, err := blame.Open(ctx, w)
	if err != nil {
		return Explanation{}, err
	}
	x := explainer{w, blamer}
	path, wanted, err := parseTarget(w, target)
	if err != nil {
		return Explanation{}, err
	}
	if path == "" {
		return x.explainCommit(ctx, target)
	}
	path = blamer.Project.Checkout.Relative(path)
	text, err := blamer.ReadFile(path)
	if err != nil {
		return Explanation{}, err
	}
	if wanted == (blame.Range{}) {
		return x.explainFile(ctx, blame.NewFile(path, text))
	}
	return x.explainRange(ctx, blame.NewFile(path, text), wanted)
}

// lineSuffix matches a position in a file as editors and compilers write it: :12, :12-20, :12:5 or #L12-L20.
var lineSuffix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.+?)(?::|#L)(-?\d+)(?:[-,]L?(\d+)|:\d+)?:?$`)
})

// parseTarget returns a file's absolute path, with an empty range for all of it. The path is "" if the target can only be a commit.
func parseTarget(w *workspace.Workspace, target string) (string, blame.Range, error) {
	parts := lineSuffix().FindStringSubmatch(target)
	switch {
	case strings.TrimSpace(target) == "":
		return "", blame.Range{}, errors.New("give FILE:LINE, a file or a commit")
	case paths.Exists(w.Absolute(target)):
		return w.Absolute(target), blame.Range{}, nil
	case parts == nil:
		return "", blame.Range{}, nil
	}
	first, firstErr := strconv.Atoi(parts[2])
	last, lastErr := strconv.Atoi(cmp.Or(parts[3], parts[2]))
	if firstErr != nil || lastErr != nil || first < 1 || last < first {
		return "", blame.Range{}, fmt.Errorf("%s names no lines; they are counted from 1, and a range runs upwards", target)
	}
	return w.Absolute(parts[1]), blame.Range{First: first, Last: last}, nil
}

func (x explainer) explainCommit(ctx context.Context, target string) (e Explanation, err error) {
	idAndParents, err := x.blamer.Repo().Resolve(ctx, target)
	if err != nil {
		return e, fmt.Errorf("find the commit %s: %w", target, err)
	}
	if len(idAndParents) == 0 {
		return e, hint.With(fmt.Errorf("%s is neither a file here nor a commit", target), "give FILE:LINE, a file or a commit")
	}
	ids, parents := idAndParents[:1], idAndParents[1:]
	e = Explanation{Target: TargetCommit, CommitID: ids[0]}
	if len(parents) > 1 {
		// A merge stands for the commits that it brought in.
		ids, err = x.blamer.Repo().Changes(ctx, parents[1:], parents[:1], 0, blame.MaxCommits)
		if err != nil {
			return e, fmt.Errorf("list the merged commits: %w", err)
		}
	}
	commits, err := x.blamer.Commits(ctx, ids)
	if err != nil {
		return e, err
	}
	var found []blame.Attribution
	for _, commit := range commits {
		e.Total += commit.Added
		for _, contribution := range commit.Contributions {
			found = append(found, contribution.Edits...)
		}
	}
	e.Answers, err = x.answersBySession(ctx, found)
	return e, err
}

func (x explainer) explainFile(ctx context.Context, file blame.File) (e Explanation, err error) {
	all, err := x.blamer.Lines(ctx, file, blame.Range{First: 1, Last: len(file.Lines)})
	if err != nil {
		return e, err
	}
	if _, err := x.blamer.FollowMoves(ctx, all, file.Path, func(l blame.Line) bool { return !l.IsSure() }); err != nil {
		return e, err
	}
	var traced, untraced []blame.Line
	for _, line := range all {
		if line.IsSure() {
			traced = append(traced, line)
		} else {
			untraced = append(untraced, line)
		}
	}
	e = Explanation{Target: TargetFile, Total: len(file.Lines), Untraced: untracedOf(untraced)}
	e.Answers, err = x.answersBySession(ctx, blame.Attributions(traced))
	return e, err
}

func untracedOf(lines []blame.Line) (u Untraced) {
	counts := map[*blame.Commit]int{}
	for _, line := range lines {
		u.Numbers = append(u.Numbers, line.Number)
		if line.CommitID == "" || line.Commit == nil {
			continue
		}
		counts[line.Commit]++
		if counts[line.Commit] > u.InCommit {
			u.Commit, u.InCommit = line.Commit, counts[line.Commit]
		}
	}
	return u
}

func (x explainer) explainRange(ctx context.Context, file blame.File, wanted blame.Range) (e Explanation, err error) {
	all, err := x.blamer.Lines(ctx, file, wanted)
	if err != nil {
		return e, err
	}
	origins, err := x.originsOf(ctx, all, file.Path, wanted)
	if err != nil {
		return e, err
	}
	traced, untraced := partition(all, wanted)
	found := blame.Attributions(traced)
	for _, origin := range blame.Attributions(origins) {
		// The lines are counted once, for whoever moved them.
		origin.Lines = 0
		found = append(found, origin)
	}
	terms := termsAround(file.Lines, wanted)
	e = Explanation{Target: TargetLines, Untraced: untracedOf(untraced)}
	e.Answers, err = x.answersByTurn(ctx, found, terms)
	if err != nil {
		return e, err
	}
	if len(traced) == 0 {
		e.Name = source.Name(source.Heading(file.Lines, wanted.First-1))
		traced = untraced
	}
	e.Previous, err = x.previousVersion(ctx, file, traced, terms, e.Answers)
	return e, err
}

// partition sorts the wanted lines into traced and untraced, and drops the blank ones among the untraced.
// A guess from the commit counts as traced only if no line is known for sure.
func partition(all []blame.Line, wanted blame.Range) (traced, untraced []blame.Line) {
	isAnySure := slices.ContainsFunc(all, func(l blame.Line) bool { return l.IsSure() && wanted.Contains(l) })
	for _, line := range all {
		switch {
		case !wanted.Contains(line):
		case line.IsSure(), line.Edit != nil && !isAnySure:
			traced = append(traced, line)
		case strings.TrimSpace(line.Text) != "":
			untraced = append(untraced, line)
		}
	}
	return traced, untraced
}

// originsOf returns the wanted lines as they were first written, if an agent moved them here from another file.
func (x explainer) originsOf(ctx context.Context, all []blame.Line, path string, wanted blame.Range) ([]blame.Line, error) {
	origins, err := x.blamer.FollowMoves(ctx, all, path, wanted.Contains)
	if err != nil || len(origins) > 0 {
		return origins, err
	}
	sure := slices.IndexFunc(all, func(l blame.Line) bool { return l.IsSure() && wanted.Contains(l) })
	if sure < 0 || all[sure].Match == blame.MatchMoved {
		return nil, nil
	}
	origin, isMoved, err := x.blamer.OriginInSession(ctx, all, all[sure])
	if err != nil || !isMoved {
		return nil, err
	}
	return []blame.Line{origin}, nil
}

// previousVersion returns nil if the lines are new, or if their previous version adds nothing to the answers.
func (x explainer) previousVersion(
	ctx context.Context, file blame.File, asked []blame.Line, terms termSet, answers []Answer,
) (*PreviousVersion, error) {
	found, exists, err := x.blamer.PreviousVersion(ctx, file, asked)
	if err != nil || !exists {
		return nil, err
	}
	previous := &PreviousVersion{Number: found.Number, Text: found.Text}
	if found.Edit == nil {
		if len(answers) == 0 {
			return nil, nil
		}
		// Without it, the turn that reworded the line would be taken for its origin.
		return previous, nil
	}
	answer, err := x.answer(ctx, blame.Attribution{Edit: found.Edit, Commit: &blame.Commit{}})
	if err != nil || slices.ContainsFunc(answers, answer.isSameTurn) {
		return nil, err
	}
	previous.Answer = &answer
	return previous, x.addPassages(ctx, previous.Answer, terms, 1)
}
