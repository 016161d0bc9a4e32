package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// spoken returns, for each sort of thing that hooks do not carry, the texts that a transcript holds.
// prompts are all that the user sent, mid-turn or not.
func spoken(t transcript) (midTurn, prompts, refusals, messages []string) {
	var queue []string
	for _, e := range t.entries {
		switch e.Operation {
		case "enqueue":
			queue = append(queue, e.Content.text())
		case "popAll":
			queue = nil
		case "remove", "dequeue":
			if len(queue) == 0 {
				continue
			}
			// What begins with a tag is the client's notice, and what begins with a slash is a command to it.
			if text := queue[0]; text != "" && text[0] != '<' && text[0] != '/' {
				midTurn = append(midTurn, text)
			}
			// What is dequeued starts a turn, and so has a record of its own.
			if e.Operation == "remove" {
				prompts = append(prompts, queue[0])
			}
			queue = queue[1:]
		}
		if e.Type == "user" && !e.IsMeta && !e.IsSummary {
			prompts = append(prompts, e.Message.Content.text())
		}
		for _, b := range e.Message.Content {
			if _, words, found := strings.Cut(b.Content.text(), "the user said:\n"); found && b.IsError {
				words, _, _ = strings.Cut(words, "<system-reminder>")
				refusals = append(refusals, words)
			}
			if e.Type == "assistant" && b.Type == "text" && utf8.RuneCountInString(b.Text) >= 200 {
				messages = append(messages, b.Text)
			}
		}
	}
	return midTurn, prompts, refusals, messages
}

// scoreRecorded counts a text as stored once if as many rows hold its beginning as there were such texts in its session.
func scoreRecorded() {
	stored := map[string][]row{}
	for _, r := range realSessions().store.rows() {
		r.Text = squeeze(r.Text)
		stored[r.Session] = append(stored[r.Session], r)
	}
	var shares [3]mean
	var report strings.Builder
	for _, t := range transcripts() {
		midTurn, prompts, refusals, messages := spoken(t)
		for i, texts := range [][]string{midTurn, refusals, messages} {
			kinds := [][]string{{"prompt"}, {"answer"}, {"message", "reply"}}[i]
			for _, text := range texts {
				opening, said, found := start(text, 200), 0, 0
				for _, other := range [][]string{prompts, refusals, messages}[i] {
					said += count(strings.Contains(squeeze(other), opening))
				}
				for _, session := range t.sessions() {
					for _, r := range stored[session] {
						found += count(slices.Contains(kinds, r.Kind) && strings.Contains(r.Text, opening))
					}
				}
				shares[i].addIf(found == said)
				if found != said {
					fmt.Fprintf(&report, "%s %v: said %d, stored %d: %s\n", filepath.Base(t.path), kinds, said, found, opening)
				}
			}
		}
	}
	check(os.WriteFile(filepath.Join(work, "unrecorded.txt"), []byte(report.String()), 0o600))
	fmt.Println("| In the transcripts | Count | Stored, and stored once |\n|---|---|---|")
	for i, name := range []string{"Prompts typed while the agent worked", "Words typed with a refusal",
		"The agent's messages of 200 characters or more"} {
		fmt.Printf("| %s | %.0f | %s |\n", name, shares[i].count, shares[i])
	}
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// sessions returns the ids in a transcript. Older clients go on under a new id in the same file.
func (t transcript) sessions() (ids []string) {
	for _, e := range t.entries {
		if e.Session != "" && !slices.Contains(ids, e.Session) {
			ids = append(ids, e.Session)
		}
	}
	return ids
}
