package snapshot

import (
	"fmt"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/excerpt"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// maxUnanswered is how many prompts before the last one are quoted if they got no reply.
const maxUnanswered = 4

// The order of the items in the section on the last request.
const (
	orderLast = iota
	orderUnanswered
	orderEarlier = orderUnanswered + maxUnanswered + iota
	orderAnswer
	orderProxy
)

// lastRequest quotes the last prompt, and what is needed to understand it.
func (w *writer) lastRequest() section {
	out := section{title: "Last request", floor: 16, share: 40}
	last := w.turns.LastTurn()
	if last.Prompt == nil {
		w.addProxyRun(&out)
		return out
	}
	state := "not answered yet"
	if last.Reply != nil {
		state = "answered, so it is past"
	}
	w.quotePrompt(&out, orderLast, last.Prompt, fmt.Sprintf("Asked %s; %s", plain.Age(last.Prompt.Time, w.Now), state), MaxBudget)
	w.addProxyRun(&out)
	w.addContext(&out, orderLast, len(w.turns)-1)
	for i, turn := range w.unanswered() {
		w.quotePrompt(&out, orderUnanswered+i, w.turns[turn].Prompt, "Asked before it, with no reply in between", MaxBudget)
		w.addContext(&out, orderUnanswered+i, turn)
	}
	if before := w.requestBeforeLast(); before != nil && !w.quoted[before] {
		w.quotePrompt(&out, orderEarlier, before, "The request before it", 2000)
	}
	if answer := conversation.Last(last.Rows, func(row index.Row) bool { return row.Kind == index.Answer }); answer != nil {
		w.quotePrompt(&out, orderAnswer, answer, "Since then the user answered", 1000)
	}
	return out
}

// requestBeforeLast returns the request that the last prompt may refer to, or nil.
// Once a prompt of a few words is answered, the reply says what it meant.
func (w *writer) requestBeforeLast() *index.Row {
	request := w.turns.LastRequest()
	switch {
	case request.Consent != nil:
		return request.Prompt
	case request.Follows != nil && w.turns.LastTurn().Reply == nil:
		return request.Earlier
	}
	return nil
}

func (w *writer) quotePrompt(out *section, order int, row *index.Row, label string, maxUnits int) {
	out.add(order, quotes(label, *row, plain.Cut, 160, maxUnits)...).bare = true
	w.quoted[row] = true
}

// addContext adds what a prompt of a few words refers to: the items that it names, or the end of the reply before it.
func (w *writer) addContext(out *section, order, turn int) {
	request := w.turns.Request(turn)
	isNeeded := request.Consent != nil || w.turns.LastTurn().Reply == nil
	var forms []string
	switch {
	case request.Items != "":
		forms = growing(160, 1000, func(limit int) string {
			return "A number in it may mean this item of the agent's reply before it:\n" + block(request.Items, limit)
		})
	case request.Follows == nil || !isNeeded:
		return
	case request.Follows == conversation.Last(w.Rows, conversation.IsAgentText):
		forms = quotes("It follows the agent's last words", *request.Follows, plain.Ends, 240, maxAgentText)
		w.quoted[request.Follows] = true
	default:
		forms = growing(160, 800, func(limit int) string {
			return "It follows the agent's:\n" + block(ending(request.Follows.Text, limit), limit)
		})
	}
	out.add(order, forms...).bare = true
}

// ending returns the end of a text, within a limit.
func ending(text string, limit int) string {
	text = strings.TrimSpace(plain.Text(text))
	if plain.Units(text) <= limit {
		return text
	}
	return "…" + plain.Ending(text, limit-1)
}

// unanswered returns the indexes of the turns just before the last one that got no reply, newest first.
func (w *writer) unanswered() (turns []int) {
	seen := map[string]bool{w.turns.LastTurn().Prompt.Text: true}
	for i := len(w.turns) - 2; i >= 0 && len(turns) < maxUnanswered; i-- {
		turn := w.turns[i]
		if turn.Reply != nil || turn.Prompt == nil {
			break
		}
		if !seen[turn.Prompt.Text] && !w.turns.IsConsent(i) {
			turns = append(turns, i)
		}
		seen[turn.Prompt.Text] = true
	}
	return turns
}

func (w *writer) addProxyRun(out *section) {
	if len(w.Proxied) == 0 {
		return
	}
	row := w.Proxied[len(w.Proxied)-1]
	brief := fmt.Sprintf("Last `proxy` run, %s: %s %s", plain.Age(row.Time, w.Now), code(row.Command, 160), outcome(row))
	full := brief
	if lines := excerpt.Explain(row.Output(), 3); row.Kind == index.Failure && len(lines) > 0 {
		full += fence(strings.Join(lines, "\n"), 300)
	}
	out.add(orderProxy, brief, full)
}
