//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

func TestTheWholeConversationWithNoImport(t *testing.T) {
	m := initialised(t)
	s := m.start(m.repo, "--permission-prompt-tool", "stdio")
	// Without a terminal, the program that drives the client words the refusal. This is the terminal's wording.
	s.refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nleave the notebook alone"
	busy := bash("sleep 1")
	busy.aside, busy.meanwhile = "The cause is a cursor that is never closed.", func() { s.send("Also keep the semicolons.") }
	refused := reply{tool: "WebFetch", input: sandbox.ToolInput{URL: "https://example.test/", Prompt: "read"}}
	// The client writes its transcript a moment late. A real model takes longer than that to answer, and this one does not.
	last := reply{text: "Rounding is half done.", meanwhile: func() { s.awaitInTranscript("leave the notebook alone") }}
	m.has(s.ask(roundingRequest, busy, refused, last), "Also keep the semicolons.")
	s.end()
	m.has(m.run(binary, "search", "cursor"), "never closed")
	m.has(m.run(binary, "search", "--kind", "prompt", "semicolons"), "Also keep the semicolons.")
	m.has(m.run(binary, "search", "--kind", "answer", "notebook"), "leave the notebook alone")

	fork := m.start(m.repo, "--continue", "--fork-session")
	fork.ask("Try it with a queue.", reply{text: "The queue is in."})
	fork.ask("/compact")
	own, _, _ := strings.Cut(m.guideIn(fork.ask("continue")), "## Related")
	m.has(own, roundingRequest, "Also keep the semicolons.", "leave the notebook alone", "Try it with a queue.")
	fork.end()
	m.has(m.run(binary, "import"), "Imported 0 rows")
}

// awaitInTranscript waits some seconds at most for one of the client's transcripts to hold a text.
func (s *session) awaitInTranscript(text string) {
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		for _, file := range s.transcriptFiles() {
			if data, _ := os.ReadFile(file); strings.Contains(string(data), text) {
				return
			}
		}
	}
}

func TestWhyInAWorktreeThatTheAgentEntered(t *testing.T) {
	m := initialised(t)
	s := m.start(m.repo)
	s.ask("Describe the gills.", reply{tool: "EnterWorktree", input: sandbox.ToolInput{Name: "axolotl"}},
		write(m.repo+"/.claude/worktrees/axolotl/gills.md", "They are feathery.\n"), bash("git add -A && git commit -qm Gills"), reply{text: "Feathers suit them."})
	request := s.ask("Who wanted that?", reply{tool: "mcp__backtrail__why", input: sandbox.ToolInput{Target: "gills.md:1"}}, reply{text: "You did."})
	m.has(request, "asked  Describe the gills.", "said   Feathers suit them.")
}
