package history

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// maxFolderFiles bounds the files of a folder that are traced, since each costs a git blame.
const maxFolderFiles = 200

// A FileShare says how much of one file in a folder is traced, and to which sessions.
type FileShare struct {
	Path          string
	Total, Traced int
	// Unread counts the lines for which git lacks the history.
	Unread  int
	Answers []Answer
}

// explainFolder traces the text files in a folder, which is "" for the whole checkout.
func (x explainer) explainFolder(ctx context.Context, folder string) (Explanation, error) {
	e := Explanation{Target: TargetFolder, Answers: []Answer{}}
	files, err := x.filesIn(ctx, folder)
	if err != nil {
		return e, err
	}
	e.FilesLeftOut = max(0, len(files)-maxFolderFiles)
	files = files[:len(files)-e.FilesLeftOut]
	slices.Sort(files)
	for _, path := range files {
		// A submodule, a file that is gone and one that is too large have no lines to trace.
		text, readErr := x.blamer.ReadFile(path)
		if readErr != nil || text == "" || strings.Contains(text, "\x00") {
			continue
		}
		traced, untraced, err := x.traceFile(ctx, blame.NewFile(path, text))
		if err != nil {
			return e, err
		}
		share := FileShare{Path: path, Total: len(traced) + len(untraced), Traced: len(traced), Unread: untracedOf(untraced).Unread}
		if share.Answers, err = x.answersBySession(ctx, blame.Attributions(traced), 0); err != nil {
			return e, err
		}
		for i := range share.Answers {
			share.Answers[i].File = path
		}
		e.Files = append(e.Files, share)
		e.Answers = append(e.Answers, share.Answers...)
		e.Total += share.Total
	}
	slices.SortStableFunc(e.Answers, func(a, b Answer) int { return b.Lines - a.Lines })
	return e, nil
}

// filesIn returns the files that git tracks or would add, and first those with recorded edits.
func (x explainer) filesIn(ctx context.Context, folder string) ([]string, error) {
	files, err := x.blamer.Repo().NotIgnored(ctx, folder)
	if err != nil {
		return nil, fmt.Errorf("list the folder's files: %w", err)
	}
	return x.mostEditedFirst(ctx, folder, files)
}

func (x explainer) mostEditedFirst(ctx context.Context, folder string, files []string) ([]string, error) {
	filter := query.Filter{Project: x.blamer.Project.ID, File: "./" + folder, Kinds: []index.Kind{index.Edit}}
	groups, err := query.Tally(ctx, x.w.Index, filter, query.ByPath)
	if err != nil {
		return nil, fmt.Errorf("list the folder's edits: %w", err)
	}
	edits := map[string]int{}
	for _, group := range groups {
		edits[group.Key] = group.Rows
	}
	slices.SortStableFunc(files, func(a, b string) int { return edits[b] - edits[a] })
	return files, nil
}

// Shares returns how much of each of some tracked files is traced, by path, as for a folder but without the answers.
// It begins with the files that have the most edits, and stops at a deadline.
func Shares(ctx context.Context, w *workspace.Workspace, folder string, files []string, deadline time.Time) (map[string]*FileShare, error) {
	blamer, err := blame.Open(ctx, w)
	if err != nil {
		return nil, err
	}
	x, shares := explainer{w, blamer}, map[string]*FileShare{}
	if files, err = x.mostEditedFirst(ctx, folder, slices.Clone(files)); err != nil {
		return nil, err
	}
	for _, path := range files {
		if time.Now().After(deadline) {
			break
		}
		shares[path] = &FileShare{Path: path}
		// What cannot be shown has no lines to trace.
		if text, readErr := readIfShown(ctx, blamer, path); readErr == nil && text != "" {
			traced, untraced, err := x.traceFile(ctx, blame.NewFile(path, text))
			if err != nil {
				return nil, err
			}
			shares[path].Total, shares[path].Traced = len(traced)+len(untraced), len(traced)
		}
	}
	return shares, nil
}
