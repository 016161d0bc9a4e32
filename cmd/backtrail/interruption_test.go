//go:build unix

package main

import (
	"fmt"
	"testing"
)

func TestThePromptAfterAnInterruptionIsACorrection(t *testing.T) {
	for client, record := range map[string]func(user){
		"codex": func(u user) {
			u.newRollout("").ask("Tidy up").event("turn_aborted", `"reason":"replaced"`).
				ask("Go on").event("turn_aborted", `"reason":"interrupted"`).ask("Delete nothing").say("Very well.").ask("Thanks")
		},
		"gemini": func(u user) {
			u.put(u.repo, ".gemini", "tmp", "shop", ".project_root")
			chat := `{"sessionId":"s","projectHash":"h","startTime":"2026-01-05T12:00:00Z"}` + "\n"
			for i, message := range [][2]string{
				{"user", "Tidy up"}, {"gemini", "Shall I?"}, {"user", "Go on"},
				{"gemini", "[The previous response was interrupted before it completed.]"},
				{"user", "Delete nothing"}, {"gemini", "Very well."}, {"user", "Thanks"},
			} {
				chat += fmt.Sprintf(`{"id":"%d","timestamp":"2026-01-05T12:0%[1]d:00Z","type":%q,"content":%q}`+"\n", i, message[0], message[1])
			}
			u.put(chat, ".gemini", "tmp", "shop", "chats", "session-s.jsonl")
		},
		"opencode": func(u user) {
			u.openCode("data", "opencode", "opencode.db")(`INSERT INTO session_v2 VALUES ('s', NULL, 'REPO', NULL, '2.2.5', 1000000000000);
			INSERT INTO session_message VALUES ('m1', 's', 'user', 1, 1000000001000, 1, '{"text":"Tidy up"}'),
				('m2', 's', 'assistant', 2, 1000000002000, 1, '{"error":{"type":"provider"},"content":[]}'),
				('m3', 's', 'user', 3, 1000000003000, 1, '{"text":"Go on"}'),
				('m4', 's', 'assistant', 4, 1000000004000, 1, '{"error":{"type":"aborted"},"content":[]}'),
				('m5', 's', 'user', 5, 1000000005000, 1, '{"text":"Delete nothing"}'),
				('m6', 's', 'assistant', 6, 1000000006000, 1, '{"finish":"stop","content":[{"type":"text","text":"Very well."}]}'),
				('m7', 's', 'user', 7, 1000000007000, 1, '{"text":"Thanks"}')`)
		},
	} {
		t.Run(client, func(t *testing.T) {
			u := newUser(t)
			record(u)
			u.run("", "import")
			has(t, u.run("", "corrections"), "\n  Delete nothing", "!\n  Go on", "!Thanks")
		})
	}
}
