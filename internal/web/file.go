package web

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/history"
)

const linesOnPage, entriesOnPage = 2000, 500

var errUntracked = errors.New("git tracks no such file in this checkout")

// An entry is a name that leads to a file or a folder.
type entry struct {
	Name, Path string
	// Files counts those in a folder.
	Files int
}

type filePage struct {
	history.Annotated
	Path   string
	Crumbs []entry
	Pager  pager
}

type folderPage struct {
	Path, Find      string
	Crumbs, Entries []entry
	Pager           pager
}

func file(v *visit) error {
	v.Section = "files"
	path := strings.TrimSuffix(v.PathValue("path"), "/")
	tracked, err := history.Tracked(v.ctx, v.w, path)
	switch {
	case err != nil:
		return err
	case len(tracked) == 0 && path != "":
		return hint.With(fmt.Errorf("%s: %w", path, errUntracked),
			"it may have been renamed, or be on another branch. Look for it under Files")
	case !slices.Contains(tracked, path):
		return folder(v, path, tracked)
	}
	number := max(v.number("page"), 1)
	data := filePage{Path: path, Crumbs: crumbsOf(path)}
	if data.Annotated, err = history.Annotate(v.ctx, v.w, path, (number-1)*linesOnPage+1, linesOnPage); err != nil {
		return err
	}
	if data.Pager = v.pageOf(data.Total, linesOnPage, number); data.Pager.Number != number {
		return errNoPage
	}
	return show(v, "file", path, data)
}

// Hue distinguishes a turn's lines from those of the turns near it.
func (filePage) Hue(answer int) int { return answer % 6 }

func folder(v *visit, path string, tracked []string) error {
	data := folderPage{Path: path, Find: v.FormValue("find"), Crumbs: crumbsOf(path)}
	prefix := strings.TrimPrefix(path+"/", "/")
	wanted := strings.Fields(strings.ToLower(data.Find))
	var folders, files []entry
	for _, full := range tracked {
		inside := strings.TrimPrefix(full, prefix)
		name, _, isDeeper := strings.Cut(inside, "/")
		switch {
		case slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(strings.ToLower(inside), word) }):
		case len(wanted) > 0 || !isDeeper:
			files = append(files, entry{Name: inside, Path: full})
		case len(folders) > 0 && folders[len(folders)-1].Name == name:
			// git lists a folder's files together.
			folders[len(folders)-1].Files++
		default:
			folders = append(folders, entry{name, prefix + name, 1})
		}
	}
	data.Entries, data.Pager = paged(v, append(folders, files...), entriesOnPage, func(e entry) string { return e.Path })
	return show(v, "folder", cmp.Or(path, "Files"), data)
}

func crumbsOf(path string) (crumbs []entry) {
	sofar := ""
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		crumbs, sofar = append(crumbs, entry{Name: name, Path: sofar + name}), sofar+name+"/"
	}
	return crumbs
}
