package toolchain

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/backtrail-dev/backtrail/internal/shell"
)

// ReviewComments returns the paragraphs of the comments that a command read from GitHub or GitLab, if it did.
// Agents reshape that output as they like, so it goes by what reads as prose, and not by any field's name.
func ReviewComments(command, output string) (paragraphs []string) {
	// Parsing a command is most of the cost, and few call either program.
	if !strings.Contains(command, "gh ") && !strings.Contains(command, "glab ") ||
		!slices.ContainsFunc(shell.Parse(command), readsComments) {
		return nil
	}
	for line := range strings.Lines(output) {
		for _, text := range textsIn(line) {
			for paragraph := range strings.Lines(text) {
				if paragraph = strings.TrimRight(paragraph, " \r\n"); prose().MatchString(paragraph) {
					paragraphs = append(paragraphs, paragraph)
				}
			}
		}
	}
	return paragraphs
}

func readsComments(call shell.Call) bool {
	line := strings.ToLower(call.String())
	has := func(word string) bool { return strings.Contains(line, word) }
	isHost := call.Program() == "gh" || call.Program() == "glab"
	// The host answers a new comment with a copy of it, and those are the agent's own words.
	return isHost && slices.ContainsFunc([]string{"comments", "reviews", "reviewthreads", "/notes", "/discussions"}, has) && !has("body=")
}

// textsIn returns the strings in a line of JSON, or any other line as it is. Output is often cut, and so cannot be decoded whole.
func textsIn(line string) (texts []string) {
	if !strings.Contains(line, `":`) {
		return []string{line}
	}
	for _, escaped := range betweenQuotes().FindAllString(line, -1) {
		var text string
		if json.Unmarshal([]byte(`"`+escaped+`"`), &text) == nil {
			texts = append(texts, text)
		}
	}
	return texts
}

var (
	betweenQuotes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:[^"\\\n]|\\.)+`) })
	// prose begins with a word and ends as a sentence, which the lines of a quoted diff do not.
	prose = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^[\\pL`*][^\t]* [^\t]*[.?!]$") })
)
