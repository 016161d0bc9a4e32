package web

import (
	"html/template"
	"path/filepath"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/markdown"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
)

// functions are what templates use to word things. Only the first three make markup.
func functions() template.FuncMap {
	return template.FuncMap{
		"markdown": newMarkdown(newParser()),
		"webpage":  newMarkdown(newPageParser()),
		"typed":    func(text string) template.HTML { return template.HTML(template.HTMLEscapeString(plain.Text(text))) },
		"tokens":   render.TokensText,
		"amount":   render.Amount,
		"cost":     render.Cost,
		"caveats":  render.UsageCaveats,
		"occasion": render.Occasion,
		"kept":     render.KeptText,
		"text":     plain.Text,
		"headline": conversation.Headline,
		"cut":      func(limit int, text string) string { return plain.Cut(plain.Text(text), limit) },
		"line":     func(limit int, text string) string { return plain.Cut(plain.Line(text), limit) },
		"gist": func(limit int, text string) string {
			return plain.Cut(strings.ReplaceAll(markdown.Prose(plain.Cut(text, 8*limit)), "`", ""), limit)
		},
		"report":   render.WithoutAllClear,
		"count":    plain.Count,
		"age":      func(at time.Time) string { return plain.Age(at, time.Now()) },
		"clock":    func(at time.Time) string { return at.Local().Format("15:04") },
		"date":     date,
		"short":    func(commit string) string { return commit[:min(len(commit), 7)] },
		"ending":   func(path string) string { return paths.Join(filepath.Base(paths.Dir(path)), filepath.Base(path)) },
		"body":     func(row rowjson.Row) string { return strings.Trim(strings.TrimPrefix(row.Text, row.Path), "\n") },
		"speaker":  render.Speaker,
		"sentence": sentence,
		"outside":  func() string { return render.OutsideContent },
	}
}

// date leaves out this year.
func date(at time.Time) string {
	if at = at.Local(); at.Year() == time.Now().Year() {
		return at.Format("Mon 2 Jan")
	}
	return at.Format("Mon 2 Jan 2006")
}

// sentence turns one of the command line's phrases into one.
func sentence(phrase string) string {
	phrase = plain.Line(phrase)
	// A path or a name at the start keeps its spelling.
	if first, _, _ := strings.Cut(phrase, " "); lists.IsOneOf(first, "a", "it", "the", "there", "this", "nothing", "showing",
		"give", "find", "start", "clone", "run", "try", "only", "more") {
		phrase = strings.ToUpper(phrase[:1]) + phrase[1:]
	}
	return strings.TrimSuffix(phrase, ".") + "."
}
