//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

// A reply is one scripted answer of the model: text, or a call of a tool by Claude Code's name for it.
type reply struct {
	text, tool string
	input      sandbox.ToolInput
	// raw is the input of a tool that only one client has.
	raw string
	// tokens is the size that the model reports for its input. Near the window, it makes the client compact.
	tokens int
	// cached is the part of that which was read from the cache. Only the Chat Completions API reports it.
	cached int
	// isRefused answers with an error, as when the quota has run out.
	isRefused bool
	// aside is said before the tool call, in the same message.
	aside string
	// meanwhile runs before the model answers.
	meanwhile func()
}

func bash(command string) reply {
	return reply{tool: "Bash", input: sandbox.ToolInput{Command: command}}
}

func write(path, content string) reply {
	return reply{tool: "Write", input: sandbox.ToolInput{FilePath: path, Content: content}}
}

func search(query string) reply {
	return reply{tool: "mcp__backtrail__search", input: sandbox.ToolInput{Query: query}}
}

// A model plays a script and keeps what it was asked. Each client has its own API in front of it.
type model struct {
	mu     sync.Mutex
	script []reply
	// isDone is set once a turn's last reply has been given.
	isDone, isOutOfQuota bool
	compactions          int
	// last is the text of the last request that was not for a summary, and resumed of the first that holds the newest summary.
	last, resumed string
}

func (m *model) load(replies []reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script, m.isDone = replies, false
}

func (m *model) play(request string) reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.last = request
	// Copilot CLI compacts in the background, so a request with the old history can arrive after the one for the summary.
	if m.resumed == "" && strings.Contains(request, m.summary()) {
		m.resumed = request
	}
	// A client that is refused may ask again.
	next := reply{text: "Done.", isRefused: m.isOutOfQuota}
	if len(m.script) > 0 {
		next, m.script = m.script[0], m.script[1:]
	}
	m.isOutOfQuota = next.isRefused
	m.isDone = next.tool == ""
	return next
}

// summarise returns a summary that holds none of the facts, so only the guide can bring them back.
func (m *model) summarise() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.compactions++
	m.resumed = ""
	return m.summary()
}

func (m *model) summary() string { return fmt.Sprintf("Some work was done in part %d.", m.compactions) }

func (m *model) hasReplied() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.isDone
}

// afterSummary returns the first request that holds the last summary, and how many summaries were asked for.
func (m *model) afterSummary() (request string, summaries int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.resumed, m.compactions
}

// finish returns a turn's last request. It fails the test, with the client's own account, if the script was not played.
func (m *model) finish(on *machine, account string) string {
	on.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.script) > 0 {
		on.Fatalf("the turn ended with %d replies unplayed: %s", len(m.script), account)
	}
	return m.last
}

// textOf returns all the strings in a JSON value.
func textOf(value json.RawMessage) string {
	var text strings.Builder
	for decoder := json.NewDecoder(strings.NewReader(string(value))); ; {
		token, err := decoder.Token()
		if err != nil {
			return text.String()
		}
		if s, ok := token.(string); ok {
			text.WriteString(s + "\n")
		}
	}
}

func encode[T any](value T) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// refuse uses a status that no client waits on.
func refuse(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusBadRequest)
	_, _ = io.WriteString(w, `{"type":"error","error":{"code":400,"type":"invalid_request_error","message":"Your quota is used up."}}`)
}
