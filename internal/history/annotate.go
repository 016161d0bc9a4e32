package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// ErrNotShown is returned for a file that may not be annotated.
var ErrNotShown = errors.New("it is not shown")

// Tracked returns the files that git tracks at or below a path from the top of the checkout. For all of them the path is "".
func Tracked(ctx context.Context, w *workspace.Workspace, path string) ([]string, error) {
	t, err := open(ctx, w)
	if err != nil || path != "" && (!fs.ValidPath(strings.ToValidUTF8(path, "?")) || strings.Contains(path, "\x00")) {
		return nil, err
	}
	return t.repo().Tracked(ctx, t.commit(), path)
}

// An Annotated is some of a file's lines, with the conversations that wrote them.
type Annotated struct {
	// Total counts the lines of the whole file.
	Total   int
	Runs    []Run
	Answers []Answer
}

// A Run is consecutive lines from one turn or, where that is not known, from one commit.
type Run struct {
	Lines []Line
	// Answer is a place in Answers, or -1.
	Answer int
	// Commit is empty for lines that are not committed.
	Commit, Subject string
}

// Annotate returns up to count lines of a file, from a number on. The path must be one that [Tracked] gave.
func Annotate(ctx context.Context, w *workspace.Workspace, path string, from, count int) (a Annotated, err error) {
	t, err := open(ctx, w)
	if err != nil {
		return a, err
	}
	text, err := t.readShown(path)
	texts := slices.Collect(strings.Lines(text))
	a.Total = len(texts)
	if err != nil || from > a.Total {
		return a, err
	}
	to := min(from+count-1, a.Total)
	all, err := t.blame(path, texts, from, to)
	if err != nil {
		return a, err
	}
	places := map[*edit]int{}
	for _, line := range all {
		if line.Number < from || line.Number > to {
			continue
		}
		next := Run{Answer: -1, Commit: line.Commit}
		if line.credit != nil {
			next.Subject = line.credit.Subject
		}
		if line.isSure() {
			if _, isKnown := places[line.edit]; !isKnown {
				if places[line.edit], err = t.placeOf(line, &a); err != nil {
					return a, err
				}
			}
			next.Answer = places[line.edit]
			a.Answers[next.Answer].Lines++
		}
		a.add(next, line)
	}
	return a, nil
}

// add puts a line at the end of the last run, or begins next with it. A blank line begins none.
func (a *Annotated) add(next Run, line Line) {
	isNew := len(a.Runs) == 0
	if !isNew && strings.TrimSpace(line.Text) != "" {
		last := a.Runs[len(a.Runs)-1]
		isNew = last.Answer != next.Answer || next.Answer < 0 && last.Commit != next.Commit
	}
	if isNew {
		a.Runs = append(a.Runs, next)
	}
	last := &a.Runs[len(a.Runs)-1]
	last.Lines = append(last.Lines, line)
}

// placeOf returns where in a.Answers the turn of a line's edit is, and adds it if it is new.
func (t *tracer) placeOf(line Line, a *Annotated) (int, error) {
	answer, err := t.answer(attribution{edit: line.edit, credit: line.credit, match: line.match})
	if err != nil {
		return 0, err
	}
	at := slices.IndexFunc(a.Answers, func(other Answer) bool {
		return other.Session == answer.Session && other.Request == answer.Request && other.Reply == answer.Reply
	})
	if at < 0 {
		at, a.Answers = len(a.Answers), append(a.Answers, answer)
	}
	return at, nil
}

// readShown reads a tracked file, unless it holds secrets, is no text, or is reached through a link.
func (t *tracer) readShown(path string) (text string, err error) {
	full := filepath.Join(t.p.Checkout.Root, path)
	switch target, _ := filepath.EvalSymlinks(full); {
	case index.IsSecretFile(path):
		return "", fmt.Errorf("%s is a file of secrets, so %w", path, ErrNotShown)
	case t.commit() != "":
		var files map[string][]byte
		files, err = t.repo().Files(t.ctx, t.commit(), []string{path})
		if text = string(files[path]); len(text) == git.MaxRead {
			return "", fmt.Errorf("%s is over the limit of 4 MiB for a branch that is not checked out, so %w", path, ErrNotShown)
		}
	case target == "":
		return "", fmt.Errorf("%s is gone from the worktree, so %w", path, ErrNotShown)
	case target != full:
		return "", fmt.Errorf("%s is a symbolic link, or lies behind one, so %w", path, ErrNotShown)
	default:
		text, err = t.readFile(path)
	}
	if strings.Contains(text, "\x00") {
		return "", fmt.Errorf("%s is a binary file, so %w", path, ErrNotShown)
	}
	return text, err
}
