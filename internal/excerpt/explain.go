package excerpt

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/backtrail-dev/backtrail/internal/lists"
)

// maxClassified bounds the lines kept in memory for one log.
const maxClassified = 2000

type line struct {
	text   string
	weight weight
	// proof is set on a line that only a failing run prints.
	proof bool
}

// classify returns the distinct lines of a log that bear on a failure.
func classify(log string) []line {
	var lines []line
	seen := map[string]bool{}
	follow, hinted, file := 0, 0, ""
	for raw := range strings.Lines(log) {
		text := shorten(strings.TrimSpace(raw))
		if text == "" || strings.HasPrefix(text, "[…") || strings.HasPrefix(text, "note: run with") {
			continue
		}
		if isPassing(text) {
			if strings.HasPrefix(text, "--- ") {
				lines = dropTestLog(lines)
			}
			follow = 0
			continue
		}
		current := line{text: text}
		if r := match(withoutTaskLabel(text)); r != nil {
			current.weight, current.proof, follow = r.weight, !r.loose, r.follow
			if r.tool == "eslint" && r.weight == cause && file != "" {
				lines, file = append(lines, line{text: file, weight: cause}), ""
			}
		} else if follow > 0 {
			current.weight = cause
			follow--
		} else if hinted < maxClassified/4 && hasHint(text) {
			current.weight = hint
			hinted++
		} else if raw[0] != ' ' && !strings.Contains(text, " ") {
			// eslint names a file once, above its problems.
			file = text
		}
		if current.weight > ordinary && !seen[text] {
			seen[text] = true
			lines = append(lines, current)
			if len(lines) >= maxClassified {
				break
			}
		}
	}
	return lines
}

func isPassing(text string) bool {
	return slices.ContainsFunc([]string{"--- PASS", "--- SKIP", "=== ", "ok  ", "?   ", "PASS", "✓", "✔", "hint: "},
		func(opening string) bool { return strings.HasPrefix(text, opening) && !strings.HasSuffix(text, "===") }) ||
		strings.HasSuffix(text, "... ok") || strings.Contains(text, " PASSED")
}

// dropTestLog removes what a verbose Go test logged before it passed.
func dropTestLog(lines []line) []line {
	for len(lines) > 0 && !lines[len(lines)-1].proof && !slices.ContainsFunc(lines[max(0, len(lines)-2):],
		func(l line) bool { return l.proof && l.weight == subject }) {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// withoutTaskLabel removes the "[test] " that task runners put before each line.
func withoutTaskLabel(text string) string {
	if label, rest, ok := strings.Cut(text, "] "); ok && label != "" && label[0] == '[' && !strings.Contains(label, " ") {
		return strings.TrimSpace(rest)
	}
	return text
}

func hasHint(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(hints, func(word string) bool { return strings.Contains(text, word) })
}

// choose returns, in their order, the weightiest lines that fit count and size.
// The first failing subject ranks with the causes, so that a cause has a name.
func choose(lines []line, count, size int) []line {
	order := make([]int, len(lines))
	for i := range order {
		order[i] = i
	}
	named := slices.IndexFunc(lines, func(l line) bool { return l.weight == subject })
	rank := func(i int) weight {
		if i == named {
			return cause + 1
		}
		return lines[i].weight
	}
	slices.SortStableFunc(order, func(a, b int) int { return int(rank(b) - rank(a)) })
	var kept []int
	for _, i := range order {
		if len(kept) < count && len(lines[i].text) < size {
			kept = append(kept, i)
			size -= len(lines[i].text) + 1
		}
	}
	slices.Sort(kept)
	chosen := make([]line, len(kept))
	for n, i := range kept {
		chosen[n] = lines[i]
	}
	return chosen
}

// Explain returns up to count lines that say why a command failed. When no
// line is recognised they are the last ones, where most tools give the reason.
func Explain(output string, count int) []string {
	lines := classify(output)
	if slices.ContainsFunc(lines, func(l line) bool { return l.weight == cause }) {
		lines = slices.DeleteFunc(lines, func(l line) bool { return l.weight < subject })
	}
	var texts []string
	for _, l := range choose(lines, count, len(output)+1) {
		texts = append(texts, l.text)
	}
	if len(texts) > 0 {
		return texts
	}
	for text := range strings.Lines(output) {
		text = strings.TrimSpace(text)
		if text != "" {
			texts = append(texts, shorten(text))
		}
	}
	return texts[max(0, len(texts)-min(count, 3)):]
}

// ShowsFailure reports whether a build or test run's output proves that it
// failed, whatever exit code a pipe has given it.
func ShowsFailure(output string) bool {
	return slices.ContainsFunc(classify(output), func(l line) bool { return l.proof })
}

// MentionsFailure reports whether any line of output might be about a failure.
func MentionsFailure(output string) bool { return len(classify(output)) > 0 }

// ShowsSuccess reports whether output holds a tool's word that it passed.
func ShowsSuccess(output string) bool {
	words := strings.FieldsFunc(strings.ToLower(output), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return len(words) > 0 && words[len(words)-1] == "0" || slices.ContainsFunc(words, func(word string) bool {
		return lists.IsOneOf(word, "ok", "pass", "passed", "passing", "success", "successfully", "finished", "issues")
	})
}

// noise is what differs between two runs that hit the same error: temporary
// paths, folders, addresses and ids, times of day, durations, and line numbers.
var noise = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:/private)?/(?:tmp|var/folders)/[^\s:'"]*|\B/(?:[\w.@-]+/)+|0x[0-9a-f]+|` +
		`\b[0-9a-f]{8}[0-9a-f-]*\b|\d{4}[-/]\d\d[-/]\d\d[T ]?|\b\d+(?:\.\d+)? ?[mµn]?s\b|` +
		`^\d+:\d+|(?:\d\d)?(?::\d+)+(?:\.\d+)?|\(\d+(?:,\d+)?\)|\bline \d+`)
})

// Signature returns a failure's causes without the noise of one run, or "" if
// they are too vague to recognise again.
func Signature(output string) string {
	var significant []string
	causes := 0
	lines, ending := classify(output), output[max(0, len(output)-1200):]
	hasSubject := slices.ContainsFunc(lines, func(l line) bool { return l.weight == subject })
	for i, l := range lines {
		// Python's errors are alike everywhere; the frame above one says whose it is.
		isLastFrame := strings.HasPrefix(l.text, `File "`) && i+1 < len(lines) && !strings.HasPrefix(lines[i+1].text, `File "`)
		if l.weight < subject && !isLastFrame {
			continue
		}
		text := strings.Join(strings.Fields(noise().ReplaceAllString(withoutTaskLabel(l.text), "")), " ")
		// Far from the end of a log that names no failing test, a line such as "Error: timeout" may be what a passing one printed.
		if l.weight == cause && (l.proof || hasSubject || strings.Contains(ending, strings.TrimSuffix(l.text, "…"))) {
			causes += len(text)
		}
		significant = append(significant, text)
		if len(significant) == 40 {
			break
		}
	}
	if causes < len("Error: exit status 127") {
		return ""
	}
	slices.Sort(significant)
	return strings.Join(slices.Compact(significant), "\n")
}
