//go:build e2e

package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
)

type chatRequest struct {
	Model    string
	Tools    []json.RawMessage
	Messages json.RawMessage
	Stream   bool
}

// A purpose says what a client wants of the model.
type purpose int

const (
	forTurn purpose = iota
	forSummary
	forTitle
)

// chatAPI returns the Chat Completions API. tool gives a scripted call the client's own name and input.
func (m *model) chatAPI(sort func(*http.Request, chatRequest) purpose, tool func(reply) (name, input string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body chatRequest
		if r.URL.Path != "/v1/chat/completions" || json.NewDecoder(r.Body).Decode(&body) != nil {
			http.NotFound(w, r)
			return
		}
		answer := reply{text: "A title"}
		switch sort(r, body) {
		case forSummary:
			answer.text = m.summarise()
		case forTurn:
			answer = m.play(textOf(body.Messages))
		}
		if answer.isRefused {
			refuse(w)
			return
		}
		message, finish := `"content":`+encode(answer.text), "stop"
		if answer.tool != "" {
			name, input := tool(answer)
			call := fmt.Sprintf(`{"index":0,"id":"call_%s","type":"function","function":{"name":%q,"arguments":%s}}`,
				rand.Text(), name, encode(input))
			message, finish = `"content":`+encode(answer.aside)+`,"tool_calls":[`+call+`]`, "tool_calls"
		}
		tokens := max(answer.tokens, 1000)
		head := fmt.Sprintf(`"id":"chatcmpl-%s","created":1,"model":%q`, rand.Text(), body.Model)
		usage := fmt.Sprintf(`"usage":{"prompt_tokens":%d,"completion_tokens":10,"total_tokens":%d,`+
			`"prompt_tokens_details":{"cached_tokens":%d}}`,
			tokens, tokens+10, answer.cached)
		if !body.Stream {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{%s,"choices":[{"index":0,"message":{"role":"assistant",%s},"finish_reason":%q}],%s}`,
				head, message, finish, usage)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, `data: {%s,"choices":[{"index":0,"delta":{"role":"assistant",%s}}]}`+"\n\n", head, message)
		fmt.Fprintf(w, `data: {%s,"choices":[{"index":0,"delta":{},"finish_reason":%q}],%s}`+"\n\n", head, finish, usage)
		fmt.Fprint(w, "data: [DONE]\n\n")
	}
}
