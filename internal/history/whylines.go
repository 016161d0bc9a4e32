package history

import (
	"context"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/source"
)

// explainLines explains a range of a file's lines, or with an empty range all of them.
func (x explainer) explainLines(ctx context.Context, path string, wanted blame.Range) (e Explanation, err error) {
	text, err := x.blamer.ReadFile(path)
	if err != nil {
		return e, err
	}
	if wanted == (blame.Range{}) {
		e, err = x.explainFile(ctx, blame.NewFile(path, text))
	} else {
		e, err = x.explainRange(ctx, blame.NewFile(path, text), wanted)
	}
	switch u := e.Untraced; {
	case err != nil || len(e.Answers) > 0:
	case u.Unread > 0:
		err = errUnread(plain.Count(u.Unread, "line") + " of " + path)
	case u.Commit != nil:
		e.Leads, err = x.leadsTo(ctx, u.Commit, []string{u.Path})
	}
	return e, err
}

func (x explainer) explainFile(ctx context.Context, file blame.File) (e Explanation, err error) {
	traced, untraced, err := x.traceFile(ctx, file)
	if err != nil {
		return e, err
	}
	e = Explanation{Target: TargetFile, Total: len(file.Lines), Untraced: untracedOf(untraced)}
	e.Answers, err = x.answersBySession(ctx, blame.Attributions(traced), maxWithPassage)
	return e, err
}

// traceFile sorts all of a file's lines by whether their edit is known.
func (x explainer) traceFile(ctx context.Context, file blame.File) (traced, untraced []blame.Line, err error) {
	all, err := x.blamer.Lines(ctx, file, blame.Range{First: 1, Last: len(file.Lines)})
	if err != nil {
		return nil, nil, err
	}
	if _, err := x.blamer.FollowMoves(ctx, all, file.Path, func(l blame.Line) bool { return !l.IsSure() }); err != nil {
		return nil, nil, err
	}
	return lists.Keep(all, blame.Line.IsSure), lists.Without(all, blame.Line.IsSure), nil
}

func untracedOf(lines []blame.Line) (u Untraced) {
	counts := map[*blame.Commit]int{}
	for _, line := range lines {
		if line.IsUnread {
			u.Unread++
			continue
		}
		u.Numbers = append(u.Numbers, line.Number)
		if line.CommitID == "" || line.Commit == nil {
			continue
		}
		counts[line.Commit]++
		if counts[line.Commit] > u.InCommit {
			u.Commit, u.InCommit, u.Path = line.Commit, counts[line.Commit], line.Path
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
	asked := traced
	if len(traced) == 0 {
		e.Name = source.Name(source.Heading(file.Lines, wanted.First-1))
		asked = untraced
	}
	e.Previous, err = x.previousVersion(ctx, file, asked, terms, e.Answers)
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
