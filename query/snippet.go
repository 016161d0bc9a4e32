package query

import (
	"math/bits"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/backtrail-dev/backtrail/internal/plain"
)

const (
	snippetBytes = 240
	// snippetLead is how much text comes before the first match.
	snippetLead = 40
)

// snippet returns the stretch of text that holds the most terms, as one printable line of about width bytes.
// It keeps whole lines where they are short, as code's are, and whole words where they are not.
func (m *matcher) snippet(text string, width int) (string, []Span) {
	text = strings.TrimSpace(norm.NFC.String(plain.Text(text)))
	found, _ := densest(m.find(text), width-snippetLead)
	start, matchEnd := 0, 0
	if len(found) > 0 && len(text) > width {
		start, matchEnd = strings.LastIndexByte(text[:found[0].Start], '\n')+1, found[len(found)-1].End
		if matchEnd-start > width {
			start = runeStart(text, max(found[0].Start-snippetLead, start))
			start += strings.IndexAny(text[start:found[0].Start], " \t") + 1
		}
	}
	end := runeStart(text, min(start+width, len(text)))
	if from := min(max(matchEnd, start+width/3), end); end < len(text) {
		if at := strings.LastIndexByte(text[from:end+1], '\n'); at >= 0 {
			end = from + at
		} else if at := strings.LastIndexAny(text[min(matchEnd, end):end+1], " \t"); at > 0 && min(matchEnd, end)+at > start {
			end = min(matchEnd, end) + at
		}
	}
	snippet := plain.Line(text[start:end])
	if start > 0 {
		snippet = "…" + snippet
	}
	if end < len(text) {
		snippet += "…"
	}
	var spans []Span
	for _, o := range m.find(snippet) {
		if last := len(spans) - 1; last >= 0 && o.Start <= spans[last].End {
			spans[last].End = max(spans[last].End, o.End)
		} else {
			spans = append(spans, o.Span)
		}
	}
	return snippet, spans
}

// bestLine returns the line of text with the most terms, if it has all that the text has.
func (m *matcher) bestLine(text string) string {
	_, all := densest(m.find(text), len(text))
	for line := range strings.Lines(text) {
		if _, held := densest(m.find(line), len(line)); held == all {
			return plain.Line(line)
		}
	}
	return ""
}

// densest returns the run of occurrences within width bytes that has the most distinct terms, and a bit for each of those.
func densest(found []occurrence, width int) (best []occurrence, terms uint64) {
	for i, first := range found {
		seen, end := uint64(0), i
		for ; end < len(found) && (end == i || found[end].End-first.Start <= width); end++ {
			seen |= 1 << found[end].term
		}
		if bits.OnesCount64(seen) > bits.OnesCount64(terms) {
			best, terms = found[i:end], seen
		}
		if end == len(found) {
			break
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
