//go:build e2e

package e2e

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
)

// An opencode is `opencode serve`, driven through its HTTP API.
type opencode struct {
	*machine
	*model
	cmd          *exec.Cmd
	url, session string
}

const opencodeSettings = `{"provider":{"scripted":{"npm":"@ai-sdk/openai-compatible","options":{"baseURL":"%s/v1","apiKey":"none"},
"models":{"main":{"limit":{"context":200000,"output":8000}},"small":{"limit":{"context":200000,"output":8000}}}}},
"enabled_providers":["scripted"],"model":"scripted/main","small_model":"scripted/small","share":"disabled","permission":"allow"}`

func startOpenCode(m *machine) client {
	o := &opencode{machine: m, model: &model{}, cmd: m.command("opencode", "serve", "--hostname", "127.0.0.1", "--port", "0")}
	api := m.serve(o.api)
	o.cmd.Env = append(o.cmd.Env, "OPENCODE_CONFIG_CONTENT="+fmt.Sprintf(opencodeSettings, api), "npm_config_registry="+api)
	for _, download := range []string{"AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"} {
		o.cmd.Env = append(o.cmd.Env, "OPENCODE_DISABLE_"+download+"=true")
	}
	stdout, err := o.cmd.StdoutPipe()
	m.check(err)
	m.check(o.cmd.Start())
	for lines := bufio.NewScanner(stdout); o.url == "" && lines.Scan(); {
		_, o.url, _ = strings.Cut(lines.Text(), "listening on ")
	}
	var session struct{ ID string }
	m.check(json.Unmarshal([]byte(o.post("/session", "{}")), &session))
	o.session = "/session/" + session.ID
	return o
}

// post returns when what it has set off is over.
func (o *opencode) post(path, body string) string {
	o.Helper()
	response, err := http.Post(o.url+path, "application/json", strings.NewReader(body))
	o.check(err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		o.Fatalf("opencode: %s: %s %v %s", path, response.Status, err, answer)
	}
	return string(answer)
}

func (o *opencode) ask(prompt string, replies ...reply) string {
	o.load(replies)
	return o.finish(o.machine, o.post(o.session+"/message", `{"parts":[{"type":"text","text":`+encode(prompt)+`}]}`))
}

func (o *opencode) compact() {
	o.post(o.session+"/summarize", `{"providerID":"scripted","modelID":"main"}`)
}

func (o *opencode) end() {
	o.post("/global/dispose", "")
	kill(o.cmd)
	_ = o.cmd.Wait() // A server has no other way to end.
}

// api is the Chat Completions API.
func (o *opencode) api(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Model    string
		Tools    []json.RawMessage
		Messages json.RawMessage
	}
	if r.URL.Path != "/v1/chat/completions" || json.NewDecoder(r.Body).Decode(&body) != nil {
		http.NotFound(w, r)
		return
	}
	answer := reply{text: "A title"}
	if body.Model == "main" && len(body.Tools) == 0 {
		answer.text = o.summarise()
	} else if body.Model == "main" {
		answer = o.play(textOf(body.Messages))
	}
	if answer.isRefused {
		refuse(w)
		return
	}
	delta, finish := `"content":`+encode(answer.text), "stop"
	if answer.tool != "" {
		name := strings.ToLower(strings.Replace(answer.tool, "mcp__backtrail__", "backtrail_", 1))
		input := strings.Replace(encode(answer.input), `"file_path"`, `"filePath"`, 1)
		call := fmt.Sprintf(`{"index":0,"id":"call_%s","type":"function","function":{"name":%q,"arguments":%s}}`, rand.Text(), name, encode(input))
		delta, finish = `"content":`+encode(answer.aside)+`,"tool_calls":[`+call+`]`, "tool_calls"
	}
	tokens := max(answer.tokens, 1000)
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, `data: {"choices":[{"index":0,"delta":{"role":"assistant",%s}}]}`+"\n\n", delta)
	fmt.Fprintf(w, `data: {"choices":[{"index":0,"delta":{},"finish_reason":%q}],"usage":{"prompt_tokens":%d,"completion_tokens":10,"total_tokens":%d}}`+"\n\n",
		finish, tokens, tokens+10)
	fmt.Fprint(w, "data: [DONE]\n\n")
}
