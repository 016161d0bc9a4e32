package query

import (
	"strings"
	"unicode/utf8"

	"github.com/backtrail-dev/backtrail/internal/text/plain"
)

const (
	snippetBytes = 240
	// snippetLead is how much text comes before the first match.
	snippetLead = 40
)

// snippet returns the stretch of text that holds the most terms, as one printable line.
func (m *matcher) snippet(text string) (string, []Span) {
	text = plain.Line(text)
	all := m.find(text)
	found, _ := densest(all, snippetBytes-snippetLead)
	start := 0
	if len(found) > 0 && len(text) > snippetBytes && found[0].Start > snippetLead {
		start = runeStart(text, found[0].Start-snippetLead)
		start += strings.IndexByte(text[start:found[0].Start], ' ') + 1
	}
	end := runeStart(text, min(start+snippetBytes, len(text)))
	if space := strings.LastIndexByte(text[start:end], ' '); end < len(text) && space > snippetBytes-snippetLead {
		end = start + space
	}
	snippet, shift := text[start:end], -start
	if start > 0 {
		snippet, shift = "…"+snippet, shift+len("…")
	}
	if end < len(text) {
		snippet += "…"
	}
	var spans []Span
	for _, o := range all {
		if o.Start < start || o.Start >= end {
			continue
		}
		span := Span{o.Start + shift, min(o.End, end) + shift}
		if last := len(spans) - 1; last >= 0 && span.Start <= spans[last].End {
			spans[last].End = max(spans[last].End, span.End)
		} else {
			spans = append(spans, span)
		}
	}
	return snippet, spans
}

// densest returns the run of occurrences within width bytes that has the most distinct terms, and those terms.
func densest(found []occurrence, width int) (best []occurrence, terms map[int]bool) {
	for i, first := range found {
		seen, end := map[int]bool{}, i
		for ; end < len(found) && (end == i || found[end].End-first.Start <= width); end++ {
			seen[found[end].term] = true
		}
		if len(seen) > len(terms) {
			best, terms = found[i:end], seen
		}
	}
	return best, terms
}

func runeStart(text string, at int) int {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}
