package git

import (
	"bufio"
	"context"
	"fmt"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// FirstParentHeaders returns the first parents of some tips, oldest first.
func (r Repo) FirstParentHeaders(ctx context.Context, tips []string) ([]Header, error) {
	return r.headers(ctx, tips, "--first-parent", "--reverse")
}

// MergeBase returns the best common ancestor of two commits, or "".
func (r Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	found, err := r.output(ctx, nil, "merge-base", "--end-of-options", a, b)
	if isNo(err) {
		return "", nil
	}
	return first(found), err
}

// Difference returns how one commit's files differ from another's.
func (r Repo) Difference(ctx context.Context, from, to string) (*lines.Change, error) {
	patch := patchReader{Change: lines.NewChange()}
	args := slices.Concat([]string{"diff-tree", "-r"}, patchOptions, []string{"--end-of-options", from, to, "--"})
	err := r.stream(ctx, nil, args, func(out *bufio.Reader) error {
		return eachLine(out, func(text []byte) error {
			if patch.readLine(text); patch.Read > maxChangeLines {
				return fmt.Errorf("more than %d lines have changed", maxChangeLines)
			}
			return nil
		})
	})
	return patch.Change, err
}
