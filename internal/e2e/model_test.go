//go:build e2e

package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

// A reply is one scripted answer of the model: text, or a tool call.
type reply struct {
	text, tool string
	input      sandbox.ToolInput
	// tokens is the size that the model reports for its input. Near the window, it makes the client compact.
	tokens int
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

// A model is a Messages API that plays a script and keeps what it was asked.
type model struct {
	mu          sync.Mutex
	script      []reply
	compactions int
	// last is the text of the last request that was not for a summary.
	last string
}

type request struct {
	Model    string            `json:"model"`
	Tools    []json.RawMessage `json:"tools"`
	Messages []struct {
		Role    string          `json:"role"`
		Content json.RawMessage `json:"content"`
	} `json:"messages"`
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

func (m *model) answer(r request) reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	var all, lastUser string
	for _, message := range r.Messages {
		all += textOf(message.Content)
		if message.Role == "user" {
			lastUser = textOf(message.Content)
		}
	}
	switch {
	case strings.Contains(lastUser, "create a detailed summary"):
		// The summary holds none of the facts, so only the guide can bring them back.
		m.compactions++
		return reply{text: "<summary>Some work was done.</summary>"}
	case len(r.Tools) == 0:
		return reply{text: "OK"}
	}
	m.last = all
	if len(m.script) == 0 {
		return reply{text: "Done."}
	}
	next := m.script[0]
	m.script = m.script[1:]
	return next
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body request
	if r.URL.Path == "/v1/messages/count_tokens" {
		_, _ = io.WriteString(w, `{"input_tokens":1000}`)
		return
	}
	if r.URL.Path != "/v1/messages" || json.NewDecoder(r.Body).Decode(&body) != nil {
		http.NotFound(w, r)
		return
	}
	answer := m.answer(body)
	if answer.meanwhile != nil {
		answer.meanwhile()
	}
	usage := fmt.Sprintf(`{"input_tokens":%d,"output_tokens":10}`, max(answer.tokens, 1000))
	block, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":`+encode(answer.text)+`}`, "end_turn"
	if answer.tool != "" {
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s","name":%q,"input":{}}`, rand.Text(), answer.tool)
		delta, stop = `{"type":"input_json_delta","partial_json":`+encode(encode(answer.input))+`}`, "tool_use"
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(event, fields string) { fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", event, fields) }
	send("message_start", fmt.Sprintf(`,"message":{"id":"msg_%s","type":"message","role":"assistant","model":%q,"content":[],"usage":%s}`, rand.Text(), body.Model, usage))
	blocks := [][2]string{{block, delta}}
	if answer.aside != "" {
		blocks = [][2]string{{`{"type":"text","text":""}`, `{"type":"text_delta","text":` + encode(answer.aside) + `}`}, {block, delta}}
	}
	for i, b := range blocks {
		send("content_block_start", fmt.Sprintf(`,"index":%d,"content_block":%s`, i, b[0]))
		send("content_block_delta", fmt.Sprintf(`,"index":%d,"delta":%s`, i, b[1]))
		send("content_block_stop", fmt.Sprintf(`,"index":%d`, i))
	}
	send("message_delta", fmt.Sprintf(`,"delta":{"stop_reason":%q},"usage":%s`, stop, usage))
	send("message_stop", "")
}

func encode[T any](value T) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
