package web

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/history"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

const (
	entriesOnPage = 200
	// traceTime is how long a folder's files are traced before it is shown, unless all were asked for. Each takes a git blame.
	traceTime = time.Second
)

// An entry is a name that leads to a file or a folder.
type entry struct {
	Name, Path string
	// Files counts those in a folder.
	Files int
}

type folderPage struct {
	Path, Find      string
	Crumbs, Entries []entry
	// Line is the one that the finder was given, or "".
	Line string
	// Shares are by path. Untraced counts the files that there was no time for.
	Shares   map[string]*history.FileShare
	Untraced int
	Pager    pager
}

func folder(v *visit, dir string, tracked []string) (err error) {
	data := folderPage{Path: dir, Find: strings.TrimSpace(v.FormValue("find")), Crumbs: crumbsOf(dir)}
	prefix := strings.TrimPrefix(dir+"/", "/")
	typed := data.Find
	if home, err := paths.Home(); err == nil && strings.HasPrefix(typed, "~/") {
		typed = paths.Clean(home) + typed[1:]
	}
	var words []string
	words, data.Line = readFind(strings.ReplaceAll(typed, v.Project.Checkout.Root+"/", ""))
	var folders, files []entry
	for _, full := range tracked {
		inside := strings.TrimPrefix(full, prefix)
		name, _, isDeeper := strings.Cut(inside, "/")
		switch {
		case slices.ContainsFunc(words, func(word string) bool { return !isFoundBy(word, full, inside) }):
		case len(words) > 0 || !isDeeper:
			files = append(files, entry{Name: inside, Path: full})
		case len(folders) > 0 && folders[len(folders)-1].Name == name:
			// git lists a folder's files together.
			folders[len(folders)-1].Files++
		default:
			folders = append(folders, entry{name, prefix + name, 1})
		}
	}
	data.Entries, data.Pager = paged(v, append(folders, files...), entriesOnPage, func(e entry) string { return e.Path })
	var shown []string
	for _, e := range data.Entries {
		if e.Files == 0 {
			shown = append(shown, e.Path)
		}
	}
	deadline := time.Now().Add(traceTime)
	if v.FormValue("trace") != "" {
		deadline = deadline.Add(time.Hour)
	}
	if data.Shares, err = history.Shares(v.ctx, v.w, dir, shown, deadline); err != nil {
		return err
	}
	data.Untraced = len(shown) - len(data.Shares)
	return show(v, "folder", cmp.Or(dir, "Files"), data)
}

// readFind reads what was typed into the finder: words, paths or patterns, and perhaps a line as in b.go:12.
func readFind(typed string) (words []string, line string) {
	position := regexp.MustCompile(`(?::|#L)(\d+)(?:[-:]L?\d+)?:?$`)
	if found := position.FindStringSubmatch(typed); found != nil {
		typed, line = strings.TrimSuffix(typed, found[0]), found[1]
	}
	for word := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(typed, `\`, "/"))) {
		words = append(words, strings.TrimPrefix(word, "./"))
	}
	return words, line
}

// isFoundBy takes a file's path from the top of the checkout, and from the folder in hand. A pattern may match from any folder on.
func isFoundBy(word, full, inside string) bool {
	full, inside = strings.ToLower(full), strings.ToLower(inside)
	if !strings.ContainsAny(word, "*?") {
		return strings.Contains(inside, word) || strings.Contains(word, "/") && strings.Contains(full, word)
	}
	pattern := strings.NewReplacer(`\*\*/`, "(.*/)?", `\*\*`, ".*", `\*`, "[^/]*", `\?`, "[^/]").Replace(regexp.QuoteMeta(word))
	isMatch, _ := regexp.MatchString("(^|/)"+pattern+"$", full)
	return isMatch
}

func crumbsOf(path string) (crumbs []entry) {
	sofar := ""
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		crumbs, sofar = append(crumbs, entry{Name: name, Path: sofar + name}), sofar+name+"/"
	}
	return crumbs
}
