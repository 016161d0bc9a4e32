package web

import (
	"cmp"
	"html/template"
	"regexp"
	"slices"
	"strings"
)

// Marked marks the words that the address names, if the row is the one that it leads to. Only words between tags are touched.
func (v *visit) Marked(row string, markup template.HTML) template.HTML {
	if v.IsExport || row != cmp.Or(v.FormValue("at"), v.PathValue("id")) {
		return markup
	}
	return template.HTML(markWords(string(markup), strings.Fields(v.FormValue("mark"))))
}

// markWords takes markup that this package has made, in which each "<" begins a tag and each "&" an entity.
func markWords(markup string, words []string) string {
	const maxWords = 20
	var patterns []string
	for _, word := range words[:min(len(words), maxWords)] {
		patterns = append(patterns, regexp.QuoteMeta(template.HTMLEscapeString(word)))
	}
	slices.SortFunc(patterns, func(a, b string) int { return len(b) - len(a) })
	// Tags and entities are matched too, so that no word is found inside one.
	pattern, err := regexp.Compile(`(?i)<[^>]*>|(` + strings.Join(patterns, "|") + `)|&#?\w+;`)
	if len(patterns) == 0 || err != nil {
		return markup
	}
	var marked strings.Builder
	done := 0
	for _, found := range pattern.FindAllStringSubmatchIndex(markup, -1) {
		if start, end := found[2], found[3]; start >= 0 {
			marked.WriteString(markup[done:start] + "<mark>" + markup[start:end] + "</mark>")
			done = end
		}
	}
	return marked.String() + markup[done:]
}
