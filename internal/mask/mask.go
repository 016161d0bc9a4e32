// Package mask prepares recorded text to leave this machine.
package mask

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/util"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/redact"
)

// A Mask takes what is private to this machine out of text.
type Mask struct {
	secrets redact.Known
	// home has the patterns of the home folder. Each keeps what stands before and after it in two groups.
	home []*regexp.Regexp
	// homeWord is in every match of those, in lower case. They are slow, and most text is without it.
	homeWord string
	// branches are the names that the remote lacks.
	branches map[string]bool
	name     *regexp.Regexp
}

// New returns one that hides some secrets and the home folder.
func New(secrets redact.Known) Mask {
	m := Mask{secrets: secrets, branches: map[string]bool{}, name: regexp.MustCompile(`[\pL\pN_]+(?:[-/.+#@]+[\pL\pN_]+)*`)}
	if home, _ := paths.Home(); len(paths.Clean(home)) > 1 {
		home = paths.Clean(home)
		words := regexp.MustCompile(`[a-zA-Z0-9]+`).FindAllString(home, -1)
		m.home = patternsOf(home, words)
		if len(words) > 0 {
			m.homeWord = strings.ToLower(words[len(words)-1])
		}
	}
	return m
}

func patternsOf(home string, words []string) []*regexp.Regexp {
	// It must begin a path, also after a flag such as -I or an escape, and end a name.
	const before, after = `((?:^|[^\w.-])(?:-\w)?|\\[nt]|\x1b\[[\d;]*m|%[0-9A-F]{2})`, `($|[^\w.-]|\.(?:\s|$))`
	patterns := []*regexp.Regexp{regexp.MustCompile(before + spellingsOf(home) + after)}
	// Clients name a project's folder after its path, as in projects/-home-dev-shop. One word, such as root, names nobody.
	if len(words) > 1 {
		patterns = append(patterns, regexp.MustCompile(`([/\\])-*`+strings.Join(words, `(?:-+|[_.])`)+`($|[^\w.])`))
	}
	return patterns
}

// spellingsOf returns a pattern for a folder, also inside a URL or a JSON string.
// One of Windows may come in any case, with backslashes, or as Git Bash and WSL name it.
func spellingsOf(folder string) string {
	if !paths.IsWindows(folder) {
		return strings.ReplaceAll(regexp.QuoteMeta(folder), "/", `(?:\\?/|%2[Ff])`)
	}
	drive := folder[:1]
	return `(?i:(?:/?` + drive + `(?::|%3A)|(?:/mnt|/cygdrive)?/` + drive + `)` +
		strings.ReplaceAll(regexp.QuoteMeta(folder[2:]), "/", `(?:/|\\+|%2F|%5C)`) + `)`
}

// HideBranches skips a name such as "docs", which in a sentence is only a word.
func (m Mask) HideBranches(names []string) {
	for _, name := range names {
		if strings.ContainsAny(name, "-/_") {
			m.branches[name] = true
		}
	}
}

// Clean redacts a row by today's rules and secrets, and writes the home folder as ~.
func (m Mask) Clean(row index.Row) index.Row {
	row = m.cleanAsWritten(row)
	if !lists.IsOneOf(row.Kind, index.Reply, index.Message, index.Plan) {
		return row
	}
	// The agent writes markdown, whose reader sees ghp\_abc as ghp_abc.
	seen := row
	seen.Text = html.UnescapeString(string(util.UnescapePunctuations([]byte(row.Text))))
	if seen.Text == row.Text {
		return row
	}
	if cleaned := m.cleanAsWritten(seen); cleaned.Text != seen.Text {
		return cleaned
	}
	return row
}

func (m Mask) cleanAsWritten(row index.Row) index.Row {
	row = capture.Hidden(row, m.secrets).Clean()
	for _, field := range []*string{&row.Text, &row.Command, &row.Path, &row.Source} {
		if !strings.Contains(strings.ToLower(*field), m.homeWord) {
			continue
		}
		for _, home := range m.home {
			// Two in a row share the sign between them.
			*field = home.ReplaceAllString(home.ReplaceAllString(*field, "$1~$2"), "$1~$2")
		}
	}
	return row
}

// WithoutBranches also finds a name that is part of a longer one, as in origin/NAME or main..NAME.
func (m Mask) WithoutBranches(text string) string {
	if len(m.branches) == 0 {
		return text
	}
	return m.name.ReplaceAllStringFunc(text, func(word string) string {
		if !strings.ContainsAny(word, "-/_") {
			return word
		}
		starts, ends := []int{0}, []int{len(word)}
		for i, c := range word {
			if c == '/' || c == '.' {
				starts, ends = append(starts, i+1), append(ends, i)
			}
		}
		for _, start := range starts {
			if slices.ContainsFunc(ends, func(end int) bool { return start < end && m.branches[word[start:end]] }) {
				return "[branch]"
			}
		}
		return word
	})
}
