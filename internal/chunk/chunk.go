// Package chunk cuts a document into passages that are worth a row each.
package chunk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/redact"
)

const (
	// A heading starts a new chunk once the last has smallChunk bytes, and any block does at fullChunk.
	smallChunk = 2000
	fullChunk  = 4000
	// A code block or table up to largestBlock stays in one piece.
	largestBlock = 10_000
	maxHeading   = 100
	// maxNesting bounds the parser's work, which grows with the square of a line's depth.
	maxNesting = 400
)

// A Document is a page or a file, ready to be stored.
type Document struct {
	Title string
	// Outline holds its top headings.
	Outline []string
	Chunks  []string
}

// Markdown cuts markdown into chunks, each titled with its heading path. title
// is used if the text does not open with a top heading.
func Markdown(title, source string) Document { return split(title, source, true) }

// Text cuts plain text into chunks at its paragraphs.
func Text(title, source string) Document { return split(title, source, false) }

// Pages does the same for text with a form feed after each page. Each chunk is from one page, whose number is in its title.
func Pages(title, source string) (d Document) {
	d.Title = plain.Cut(plain.Line(title), maxHeading)
	for i, page := range strings.Split(redact.Passages(source), "\f") {
		for _, passage := range Text("", page).Chunks {
			d.Chunks = append(d.Chunks, fmt.Sprint(d.Title, " > page ", i+1, passage))
		}
	}
	return d
}

// A piece is one top-level block of a document.
type piece struct {
	text    string
	heading string
	level   int
	// fence is the opening line of a code block.
	fence string
}

func split(title, source string, isMarkdown bool) (d Document) {
	source = redact.Passages(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source))
	var pieces []piece
	if isMarkdown && !IsDeeplyNested(source) {
		pieces = blocks(source)
	} else {
		for paragraph := range strings.SplitAfterSeq(source, "\n\n") {
			pieces = append(pieces, piece{text: paragraph})
		}
	}
	d.Title = plain.Cut(plain.Line(cmp.Or(ownTitle(pieces), title)), maxHeading)

	var path [7]string
	var body strings.Builder
	label, hasText := d.Title, false
	flush := func() {
		if content := strings.TrimLeft(strings.TrimRightFunc(body.String(), unicode.IsSpace), "\n"); content != "" {
			d.Chunks = append(d.Chunks, label+"\n\n"+content)
		}
		body.Reset()
		hasText = false
	}
	for _, p := range pieces {
		// In a short document every section is a chunk, so that each has its own title.
		if p.level > 0 && hasText && body.Len() >= min(smallChunk, len(source)*len(source)/(25*smallChunk)) {
			flush()
		}
		if p.level > 0 {
			path[p.level] = p.heading
			clear(path[p.level+1:])
			if p.level <= 2 && p.heading != d.Title {
				d.Outline = append(d.Outline, p.heading)
			}
		}
		for _, part := range p.parts() {
			if body.Len()+len(part) > fullChunk && (hasText || body.Len() > smallChunk) {
				flush()
			}
			if !hasText {
				path[0] = d.Title
				label = strings.Join(slices.Compact(lists.Without(path[:], func(h string) bool { return h == "" })), " > ")
			}
			body.WriteString(part)
			hasText = hasText || p.level == 0 && strings.TrimSpace(part) != ""
		}
	}
	flush()
	return d
}

// ownTitle returns the first heading if it is a top one, unless it comes after some text and is only one of several.
func ownTitle(pieces []piece) string {
	first := slices.IndexFunc(pieces, func(p piece) bool { return p.level > 0 })
	if first < 0 || pieces[first].level > 1 {
		return ""
	}
	hasText := slices.ContainsFunc(pieces[:first], func(p piece) bool {
		return strings.TrimSpace(p.text) != "" && endOfFrontMatter(p.text) == 0
	})
	if hasText && slices.ContainsFunc(pieces[first+1:], func(p piece) bool { return p.level == 1 }) {
		return ""
	}
	return pieces[first].heading
}

// IsDeeplyNested reports whether markdown would take too long to parse.
func IsDeeplyNested(source string) bool {
	for line := range strings.Lines(source) {
		if markers := line[:len(line)-len(strings.TrimLeft(line, " \t>-*+.)0123456789"))]; len(markers) > maxNesting &&
			strings.ContainsAny(markers, " \t>") {
			return true
		}
	}
	return false
}

// blocks cuts markdown where goldmark's top-level blocks begin, so a # inside code is no heading.
func blocks(source string) (pieces []piece) {
	// Front matter would read as a rule and a heading.
	if end := endOfFrontMatter(source); end > 0 {
		pieces, source = append(pieces, piece{text: source[:end]}), source[end:]
	}
	data := []byte(source)
	document := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(text.NewReader(data))
	current, start := piece{}, 0
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		at := node.Pos()
		if heading, ok := node.(*ast.Heading); ok && heading.Lines().Len() > 0 {
			at = heading.Lines().At(0).Start
		}
		if at < start || at > len(source) {
			continue
		}
		at = max(strings.LastIndexByte(source[:at], '\n')+1, start)
		current.text = source[start:at]
		pieces, current, start = append(pieces, current), piece{}, at
		switch node := node.(type) {
		case *ast.Heading:
			current.level, current.heading = node.Level, plain.Cut(plain.Line(string(node.Lines().Value(data))), maxHeading)
		case *ast.FencedCodeBlock:
			current.fence, _, _ = strings.Cut(source[at:min(at+maxHeading, len(source))], "\n")
		}
	}
	current.text = source[start:]
	return append(pieces, current)
}

// endOfFrontMatter is zero if there is none.
func endOfFrontMatter(source string) (end int) {
	for line := range strings.Lines(source) {
		trimmed, isFirst := strings.TrimSpace(line), end == 0
		if end += len(line); trimmed == "" || isFirst && trimmed != "---" {
			break
		} else if !isFirst && trimmed == "---" {
			return end
		}
	}
	return 0
}

// parts cuts a block that is too large for a chunk at its lines. Each part of a code block gets its own fence.
func (p piece) parts() (parts []string) {
	opening := strings.TrimSpace(p.fence)
	closing := opening[:len(opening)-len(strings.TrimLeft(opening, "`~"))]
	rest, reopened := p.text, ""
	for len(rest) > largestBlock || len(parts) > 0 && len(rest) > fullChunk {
		end := strings.LastIndexByte(rest[:fullChunk], '\n') + 1
		if end < smallChunk {
			end = strings.LastIndexByte(rest[:fullChunk], ' ') + 1
		}
		if end < smallChunk {
			for end = fullChunk; end > smallChunk && !utf8.RuneStart(rest[end]); {
				end--
			}
		}
		part := reopened + rest[:end]
		rest = rest[end:]
		if opening != "" {
			part, reopened = strings.TrimSuffix(part, "\n")+"\n"+closing+"\n", opening+"\n"
		}
		parts = append(parts, part)
	}
	return append(parts, reopened+rest)
}

// IsTableRule reports whether a line is the one below a table's head.
func IsTableRule(line string) bool {
	return strings.Contains(line, "|") && strings.Contains(line, "-") && strings.Trim(line, "|-: \t\n") == ""
}

// WithTableHead returns a chunk's text with the head of the table that it goes on with, if the chunk before ends in one.
func WithTableHead(previous, text string) string {
	if at := strings.LastIndex(previous, "\n\n"); at >= 0 {
		previous = previous[at:]
	}
	table, next := strings.Split(previous, "\n"), append(strings.SplitN(text, "\n", 3), "")
	rule := slices.IndexFunc(table, IsTableRule)
	if rule < 1 || !strings.Contains(next[0], "|") || IsTableRule(next[1]) {
		return text
	}
	return table[rule-1] + "\n" + table[rule] + "\n" + text
}
