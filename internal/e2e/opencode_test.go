//go:build e2e

package e2e

import (
	"bufio"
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
	api := m.serve(o.chatAPI(o.sort, o.tool))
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

func (*opencode) sort(_ *http.Request, body chatRequest) purpose {
	switch {
	case body.Model != "main":
		return forTitle
	case len(body.Tools) == 0:
		return forSummary
	}
	return forTurn
}

func (*opencode) tool(r reply) (name, input string) {
	name = strings.ToLower(strings.Replace(r.tool, "mcp__backtrail__", "backtrail_", 1))
	return name, strings.Replace(encode(r.input), `"file_path"`, `"filePath"`, 1)
}
