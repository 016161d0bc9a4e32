package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const assents = " y yes yeah yep yup ya no nope n ok okay k sure please pls go ahead on do it that this continue proceed " +
	"carry keep going resume sounds looks good great fine right lgtm thanks thank you let's lets option both all a b c d " +
	"with the first second third last one two three four five six of these those again try retry sorry and now then done for up ship fix commit push run apply them " +
	"its it's that's is was idea perfect nice cool awesome excellent agreed correct exactly can could we just implement "

// IsAssent reports whether a prompt, such as "yes" or "go ahead", means nothing without the one before it.
func IsAssent(prompt string) bool {
	if len(prompt) > 60 {
		return false
	}
	if utf8.RuneCountInString(prompt) <= 4 {
		return true
	}
	said := strings.FieldsFunc(strings.ToLower(prompt), func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' })
	return !slices.ContainsFunc(said, func(word string) bool { return !strings.Contains(assents, " "+word+" ") })
}

// OnlyAnnounces reports whether the agent's message just says what it does next, as in "Now let me run the tests:".
func OnlyAnnounces(message string) bool {
	message = strings.TrimSpace(message)
	if len(message) > 240 {
		return false
	}
	said := 0
	for sentence := range strings.FieldsFuncSeq(strings.ToLower(message), func(r rune) bool { return strings.ContainsRune(".!\n", r) }) {
		begins := func(opening string) bool { return strings.HasPrefix(strings.TrimSpace(sentence), opening) }
		// After a report, "I'll leave the rest" closes it. After "Got it!" it announces.
		plans := said < 16 && slices.ContainsFunc([]string{"now i ", "now i'", "i'll ", "i need to "}, begins)
		if plans || begins("now let") || begins("let me ") && !begins("let me know") {
			return true
		}
		said += len(sentence)
	}
	return strings.HasSuffix(message, ":")
}

// OnlyLooks reports whether an announcement is of a look at the code, and not of a change to it.
func OnlyLooks(announcement string) bool {
	_, next, _ := strings.Cut(strings.ToLower(announcement), "let me ")
	verb, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(next, "also "), "first "), " ")
	return slices.Contains([]string{"check", "look", "read", "see", "find", "search", "examine", "verify"}, verb)
}

// Aloud returns a message without the thinking that some models write at its start.
func Aloud(message string) string {
	if !strings.HasPrefix(message, "<thinking>") {
		return message
	}
	_, said, _ := strings.Cut(message, "</thinking>")
	return strings.TrimSpace(said)
}

// Gist returns a prompt without a line that only leads into a document, as in "Implement this plan:" before its heading.
func Gist(prompt string) string {
	lead, rest, _ := strings.Cut(strings.TrimSpace(prompt), "\n")
	rest = strings.TrimSpace(rest)
	if strings.HasSuffix(strings.TrimSpace(lead), ":") && strings.HasPrefix(rest, "# ") {
		heading, _, _ := strings.Cut(rest[2:], "\n")
		return heading
	}
	return prompt
}

// WithoutRole returns a prompt without a first line that only gives the agent a role, as in "You are a careful reviewer."
func WithoutRole(prompt string) string {
	lead, rest, hasMore := strings.Cut(strings.TrimSpace(prompt), "\n")
	isRole := strings.HasPrefix(lead, "You are a ") || strings.HasPrefix(lead, "You are an ")
	if isRole && hasMore && !strings.Contains(strings.TrimSpace(lead), ". ") {
		return strings.TrimSpace(rest)
	}
	return prompt
}

// IsQuestion reports whether a prompt ends or begins as one.
func IsQuestion(prompt string) bool {
	prompt = strings.ToLower(strings.TrimSpace(prompt))
	begins := func(opening string) bool { return strings.HasPrefix(prompt, opening) }
	return strings.HasSuffix(prompt, "?") || slices.ContainsFunc([]string{"what ", "why ", "how ", "question"}, begins)
}

// LeansOnReply reports whether a prompt is a few words that begin by agreeing, as in "yes, add that".
func LeansOnReply(prompt string) bool {
	said := strings.FieldsFunc(strings.ToLower(prompt), func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' })
	isQuestion := strings.HasSuffix(strings.TrimSpace(prompt), "?")
	return len(said) > 0 && len(said) <= 8 && (said[0] != "do" || !isQuestion) && slices.Contains([]string{"yes", "yeah", "yep", "yup", "sure", "ok", "okay", "let's", "lets", "go", "do"}, said[0])
}

// AsksToGoOn reports whether a prompt only says to take up work that was under way, as in "continue where it left off".
func AsksToGoOn(prompt string) bool {
	if len(prompt) > 160 {
		return false
	}
	said := " " + strings.Join(strings.FieldsFunc(strings.ToLower(prompt), func(r rune) bool { return !unicode.IsLetter(r) }), " ") + " "
	phrases := []string{"continue", "carry on", "go on", "go ahead", "keep going", "proceed", "resume", "finish", "pick up", "take over", "left off"}
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, " "+phrase+" ") })
}
