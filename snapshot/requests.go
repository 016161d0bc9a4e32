package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/excerpt"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/words"
)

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

// requests returns the section on the last request, and the places of the rows that it shows.
func (s Signals) requests() (out section, shown []int) {
	out = section{title: "Last request", floor: 16, share: 40}
	quote := func(place, at int, label string, most int) {
		out.add(place, quotes(label, s.Rows[at], plain.Cut, 160, most)...).bare = true
		shown = append(shown, at)
	}
	last, telling := lastRequest(s.Rows)
	if last >= 0 {
		state := "not answered yet"
		if lastReply(s.Rows) > last {
			state = "answered, so it is past"
		}
		quote(0, last, fmt.Sprintf("Asked %s; %s", plain.Age(s.Rows[last].Time, s.Now), state), MaxBudget)
	}
	s.addProxyRun(&out)
	if last < 0 {
		return out, nil
	}
	shown = append(shown, s.addContext(&out, 0, last))
	for i, at := range unanswered(s.Rows[:last]) {
		if s.Rows[at].Text != s.Rows[last].Text {
			quote(2+i, at, "Asked before it, with no reply in between", MaxBudget)
			shown = append(shown, s.addContext(&out, 2+i, at))
		}
	}
	if !slices.Contains(shown, telling) {
		quote(10, telling, "The request before it", 2000)
	}
	if at := lastIndex(s.Rows, func(row index.Row) bool { return row.Kind == index.Answer }); at > last {
		quote(11, at, "Since then the user answered", 1000)
	}
	return out, shown
}

// addContext adds what the prompt at a place leans on: the option that it names, or the end of the reply before it.
// It returns the place of the last row that it has made needless to show again.
func (s Signals) addContext(out *section, place, at int) (shown int) {
	if option := chosenAt(s.Rows, at); option != "" {
		out.add(place, growing(160, 1000, func(limit int) string { return "It chooses this of the agent's options:\n" + block(option, limit) })...).bare = true
		return at
	}
	const short = 40
	prompt, reply := s.Rows[at].Text, lastReply(s.Rows[:at])
	// Once a short request has been answered, the answer says what it meant.
	leans := words.IsAssent(prompt) || len(prompt) <= short && prompt[0] != '/' && lastReply(s.Rows) < at
	if !leans || reply < 0 {
		return at
	}
	if reply == lastIndex(s.Rows, isSpeech) {
		out.add(place, quotes("It follows the agent's last words", s.Rows[reply], plain.Ends, 240, maxSpeech)...).bare = true
		return reply
	}
	text := strings.TrimSpace(plain.Text(s.Rows[reply].Text))
	out.add(place, growing(160, 800, func(limit int) string {
		if plain.Units(text) > limit {
			return "It follows the agent's:\n" + block("…"+plain.Ending(text, limit-1), limit)
		}
		return "It follows the agent's:\n" + block(text, limit)
	})...).bare = true
	return at
}

func (s Signals) addProxyRun(out *section) {
	if len(s.Proxied) == 0 {
		return
	}
	row := s.Proxied[len(s.Proxied)-1]
	brief := fmt.Sprintf("Last `proxy` run, %s: %s %s", plain.Age(row.Time, s.Now), code(row.Command, 160), outcome(row))
	full := brief
	if lines := excerpt.Explain(row.Output(), 3); row.Kind == index.Failure && len(lines) > 0 {
		full += fence(strings.Join(lines, "\n"), 300)
	}
	out.add(12, brief, full)
}

const maxUnanswered = 4

// unanswered returns the places of the requests at the end of rows that no reply has followed, newest first.
func unanswered(rows []index.Row) (places []int) {
	for i, row := range slices.Backward(rows) {
		if row.Kind == index.Reply && row.Agent == "" || len(places) == maxUnanswered {
			break
		}
		isRepeat := slices.ContainsFunc(places, func(at int) bool { return rows[at].Text == row.Text })
		if row.Kind == index.Prompt && !isRepeat && !words.IsAssent(row.Text) {
			places = append(places, i)
		}
	}
	return places
}

// chosenAt returns the options in the agent's reply that the prompt at a place names, or "".
func chosenAt(rows []index.Row, at int) string {
	if reply := lastReply(rows[:at]); reply >= 0 {
		return words.Chosen(rows[reply].Text, rows[at].Text)
	}
	return ""
}
