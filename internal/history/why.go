package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// An Explanation is the answers for a target, best first.
type Explanation struct {
	Answers []Answer
	// IsFile is set if the target was a whole file, and IsCommit if it was a commit.
	IsFile, IsCommit bool
	// Unknown says what is known when there is no answer.
	Unknown string
	// Total counts the lines of a file, or those that a commit added, to set beside the answers' own.
	Total int
	// Untraced are the numbers of those lines of a range that no answer accounts for.
	Untraced []int
	// Rest says what git knows of the lines that no answer accounts for.
	Rest string
	// Forerunner is an earlier form of one of a range's lines.
	Forerunner *Forerunner
	// Name is what to search for when a range has no answer, or "" if its lines have no name that could not be a plain word.
	Name string
}

// Why finds the conversations behind FILE:LINE, FILE:LINE-LINE, FILE or a commit.
func Why(ctx context.Context, w *workspace.Workspace, target string) (Explanation, error) {
	t, err := open(ctx, w)
	if err != nil {
		return Explanation{}, err
	}
	path, from, to, err := parseTarget(w, target)
	switch {
	case err != nil:
		return Explanation{}, err
	case path == "":
		return t.explainCommit(target)
	}
	return t.explainFile(path, from, to)
}

// These are returned where there is no history to ask.
var (
	ErrNoRepository = errors.New("not in a git repository")
	ErrNoCommit     = errors.New("no commit yet")
)

// open returns a tracer for the working folder, which must be in a repository with a commit.
func open(ctx context.Context, w *workspace.Workspace) (*tracer, error) {
	p, err := w.Project(ctx)
	switch {
	case err != nil:
		return nil, err
	case p.Checkout.Root == "":
		return nil, hint.With(fmt.Errorf("this project is %w on this machine", ErrNoRepository), "clone it, and run backtrail there")
	case p.Checkout.GitDir == "":
		return nil, hint.With(fmt.Errorf("%s is %w", p.Checkout.Root, ErrNoRepository), "find a file's edits with `backtrail search --file PATH`")
	case p.Checkout.Head == "":
		return nil, hint.With(fmt.Errorf("the repository at %s has %w", p.Checkout.Root, ErrNoCommit), "make the first commit")
	}
	return newTracer(ctx, w, p), nil
}

// lineSuffix is the end of a place in a file, as editors and compilers write it: :12, :12-20, :12:5 or #L12-L20.
var lineSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.+?)(?::|#L)(-?\d+)(?:[-,]L?(\d+)|:\d+)?:?$`) })

// parseTarget returns a file's whole path with its lines, which are zero for all. The path is "" if the target can only be a commit.
func parseTarget(w *workspace.Workspace, target string) (path string, from, to int, err error) {
	parts := lineSuffix().FindStringSubmatch(target)
	switch {
	case strings.TrimSpace(target) == "":
		return "", 0, 0, errors.New("give FILE:LINE, a file or a commit")
	case workspace.Exists(w.Absolute(target)):
		return w.Absolute(target), 0, 0, nil
	case parts == nil:
		return "", 0, 0, nil
	}
	from, fromErr := strconv.Atoi(parts[2])
	to, toErr := strconv.Atoi(cmp.Or(parts[3], parts[2]))
	if fromErr != nil || toErr != nil || from < 1 || to < from {
		return "", 0, 0, fmt.Errorf("%s names no lines; they are counted from 1, and a range runs upwards", target)
	}
	return w.Absolute(parts[1]), from, to, nil
}

// maxMerged bounds the commits that are read for one merge, range or file.
const maxMerged = 500

func (t *tracer) explainCommit(target string) (e Explanation, err error) {
	family, err := t.repo().Resolve(t.ctx, target)
	if err != nil {
		return e, err
	}
	if len(family) == 0 {
		return e, hint.With(fmt.Errorf("%s is neither a file here nor a commit", target), "give FILE:LINE, a file or a commit")
	}
	ids := family[:1]
	if len(family) > 2 {
		// A merge is the commits that it brought in.
		ids, err = t.repo().Changes(t.ctx, family[2:], family[1:2], 0, maxMerged)
		if err != nil {
			return e, err
		}
	}
	credits, err := t.creditAll(ids)
	if err != nil {
		return e, err
	}
	e = Explanation{IsCommit: true, Unknown: "No recorded conversation wrote the lines of " + family[0][:7] + "."}
	var found []attribution
	for _, c := range credits {
		e.Total += c.added
		for _, s := range c.sessions {
			found = append(found, s.parts...)
		}
	}
	e.Answers, err = t.story(found)
	return e, err
}
