//go:build e2e

package e2e

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
)

// A codex is `codex app-server`, the engine behind the terminal UI.
type codex struct {
	*machine
	*model
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *json.Decoder
	thread string
}

func startCodex(m *machine) client {
	c := &codex{machine: m, model: &model{}}
	provider := fmt.Sprintf(`{name = "OpenAI", base_url = "%s/v1", wire_api = "responses", request_max_retries = 0, stream_max_retries = 0}`, m.serve(c.api))
	c.cmd = m.command("codex", "app-server")
	for _, setting := range []string{
		"model_providers.scripted=" + provider, `model_provider="scripted"`, `sandbox_mode="workspace-write"`,
		"check_for_update_on_startup=false", "analytics.enabled=false", "features.apps=false", "features.plugins=false",
	} {
		c.cmd.Args = append(c.cmd.Args, "-c", setting)
	}
	stdout, err := c.cmd.StdoutPipe()
	m.check(err)
	c.stdout = json.NewDecoder(stdout)
	c.stdin, err = c.cmd.StdinPipe()
	m.check(err)
	m.check(c.cmd.Start())
	c.call("initialize", `{"clientInfo":{"name":"test","version":"1"},"capabilities":{"experimentalApi":true}}`)
	fmt.Fprintln(c.stdin, `{"method":"initialized"}`)
	c.acceptHooks()
	c.thread = c.call("thread/start", `{"cwd":`+encode(m.repo)+`}`).Result.Thread.ID
	return c
}

// acceptHooks answers the client's review as its user would.
func (c *codex) acceptHooks() {
	for _, hook := range c.call("hooks/list", `{"cwds":[`+encode(c.repo)+`]}`).Result.Data[0].Hooks {
		state := fmt.Sprintf(`{%s:{"trusted_hash":%q}}`, encode(hook.Key), hook.CurrentHash)
		c.call("config/batchWrite", `{"reloadUserConfig":true,"edits":[{"keyPath":"hooks.state","mergeStrategy":"upsert","value":`+state+`}]}`)
	}
}

type codexMessage struct {
	ID, Error, Params json.RawMessage
	Method            string
	Result            struct {
		Thread struct{ ID string }
		Data   []struct {
			Hooks []struct{ Key, CurrentHash string }
		}
	}
}

// await returns the next message with a method, or the next result for "". It approves whatever the client asks.
func (c *codex) await(method string) codexMessage {
	for {
		var message codexMessage
		c.check(c.stdout.Decode(&message))
		switch {
		case message.Error != nil:
			c.Fatalf("codex: %s", message.Error)
		case message.ID != nil && message.Method != "":
			fmt.Fprintf(c.stdin, `{"id":%s,"result":{"decision":"accept","action":"accept","content":{}}}`+"\n", message.ID)
		case message.Method == method:
			return message
		}
	}
}

func (c *codex) call(method, params string) codexMessage {
	fmt.Fprintf(c.stdin, `{"id":%q,"method":%q,"params":%s}`+"\n", rand.Text(), method, params)
	return c.await("")
}

func (c *codex) ask(prompt string, replies ...reply) string {
	c.load(replies)
	c.call("turn/start", fmt.Sprintf(`{"threadId":%q,"input":[{"type":"text","text":%s}]}`, c.thread, encode(prompt)))
	return c.finish(c.machine, string(c.await("turn/completed").Params))
}

func (c *codex) compact() {
	c.call("thread/compact/start", fmt.Sprintf(`{"threadId":%q}`, c.thread))
	c.await("turn/completed")
}

func (c *codex) end() {
	c.check(c.stdin.Close())
	c.check(c.cmd.Wait())
}

// api is the Responses API.
func (c *codex) api(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Input    json.RawMessage   `json:"input"`
		Metadata map[string]string `json:"client_metadata"`
	}
	if r.URL.Path != "/v1/responses" || json.NewDecoder(r.Body).Decode(&body) != nil {
		http.NotFound(w, r)
		return
	}
	var item string
	answer := reply{text: "OK"}
	switch about := body.Metadata["x-codex-turn-metadata"]; {
	case strings.Contains(about, `"request_kind":"compaction"`):
		item = fmt.Sprintf(`{"type":"compaction","id":"cmp_%s","encrypted_content":%q}`, rand.Text(), c.summarise())
	case strings.Contains(about, `"request_kind":"turn"`) && !strings.Contains(about, "thread_title"):
		answer = c.play(textOf(body.Input))
	}
	if answer.isRefused {
		refuse(w)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(event, fields string) { fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q,%s}\n\n", event, fields) }
	id, tokens := rand.Text(), max(answer.tokens, 1000)
	send("response.created", fmt.Sprintf(`"response":{"id":"resp_%s"}`, id))
	if answer.aside != "" {
		send("response.output_item.done", `"item":`+codexSpeech("commentary", answer.aside))
	}
	send("response.output_item.done", `"item":`+cmp.Or(item, codexItem(answer)))
	send("response.completed", fmt.Sprintf(`"response":{"id":"resp_%s","usage":{"input_tokens":%d,"output_tokens":10,"total_tokens":%d}}`, id, tokens, tokens+10))
}

func codexSpeech(phase, text string) string {
	return fmt.Sprintf(`{"type":"message","id":"msg_%s","role":"assistant","phase":%q,"content":[{"type":"output_text","text":%s}]}`, rand.Text(), phase, encode(text))
}

// codexItem calls a tool as the default model does, from a script.
func codexItem(r reply) string {
	tool, input := r.tool, encode(r.input)
	switch r.tool {
	case "":
		return codexSpeech("final_answer", r.text)
	case "Bash":
		tool, input = "exec_command", `{"cmd":`+encode(r.input.Command)+`}`
	case "Write":
		added := strings.ReplaceAll(strings.TrimSuffix(r.input.Content, "\n"), "\n", "\n+")
		tool, input = "apply_patch", encode("*** Begin Patch\n*** Add File: "+r.input.FilePath+"\n+"+added+"\n*** End Patch\n")
	}
	script := fmt.Sprintf("text(await tools.%s(%s));", tool, input)
	return fmt.Sprintf(`{"type":"custom_tool_call","id":"ctc_%s","call_id":"call_%[1]s","name":"exec","input":%s}`, rand.Text(), encode(script))
}
