// Package history answers the why and log commands. It joins what blame finds in git with the conversations in the store.
// It returns data, and leaves the wording to its callers.
package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// A Target is the kind of thing that why was asked about.
type Target int

// The targets.
const (
	TargetLines Target = iota
	TargetFile
	TargetCommit
	TargetFolder
)

// An Explanation is the answers for a target, best first.
type Explanation struct {
	Target  Target
	Answers []Answer
	// Commit is set for a commit, and Files for a folder.
	Commit *blame.Commit
	Files  []FileShare
	// FilesLeftOut counts those of a large folder that were not looked at.
	FilesLeftOut int
	// Leads are set only if there is no answer.
	Leads []Lead
	// Total counts the lines of a file, or those by which a commit is known.
	Total int
	// Untraced are the lines of a file or a range that no answer accounts for.
	Untraced Untraced
	// Previous is the previous version of one line of a range, or nil.
	Previous *PreviousVersion
	// Name is a name to search for when a range has no answer. It may be empty.
	Name string
	// Notice is set if the project has no history to ask.
	Notice string
}

// Untraced says what git knows of some lines that no recorded edit wrote.
type Untraced struct {
	Numbers []int
	// Commit is the one that most of them are from, and InCommit counts those. It is nil if none is committed.
	Commit   *blame.Commit
	InCommit int
	// Path is their file's name in that commit.
	Path string
	// Unread counts further lines, of which git could not show enough to look for an edit.
	Unread int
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

// Why finds the conversations behind FILE:LINE, FILE:LINE-LINE, a file, a folder or a commit.
func Why(ctx context.Context, w *workspace.Workspace, target string) (Explanation, error) {
	path, wanted, err := parseTarget(w, target)
	if err != nil {
		return Explanation{}, err
	}
	info, statErr := os.Stat(path)
	isFolder := statErr == nil && info.IsDir() && wanted == blame.Range{}
	if path != "" {
		w = workspaceOf(w, path, isFolder)
	}
	blamer, err := blame.Open(ctx, w)
	if err != nil {
		return Explanation{}, err
	}
	x := explainer{w, blamer}
	var explanation Explanation
	switch inProject := blamer.Project.Checkout.Relative(path); {
	case path == "":
		explanation, err = x.explainCommit(ctx, target)
	case isFolder && filepath.IsLocal(inProject):
		explanation, err = x.explainFolder(ctx, inProject)
	default:
		explanation, err = x.explainLines(ctx, inProject, wanted)
	}
	if len(explanation.Answers) == 0 {
		explanation.Notice = w.EmptyNotice(ctx, blamer.Project.ID)
	}
	return explanation, err
}

// workspaceOf moves to the repository that has a path, if that lies within the working folder's, as a submodule does.
func workspaceOf(w *workspace.Workspace, path string, isFolder bool) *workspace.Workspace {
	if !isFolder {
		path = paths.Dir(path)
	}
	outer, inner := git.Find(w.Absolute(".")), git.Find(path)
	if inner.GitDir != "" && inner.Root != outer.Root && paths.IsWithin(inner.Root, outer.Root) {
		return w.In(inner.Root)
	}
	return w
}

// errUnread is for what could not be looked at. To give no answer would say that no conversation wrote it.
func errUnread(what string) error {
	return hint.With(fmt.Errorf("cannot look for the conversation, because this clone lacks the history of %s or it is too large to read", what),
		"in a partial clone, `git blame` or `git show` fetches what it needs; in a shallow one, run `git fetch --unshallow`")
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
