package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/redact"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// ErrNotShown is returned for a file that may not be annotated.
var ErrNotShown = errors.New("it is not shown")

// Tracked returns the files that git tracks at or below a path from the top of the checkout. For all of them the path is "".
func Tracked(ctx context.Context, w *workspace.Workspace, path string) ([]string, error) {
	blamer, err := blame.Open(ctx, w)
	if err != nil {
		return nil, err
	}
	isValid := fs.ValidPath(strings.ToValidUTF8(path, "?")) && !strings.Contains(path, "\x00")
	if path != "" && !isValid {
		return nil, nil
	}
	return blamer.Repo().Tracked(ctx, blamer.Revision(), path)
}

// An Annotated is some of a file's lines, with the conversations that wrote them.
type Annotated struct {
	// Total counts the lines of the whole file.
	Total   int
	Runs    []Run
	Answers []Answer
}

// A Run is consecutive lines from one commit and one edit.
type Run struct {
	Lines []blame.Line
	// Answer is an index into Answers, which has one for each turn, or -1.
	Answer int
	// Commit is empty for lines that are not committed.
	Commit, Subject string
	// Edit is the row that why gives for the lines, or "". IsGuess is set if it is only known to have written much of their commit.
	Edit             string
	IsGuess, IsMoved bool
}

// Annotate returns up to count lines of a file, from a number on. The path must be one that [Tracked] gave.
func Annotate(ctx context.Context, w *workspace.Workspace, path string, first, count int) (a Annotated, err error) {
	blamer, err := blame.Open(ctx, w)
	if err != nil {
		return a, err
	}
	text, err := readIfShown(ctx, blamer, path)
	if err != nil {
		return a, err
	}
	file := blame.NewFile(path, text)
	a.Total = len(file.Lines)
	if first > a.Total {
		return a, nil
	}
	wanted := blame.Range{First: first, Last: min(first+count-1, a.Total)}
	all, err := blamer.Lines(ctx, file, wanted)
	if err != nil {
		return a, err
	}
	if _, err := blamer.FollowMoves(ctx, all, path, func(l blame.Line) bool { return wanted.Contains(l) && !l.IsSure() }); err != nil {
		return a, err
	}
	answerOf := map[*blame.Edit]int{nil: -1}
	for _, line := range lists.Keep(all, wanted.Contains) {
		if _, isKnown := answerOf[line.Edit]; !isKnown {
			answer, err := explainer{w, blamer}.answer(ctx, blame.Attribution{Edit: line.Edit, Commit: line.Commit, Match: line.Match})
			if err != nil {
				return a, err
			}
			answerOf[line.Edit] = a.addAnswer(answer)
		}
		if line.IsSure() {
			a.Answers[answerOf[line.Edit]].Lines++
		}
		a.addLine(line, answerOf[line.Edit])
	}
	return a, nil
}

// addLine puts a line at the end of the last run, or begins a new run with it. A blank line of the same commit begins none.
func (a *Annotated) addLine(line blame.Line, answer int) {
	run := Run{Answer: answer, Commit: line.CommitID, IsGuess: line.Match == blame.MatchCommit, IsMoved: line.Match == blame.MatchMoved}
	if line.Commit != nil {
		run.Subject = line.Commit.Subject
	}
	if line.Edit != nil {
		run.Edit = line.Edit.ID
	}
	if len(a.Runs) > 0 {
		last := &a.Runs[len(a.Runs)-1]
		isSame := last.Edit == run.Edit && last.IsGuess == run.IsGuess
		if last.Commit == run.Commit && (isSame || !line.IsSure() && strings.TrimSpace(line.Text) == "") {
			last.Lines = append(last.Lines, line)
			return
		}
	}
	run.Lines = []blame.Line{line}
	a.Runs = append(a.Runs, run)
}

// addAnswer adds an answer unless its turn has one, and returns the index of the turn's answer.
func (a *Annotated) addAnswer(answer Answer) int {
	if at := slices.IndexFunc(a.Answers, answer.isSameTurn); at >= 0 {
		return at
	}
	a.Answers = append(a.Answers, answer)
	return len(a.Answers) - 1
}

// readIfShown reads a tracked file, unless it has secrets, is not text, or is reached through a symbolic link.
func readIfShown(ctx context.Context, blamer *blame.Blamer, path string) (text string, err error) {
	if redact.IsSecretFile(path) {
		return "", fmt.Errorf("%s is a file of secrets, so %w", path, ErrNotShown)
	}
	if blamer.Revision() != "" {
		text, err = readFromRevision(ctx, blamer, path)
	} else {
		text, err = readFromWorktree(blamer, path)
	}
	if strings.Contains(text, "\x00") {
		return "", fmt.Errorf("%s is a binary file, so %w", path, ErrNotShown)
	}
	return text, err
}

func readFromRevision(ctx context.Context, blamer *blame.Blamer, path string) (string, error) {
	files, err := blamer.Repo().Files(ctx, blamer.Revision(), []string{path})
	if err != nil {
		return "", fmt.Errorf("read %s from git: %w", path, err)
	}
	if len(files[path]) == git.MaxRead {
		return "", fmt.Errorf("%s is over the limit of 4 MiB for a branch that is not checked out, so %w", path, ErrNotShown)
	}
	return string(files[path]), nil
}

func readFromWorktree(blamer *blame.Blamer, path string) (string, error) {
	full := paths.Join(blamer.Project.Checkout.Root, path)
	target, err := paths.EvalSymlinks(full)
	if err != nil {
		return "", fmt.Errorf("%s is gone from the worktree, so %w", path, ErrNotShown)
	}
	if target != full {
		return "", fmt.Errorf("%s is a symbolic link, or lies behind one, so %w", path, ErrNotShown)
	}
	return blamer.ReadFile(path)
}
