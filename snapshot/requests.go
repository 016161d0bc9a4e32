package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/text/excerpt"
	"github.com/backtrail-dev/backtrail/internal/text/plain"
	"github.com/backtrail-dev/backtrail/internal/text/words"
)

const maxRequest = 1500

// lastRequest returns the position of the last prompt, and of the last one that
// says what is wanted: a bare "yes" does not. Either is -1 if there is none.
func lastRequest(rows []index.Row) (last, telling int) {
	last = -1
	for i, row := range slices.Backward(rows) {
		if row.Kind != index.Prompt {
			continue
		}
		if last < 0 {
			last = i
		}
		if !words.IsAssent(row.Text) {
			return last, i
		}
	}
	return last, last
}

// leansOnReply reports whether a prompt answers something that the agent said.
func leansOnReply(prompt string) bool {
	opening, _, _ := strings.Cut(strings.ReplaceAll(prompt, ",", " "), " ")
	return words.IsAssent(prompt) || len(prompt) <= 80 &&
		slices.Contains([]string{"yes", "yeah", "yep", "no", "sure", "option"}, strings.ToLower(opening))
}

// lastReply returns the position of the main agent's last reply in rows, or -1 if a prompt came after it.
func lastReply(rows []index.Row) int {
	for i, row := range slices.Backward(rows) {
		if row.Kind == index.Prompt {
			break
		}
		if row.Kind == index.Reply && row.Agent == "" {
			return i
		}
	}
	return -1
}

func (s Signals) requests() (request, earlier section) {
	request = section{title: "Last request", floor: 16, cap: 40}
	last, telling := lastRequest(s.Rows)
	if last >= 0 {
		row, state := s.Rows[last], "not answered yet"
		if reply := lastReply(s.Rows); reply > last {
			state = "answered, so it is past"
		}
		quote(&request, 0, fmt.Sprintf("Asked %s; %s", plain.Age(row.Time, s.Now), state), row, 160, 600, maxRequest)
		if telling != last {
			quote(&request, 2, "The request before it", s.Rows[telling], 160, 500)
		}
		if reply := lastReply(s.Rows[:last]); reply >= 0 && leansOnReply(row.Text) {
			text := s.Rows[reply].Text
			request.add(1, "It answers the agent's:\n"+block(ending(text, 120), 125), "It answers the agent's:\n"+block(ending(text, 320), 325)).bare = true
		}
	}
	shown := []int{last, telling}
	for i, row := range slices.Backward(s.Rows[last+1:]) {
		if row.Kind == index.Answer {
			quote(&request, 3, "Since then the user answered", row, 160, 500)
			shown = append(shown, last+1+i)
			break
		}
	}
	if len(s.Proxied) > 0 {
		row := s.Proxied[len(s.Proxied)-1]
		brief := fmt.Sprintf("Last `proxy` run, %s: %s %s", plain.Age(row.Time, s.Now), code(row.Command, 160), outcome(row))
		full := brief
		if lines := excerpt.Explain(row.Output(), 3); row.Kind == index.Failure && len(lines) > 0 {
			full += fence(strings.Join(lines, "\n"), 300)
		}
		request.add(4, brief, full)
		// It is a signal of its own, so it comes before the context of a "yes".
		if n := len(request.items); n > 2 {
			request.items[1], request.items[n-1] = request.items[n-1], request.items[1]
		}
	}
	return request, s.earlierRequests(shown...)
}

// quote adds a row's text word for word, up to each of limits in turn.
func quote(s *section, place int, label string, row index.Row, limits ...int) {
	var forms []string
	for _, limit := range limits {
		rest := ""
		if plain.Units(row.Text) > limit {
			// The mark of the cut must not take the place of the last character.
			limit, rest = limit+1, " (whole text: "+span(row.ID)+")"
		}
		forms = append(forms, label+rest+":\n"+block(row.Text, limit))
	}
	s.add(place, forms...).bare = true
}

// ending returns about the last limit characters of text, where a reply asks its question.
func ending(text string, limit int) string {
	line := []rune(plain.Line(text))
	if len(line) <= limit {
		return string(line)
	}
	tail := string(line[len(line)-limit:])
	if _, whole, ok := strings.Cut(tail, " "); ok {
		tail = whole
	}
	return "…" + tail
}

// ruleCues mark a sentence that may be a standing rule. They only decide what
// is kept when room is short; the guide never calls anything a rule.
var ruleCues = []string{
	"never ", "always ", "don't ", "do not ", "dont ", "must ", "avoid ", "from now on", "remember", "make sure",
	"only use", "prefer ", "important", "rule", "keep ", "no new ",
}

// notRules use a cue to talk about the speaker.
var notRules = []string{"i don't ", "i do not ", "i dont ", "we don't ", "why don't ", "don't we ", "keep going"}

func ruleSentence(text string) string {
	for line := range strings.Lines(plain.Cut(text, 4000)) {
		for sentence := range strings.SplitAfterSeq(line, ". ") {
			lower := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(sentence)), "’", "'")
			has := func(cue string) bool { return strings.Contains(" "+lower, " "+cue) }
			if slices.ContainsFunc(ruleCues, has) && !slices.ContainsFunc(notRules, has) && !strings.HasSuffix(lower, "?") {
				return strings.TrimSpace(sentence)
			}
		}
	}
	return ""
}

// earlierRequests keeps the first prompts and those that sound like rules, then the newest.
func (s Signals) earlierRequests(shown ...int) section {
	out := section{title: "Earlier requests (past)", floor: 8, cap: 22}
	var opening, rules, rest []item
	seen := map[string]bool{}
	for i, row := range s.Rows {
		if row.Kind != index.Prompt && row.Kind != index.Answer || slices.Contains(shown, i) || words.IsAssent(row.Text) || seen[row.Text] {
			continue
		}
		seen[row.Text] = true
		label := ""
		if row.Kind == index.Answer {
			label = "Answer: "
		}
		rule := ruleSentence(row.Text)
		it := item{place: i, forms: slices.Compact([]string{label + gist(row.Text, rule, 100), label + gist(row.Text, rule, 280)})}
		switch {
		case len(opening) < 2:
			opening = append(opening, it)
		case rule != "" || row.Kind == index.Answer:
			rules = append(rules, it)
		default:
			rest = append(rest, it)
		}
	}
	slices.Reverse(rest)
	out.items = slices.Concat(opening, rules, rest)
	return out
}

// gist shortens a prompt to its beginning and, if that would lose it, its rule.
func gist(text, rule string, limit int) string {
	rule = plain.Cut(plain.Line(rule), 200)
	line := plain.Line(plain.Cut(text, 4000))
	switch at := strings.Index(line, strings.TrimSuffix(rule, "…")); {
	case rule == "" || at < 0:
		return code(line, limit)
	case at <= limit:
		return code(line, max(limit, plain.Units(line[:at]+rule)+1))
	}
	return span(plain.Cut(line, limit/2) + " " + rule)
}

// Title returns the user's or the client's name for a session, else the first real request among its rows.
func Title(about index.Session, rows []index.Row) string {
	const maxTitle = 100
	title := about.Title
	for _, row := range rows {
		if title == "" && row.Kind == index.Prompt && !words.IsAssent(row.Text) {
			title = row.Text
		}
	}
	return plain.Cut(plain.Line(title), maxTitle)
}
