package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/history"
	"github.com/backtrail-dev/backtrail/internal/search"
)

const linesOnPage = 10_000

var errUntracked = errors.New("git tracks no such file in this checkout")

type filePage struct {
	history.Annotated
	Path   string
	Crumbs []entry
	Pager  pager
}

func file(v *visit) error {
	v.Section = "files"
	path := strings.TrimSuffix(v.PathValue("path"), "/")
	tracked, err := history.Tracked(v.ctx, v.w, path)
	switch {
	case isAny(err, blame.ErrNoRepository, blame.ErrNoCommit):
		return edits(v, path, err)
	case err != nil:
		return err
	case len(tracked) == 0 && path != "":
		return edits(v, path, hint.With(fmt.Errorf("%s: %w", path, errUntracked), "it may have been renamed, or be on another branch"))
	case !slices.Contains(tracked, path):
		return folder(v, path, tracked)
	}
	number := max(v.number("page"), 1)
	data := filePage{Path: path, Crumbs: crumbsOf(path)}
	data.Annotated, err = history.Annotate(v.ctx, v.w, path, (number-1)*linesOnPage+1, linesOnPage)
	if errors.Is(err, history.ErrNotShown) {
		return edits(v, path, err)
	}
	if err != nil {
		return err
	}
	if data.Pager = v.pageOf(data.Total, linesOnPage, number); data.Pager.Number != number {
		http.Redirect(v.out, v.Request, v.Here("page", ""), http.StatusSeeOther)
		return nil
	}
	return show(v, "file", path, data)
}

// Hue distinguishes a turn's lines from those of the turns near it.
func (filePage) Hue(answer int) int { return answer % 6 }

// LinesOnPage lets the browser find the page of a line that its address names.
func (filePage) LinesOnPage() int { return linesOnPage }

type editsPage struct {
	search.Result
	Path   string
	Crumbs []entry
	Why    problem
}

// edits shows what is recorded of a path whose lines cannot be shown, for a cause.
func edits(v *visit, path string, cause error) (err error) {
	data := editsPage{Path: path, Crumbs: crumbsOf(path), Why: problemOf(cause)}
	if filepath.IsLocal(path) && !strings.Contains(path, "\x00") {
		data.Result, err = search.Search(v.ctx, v.w, search.Request{File: "./" + path, AllBranches: true, Limit: hitsOnPage})
	}
	if err != nil {
		return err
	}
	// After a switch of the branch, the menu leads back.
	if errors.Is(cause, errUntracked) && len(data.Hits) == 0 && v.FormValue("checkout") == "" {
		return cause
	}
	return show(v, "edits", cmp.Or(path, "Files"), data)
}
