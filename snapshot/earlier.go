package snapshot

import (
	"cmp"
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
	// keptLong is how many of the best requests are shown at some length before any other is shown at all.
	keptLong = 10
	// recentTurns is how many of the last turns have their closing words, if there is room.
	recentTurns = 8
	// keptConclusions is how many of the last investigations have theirs even in the shortest form.
	keptConclusions = 4
)

// An earlierRequest is a prompt or an answer of the user's.
type earlierRequest struct {
	*index.Row
	order int
	// items are those of the agent's reply that it names.
	items string
	// causedWork is set if it is a prompt whose turn used tools.
	causedWork bool
	// closing is the agent's report on it, if that is to be shown.
	closing string
	// isConclusion is set if that report is all that came of the work, which edited nothing.
	isConclusion bool
	// priority decides which are shown if not all fit.
	priority float64
}

// earlierRequests shows all that the user has said and that no other section quotes, if there is room.
func (w *writer) earlierRequests() section {
	out := section{title: "Earlier requests (past)", floor: 8, share: 30}
	all := w.unquotedRequests()
	prioritize(all)
	slices.SortStableFunc(all, func(a, b earlierRequest) int { return cmp.Compare(b.priority, a.priority) })
	opening := first(w.turns.Requests(), 1)
	for i, request := range first(all, maxEarlier) {
		minUnits, maxUnits := 80, 600
		if i < keptLong {
			minUnits = 180
		}
		if slices.Contains(opening, request.Row) {
			// It may be the plan that the whole session follows.
			maxUnits = 4000
		}
		out.add(request.order, request.forms(minUnits, maxUnits)...)
	}
	out.omitted = len(all) - len(out.items)
	return out
}

// unquotedRequests leaves out repeats, and a "yes" that names no item.
func (w *writer) unquotedRequests() (all []earlierRequest) {
	seen := map[string]bool{}
	for row := range w.quoted {
		seen[row.Text] = true
	}
	add := func(request earlierRequest) {
		if !seen[request.Text] {
			seen[request.Text] = true
			request.order = len(all)
			all = append(all, request)
		}
	}
	for i, turn := range w.turns {
		items := w.turns.Request(i).Items
		if turn.Prompt != nil && (items != "" || !w.turns.IsConsent(i)) {
			request := earlierRequest{Row: turn.Prompt, items: items, causedWork: turn.UsedTools()}
			w.addClosing(&request, i)
			add(request)
		}
		for j := range turn.Rows {
			if turn.Rows[j].Kind == index.Answer {
				add(earlierRequest{Row: &turn.Rows[j]})
			}
		}
	}
	conclusions := 0
	for i := range slices.Backward(all) {
		if all[i].isConclusion {
			conclusions++
			all[i].isConclusion = conclusions <= keptConclusions
		}
	}
	return all
}

// addClosing gives the request of a recent turn, or of an investigation, the report on it. That may follow a "yes".
func (w *writer) addClosing(request *earlierRequest, turn int) {
	for turn+1 < len(w.turns) && w.turns.IsConsent(turn+1) && w.turns[turn+1].UsedTools() {
		turn++
	}
	last := w.turns[turn]
	closing := last.Closing()
	if closing == "" || w.quoted[last.Reply] {
		return
	}
	request.isConclusion = last.UsedTools() && len(last.Edits()) == 0 && len(closing) >= minFinding
	if request.isConclusion || turn >= len(w.turns)-recentTurns {
		request.closing = plain.Line(closing)
	}
}

// maxClosing bounds the closing words of one turn.
const maxClosing = 1200

// forms lengthens a request and its closing words in turn.
func (r earlierRequest) forms(minUnits, maxUnits int) (forms []string) {
	line := plain.Line(r.Text)
	asked := growing(minUnits, maxUnits, func(limit int) string { return r.format(line, limit) })
	if r.closing == "" {
		return asked
	}
	replied := growing(240, maxClosing, func(limit int) string { return "\n  - Replied " + span(plain.Ends(r.closing, limit)) })
	if !r.isConclusion {
		replied = slices.Insert(replied, 0, "")
	}
	for i := range max(len(asked), len(replied)) {
		forms = append(forms, asked[min(i, len(asked)-1)]+replied[min(i, len(replied)-1)])
	}
	return forms
}

func (r earlierRequest) format(line string, limit int) string {
	text := span(plain.Ends(line, limit))
	if r.Kind == index.Answer {
		text = "Answer: " + text
	}
	if r.items != "" {
		text += ", which may mean " + code(r.items, 100)
	}
	return text
}

// prioritize puts first what is likely to be a goal, a standing rule or a conclusion, without knowing any language.
// A rule uses words that no other request does. It is no question, and it causes no work of its own.
func prioritize(all []earlierRequest) {
	wordsOf := make([][]string, len(all))
	usedBy := map[string]int{}
	for i, request := range all {
		wordsOf[i] = distinctWords(request.Text)
		for _, word := range wordsOf[i] {
			usedBy[word]++
		}
	}
	for i := range all {
		request := &all[i]
		// This is the mean rarity of its words, from 0 to 1.
		for _, word := range wordsOf[i] {
			request.priority += 1 / float64(usedBy[word]*len(wordsOf[i]))
		}
		isQuestion := strings.ContainsAny(plain.Ending(request.Text, 3), "?？؟")
		if !isQuestion && !request.causedWork || request.isConclusion {
			request.priority++
		}
		if i < keptFirst || i >= len(all)-keptNewest {
			request.priority += 2
		}
	}
}

func distinctWords(text string) []string {
	const maxRead = 2000
	all := strings.FieldsFunc(strings.ToLower(words.Split(plain.Cut(text, maxRead))), func(c rune) bool { return !unicode.IsLetter(c) })
	slices.Sort(all)
	return slices.Compact(all)
}
