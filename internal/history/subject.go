package history

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/words"
)

const (
	// The terms around the lines count for less than their own.
	nearWeight = 0.6
	// subjectReach is how many lines on each side are read.
	subjectReach = 300
)

// A subject is what some code is about.
type subject struct {
	// texts are the lines of its file.
	texts []string
	// weights has the terms in it and around it.
	weights map[string]float64
}

// subjectOf weighs the terms of a file's lines from one number to another, and less so those of their neighbours.
// A term that fills the file, as keywords do, says little about these lines.
func subjectOf(texts []string, from, to int) *subject {
	weights, terms := map[string]float64{}, words.NewTerms()
	weigh := func(some []string, weight float64) {
		for term := range terms.Of(strings.Join(some, "\n")) {
			weights[term] = max(weights[term], weight)
		}
	}
	around := func(reach int) []string { return texts[max(from-1-reach, 0):min(to+reach, len(texts))] }
	weigh(around(0), 1)
	weigh(around(neighbours), nearWeight)
	weigh([]string{headingOf(texts, from-1)}, nearWeight)
	weigh(commentOn(texts, from-1), nearWeight)
	uses := map[string]int{}
	for term := range terms.Of(strings.Join(around(subjectReach), "\n")) {
		uses[term]++
	}
	for term := range weights {
		weights[term] /= 1 + math.Log(float64(uses[term]))/2
	}
	return &subject{texts, weights}
}

// subjectOfEdit is that of the first lines that an edit added.
func subjectOfEdit(e *edit) *subject {
	const maxLines = 20
	var added []string
	for text := range strings.Lines(e.Text) {
		if l, isTelling := lines.OfLine(e.Path, text); isTelling && e.added.Has(l) && len(added) < maxLines {
			added = append(added, text)
		}
	}
	if len(added) == 0 {
		return nil
	}
	return subjectOf(added, 1, len(added))
}

var (
	// A function's name stands before a bracket, in nearly any language.
	functionName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\pL_][\pL\d_]*)\(`) })
	anyName      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL_][\pL\d_]*`) })
)

// headingOf returns the line that opens the outermost function that one of some lines is in, going by indentation.
// Outside a function it is the line itself. A comment is about the code below it.
func headingOf(texts []string, at int) string {
	texts, at = texts[max(at-subjectReach, 0):min(at+1+subjectReach, len(texts))], min(at, subjectReach)
	for at+1 < len(texts) && !isCode(texts[at]) {
		at++
	}
	heading, depth := texts[at], indentOf(texts[at])
	for _, text := range slices.Backward(texts[:at]) {
		// A line that begins with a bracket closes the parameters of a function that opens further up.
		if !isCode(text) || indentOf(text) >= depth || strings.HasPrefix(strings.TrimSpace(text), ")") {
			continue
		}
		depth = indentOf(text)
		if functionName().MatchString(text) && !strings.HasPrefix(strings.TrimSpace(text), "class ") {
			heading = text
		}
	}
	return heading
}

// maxComment is how many lines of a comment are read on each side.
const maxComment = 8

// commentOn returns the comment that one of some lines is in, or that stands above it.
func commentOn(texts []string, at int) []string {
	isComment := func(i int) bool {
		return 0 <= i && i < len(texts) && !isCode(texts[i]) && strings.TrimSpace(texts[i]) != ""
	}
	first, end := at, at
	for isComment(first-1) && at-first < maxComment {
		first--
	}
	for isComment(end) && end-at < maxComment {
		end++
	}
	return texts[first:end]
}

// isCode is false for blank lines, and for comments and decorators as most languages write them.
func isCode(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && !strings.ContainsAny(text[:1], "/#*@-")
}

func indentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }

// nameIn returns the name of the function, or else the first name, in a line. Only one of several words will do.
func nameIn(heading string) string {
	names := anyName().FindAllString(heading, -1)
	if function := functionName().FindStringSubmatch(heading); function != nil {
		names = function[1:]
	}
	for _, name := range names {
		if words.IsCompound(name) || strings.Contains(strings.Trim(name, "_"), "_") {
			return name
		}
	}
	return ""
}
