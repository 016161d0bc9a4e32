package conversation

import (
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
)

// These lengths are in bytes, of which a script such as Chinese takes three for a character that says more.
const (
	// A prompt up to maxShort is shown with the request before it.
	maxShort = 160
	// A prompt up to maxTerse is also shown with the reply before it, or with the items of that reply that it names.
	maxTerse = 80
)

// consentWords are the only prompts that stand for the request before them. Each must be the whole of a clause.
var consentWords = []string{
	"y", "yes", "yeah", "yep", "ok", "okay", "sure", "please", "yes please", "do it", "go ahead", "go on", "continue", "proceed",
	"keep going", "sounds good", "looks good", "lgtm", "thanks", "thank you",
}

// A Request is what a turn was asked to do, with the context that a short prompt needs.
// Context never replaces the prompt: where it is of no use, it costs a reader two lines and misleads nobody.
type Request struct {
	// Prompt is the turn's own, unless that is only consent. Then it is the last prompt that is more, and Consent is the turn's own.
	Prompt, Consent *index.Row
	// Follows is the reply just before the turn. It is nil unless the turn's own prompt is a few words.
	Follows *index.Row
	// Items are the numbered items of that reply that the turn's own prompt names.
	Items string
	// Earlier is the request before a short Prompt, or nil.
	Earlier *index.Row
}

// Request returns the request of the turn at an index. It is empty if the turn has no prompt.
func (c Conversation) Request(turn int) Request {
	if turn < 0 || c[turn].Prompt == nil {
		return Request{}
	}
	request := Request{Prompt: c[turn].Prompt, Follows: c.follows(turn)}
	if request.Follows != nil {
		request.Items = namedItems(request.Follows.Text, request.Prompt.Text)
	}
	if c.IsConsent(turn) {
		agreedTo := c.requestBefore(turn)
		if agreedTo < 0 {
			return request
		}
		request.Prompt, request.Consent = c[agreedTo].Prompt, c[turn].Prompt
		turn = agreedTo
	}
	if !IsShort(request.Prompt.Text) {
		return request
	}
	for earlier := c.requestBefore(turn); earlier >= 0; earlier = c.requestBefore(earlier) {
		// A prompt that was sent again is no context for itself.
		if c[earlier].Prompt.Text != request.Prompt.Text {
			request.Earlier = c[earlier].Prompt
			break
		}
	}
	return request
}

// LastRequest returns the request of the newest turn.
func (c Conversation) LastRequest() Request { return c.Request(len(c) - 1) }

// Requests returns the prompts that are more than consent, oldest first.
func (c Conversation) Requests() (prompts []*index.Row) {
	for i, turn := range c {
		if turn.Prompt != nil && !c.IsConsent(i) {
			prompts = append(prompts, turn.Prompt)
		}
	}
	return prompts
}

// IsShort reports whether a prompt is short enough to be shown with the request before it.
func IsShort(prompt string) bool { return len(prompt) <= maxShort }

// IsConsent reports whether the prompt of the turn at an index is only a word such as "yes", or only the number of an item.
func (c Conversation) IsConsent(turn int) bool {
	prompt := c[turn].Prompt
	if prompt == nil {
		return false
	}
	if isConsentWord(prompt.Text) {
		return true
	}
	reply := c.follows(turn)
	return reply != nil && isBareLabel(prompt.Text) && namedItems(reply.Text, prompt.Text) != ""
}

// isConsentWord ignores case, and accepts several in a row, as in "Yes, go ahead."
func isConsentWord(prompt string) bool {
	if len(prompt) > maxTerse {
		return false
	}
	clauses := strings.FieldsFunc(strings.ToLower(strings.TrimSpace(prompt)), func(r rune) bool { return strings.ContainsRune(",.!", r) })
	for _, clause := range clauses {
		if !slices.Contains(consentWords, strings.TrimSpace(clause)) {
			return false
		}
	}
	return len(clauses) > 0
}

// follows returns the reply that a terse prompt comes just after, or nil. A slash command answers no reply.
func (c Conversation) follows(turn int) *index.Row {
	prompt := c[turn].Prompt.Text
	if turn == 0 || c[turn].Prompt.FollowsGap || len(prompt) > maxTerse || strings.HasPrefix(prompt, "/") {
		return nil
	}
	return c[turn-1].Reply
}

// requestBefore returns the index of the last turn before another whose prompt is more than consent.
// It is -1 if there is none, or if a missing prompt may be that one.
func (c Conversation) requestBefore(turn int) int {
	for i := turn - 1; i >= 0 && !c[i+1].Prompt.FollowsGap; i-- {
		if c[i].Prompt != nil && !c.IsConsent(i) {
			return i
		}
	}
	return -1
}
