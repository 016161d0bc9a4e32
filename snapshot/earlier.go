package snapshot

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/words"
)

const (
	// maxEarlier is more than any budget has room for.
	maxEarlier = 150
	// The first requests set the goal, and the newest are the present work.
	keptFirst, keptNewest = 2, 2
	// keptWhole is how many of the best requests are shown at some length before any other is shown at all.
	keptWhole = 10
)

// A request is something that the user said, with how much it would be missed.
type request struct {
	index.Row
	place int
	// option is what it chose, if anything.
	option string
	worth  float64
}

// earlierRequests shows all that the user has said, if there is room. shown are the places of those that stand elsewhere.
func (s Signals) earlierRequests(shown []int) section {
	out := section{title: "Earlier requests (past)", floor: 8, share: 22}
	var all []request
	seen := map[string]bool{}
	for _, at := range shown {
		seen[s.Rows[at].Text] = true
	}
	for i, row := range s.Rows {
		if row.Kind != index.Prompt && row.Kind != index.Answer || seen[row.Text] {
			continue
		}
		r := request{Row: row, place: i, option: chosenAt(s.Rows, i)}
		if r.option != "" || !words.IsAssent(row.Text) {
			seen[row.Text], all = true, append(all, r)
		}
	}
	weigh(all, s.Rows)
	opening := slices.IndexFunc(s.Rows, isRequest)
	slices.SortStableFunc(all, func(a, b request) int { return cmp.Compare(b.worth, a.worth) })
	for i, r := range first(all, maxEarlier) {
		least, most := 80, 600
		if i < keptWhole {
			least = 180
		}
		if r.place == opening {
			// It may be the plan that the whole session follows.
			most = 4000
		}
		line := plain.Line(r.Text)
		out.add(r.place, growing(least, most, func(limit int) string { return r.form(line, limit) })...)
	}
	out.omitted = len(all) - len(out.items)
	return out
}

func isRequest(row index.Row) bool { return row.Kind == index.Prompt && !words.IsAssent(row.Text) }

func (r request) form(line string, limit int) string {
	text := span(plain.Ends(line, limit))
	if r.Kind == index.Answer {
		text = "Answer: " + text
	}
	if r.option != "" {
		text += ", which names " + code(r.option, 100)
	}
	return text
}

// weigh finds what is likely to be a goal or a standing rule, without knowing any language. Such a
// request is short, says what no other does, is no question, and sets off no work of its own.
func weigh(all []request, rows []index.Row) {
	said, spread := make([][]string, len(all)), map[string]int{}
	for i, r := range all {
		said[i] = strings.FieldsFunc(strings.ToLower(words.Split(plain.Cut(r.Text, 2000))), func(c rune) bool { return !unicode.IsLetter(c) })
		slices.Sort(said[i])
		said[i] = slices.Compact(said[i])
		for _, word := range said[i] {
			spread[word]++
		}
	}
	for i := range all {
		r := &all[i]
		for _, word := range said[i] {
			r.worth += 1 / float64(spread[word])
		}
		// A word or two cannot be a rule, so they gain nothing by being few.
		r.worth /= float64(max(len(said[i]), 5)) * math.Sqrt(float64(max(len(r.Text), 150)))
		if strings.ContainsAny(plain.Ending(r.Text, 3), "?？؟") {
			r.worth /= 2
		} else if r.Kind == index.Answer || !setOffWork(rows[r.place+1:]) {
			r.worth *= 2
		}
		// A slash command with words after it, such as /goal, sets something up.
		if i < keptFirst || i >= len(all)-keptNewest || strings.HasPrefix(r.Text, "/") && strings.Contains(r.Text, " ") && spread[strings.Fields(r.Text)[0][1:]] == 1 {
			r.worth++
		}
	}
}

// setOffWork reports whether rows hold a tool call before their first prompt.
func setOffWork(rows []index.Row) bool {
	next := slices.IndexFunc(rows, func(row index.Row) bool { return !isSpeech(row) })
	return next >= 0 && rows[next].Kind != index.Prompt
}
