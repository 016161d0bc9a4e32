package paths

import (
	"os"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Real returns an absolute path without symbolic links, in the disk's own spelling, as far as it exists.
func Real(path string) string {
	path, _ = Abs(path)
	if resolved, err := EvalSymlinks(path); err == nil && isOnWindows {
		// There it has the spelling already.
		return resolved
	} else if err == nil {
		return Spelled(resolved)
	}
	parent := Dir(path)
	if parent == path {
		return path
	}
	parent = Real(parent)
	return Join(parent, SpelledIn(parent, strings.TrimPrefix(path[len(Dir(path)):], "/")))
}

// Spelled returns an absolute path as the disk spells it. Many disks take a name in any case, and with its letters composed or not.
func Spelled(path string) string {
	top := path[:strings.IndexByte(path, '/')+1]
	return top + SpelledIn(top, path[len(top):])
}

// SpelledIn is [Spelled] for a path relative to a folder.
func SpelledIn(folder, path string) string {
	names := strings.Split(path, "/")
	folder = strings.TrimSuffix(folder, "/") + "/"
	for i, name := range names {
		names[i] = nameIn(folder, name)
		folder += names[i] + "/"
	}
	return strings.Join(names, "/")
}

// nameIn lists the folder only if another spelling of the name leads somewhere, which on Linux is rare.
func nameIn(folder, name string) string {
	leadsSomewhere := func(other string) bool {
		if other == name {
			return false
		}
		_, err := os.Lstat(folder + other)
		return err == nil
	}
	ignoresCase := leadsSomewhere(strings.Map(otherCase, name))
	if !ignoresCase && !leadsSomewhere(norm.NFC.String(name)) && !leadsSomewhere(norm.NFD.String(name)) {
		return name
	}
	dir, err := os.Open(folder)
	if err != nil {
		return name
	}
	defer dir.Close()
	listed, _ := dir.Readdirnames(0)
	_, missing := os.Lstat(folder + name)
	return listedAs(name, listed, ignoresCase && missing == nil)
}

// listedAs returns the entry that a name stands for.
func listedAs(name string, listed []string, ignoresCase bool) string {
	if slices.Contains(listed, name) {
		return name
	}
	composed := norm.NFC.String(name)
	for _, entry := range listed {
		if other := norm.NFC.String(entry); other == composed || ignoresCase && strings.EqualFold(other, composed) {
			return entry
		}
	}
	return name
}

// otherCase leaves alone a letter whose case does not change back, since disks differ on those.
func otherCase(r rune) rune {
	if upper := unicode.ToUpper(r); upper != r && unicode.ToLower(upper) == r {
		return upper
	}
	return unicode.ToLower(r)
}

// Composed returns a name as git on macOS writes it.
func Composed(path string) string { return norm.NFC.String(path) }

// Spellings returns a path with its letters composed and not, if that makes a difference.
func Spellings(path string) []string {
	return slices.Compact(slices.Sorted(slices.Values([]string{path, norm.NFC.String(path), norm.NFD.String(path)})))
}
