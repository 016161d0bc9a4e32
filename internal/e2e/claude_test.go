//go:build e2e

package e2e

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A session is a running Claude Code.
type session struct {
	*machine
	*model
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *bufio.Scanner
	stderr bytes.Buffer
	// transcripts is how many there were before this session.
	transcripts int
	// refusal is the answer whenever the client asks for permission.
	refusal string
}

func (m *machine) start(dir string, flags ...string) *session {
	s := &session{machine: m, model: &model{}}
	s.transcripts = len(s.transcriptFiles())
	s.cmd = m.Command(dir, "claude", "-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json",
		"--permission-mode", "default", "--allowedTools", "Bash,Write,EnterWorktree,mcp__backtrail,mcp__plugin_backtrail_backtrail")
	s.cmd.Args = append(s.cmd.Args, flags...)
	s.cmd.Env = append(s.cmd.Env, "SHELL="+m.Path("bin", "bash"), "TMPDIR="+m.Path("tmp"), "CLAUDE_CODE_TMPDIR="+m.Path("tmp"),
		"XDG_RUNTIME_DIR="+m.Path("tmp"), "ANTHROPIC_API_KEY=none", "ANTHROPIC_BASE_URL="+m.serve(s.api),
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1")
	s.cmd.Stderr, s.cmd.WaitDelay = &s.stderr, time.Second
	stdout, err := s.cmd.StdoutPipe()
	m.check(err)
	s.stdin, err = s.cmd.StdinPipe()
	m.check(err)
	s.stdout = bufio.NewScanner(stdout)
	s.stdout.Buffer(nil, 16<<20)
	m.check(s.cmd.Start())
	stuck := time.AfterFunc(3*time.Minute, func() { _ = s.cmd.Process.Kill() })
	m.Cleanup(func() {
		s.end()
		stuck.Stop()
	})
	return s
}

func (s *session) end() {
	if s.cmd.ProcessState == nil {
		s.check(s.stdin.Close())
		_ = s.cmd.Wait() // A client that died has failed the test in ask.
	}
}

func (s *session) send(prompt string) {
	fmt.Fprintf(s.stdin, `{"type":"user","message":{"role":"user","content":%s}}`+"\n", encode(prompt))
}

// ask sends a prompt, plays the replies, and returns the text of the model's last request.
func (s *session) ask(prompt string, replies ...reply) string {
	s.Helper()
	s.load(replies)
	s.send(prompt)
	for s.stdout.Scan() {
		var event struct {
			Type    string
			Request string `json:"request_id"`
		}
		err := json.Unmarshal(s.stdout.Bytes(), &event)
		if event.Type == "control_request" {
			fmt.Fprintf(s.stdin, `{"type":"control_response","response":{"subtype":"success","request_id":%q,"response":{"behavior":"deny","message":%s}}}`+"\n",
				event.Request, encode(s.refusal))
		}
		if err != nil || event.Type != "result" {
			continue
		}
		return s.finish(s.machine, s.stdout.Text())
	}
	s.Fatalf("the client ended during %q: %s", prompt, &s.stderr)
	return ""
}

type request struct {
	Model    string            `json:"model"`
	Tools    []json.RawMessage `json:"tools"`
	Messages []struct {
		Role    string          `json:"role"`
		Content json.RawMessage `json:"content"`
	} `json:"messages"`
}

func (s *session) answer(r request) reply {
	var all, lastUser string
	for _, message := range r.Messages {
		all += textOf(message.Content)
		if message.Role == "user" {
			lastUser = textOf(message.Content)
		}
	}
	switch {
	case strings.Contains(lastUser, "create a detailed summary"):
		return reply{text: "<summary>" + s.summarise() + "</summary>"}
	case len(r.Tools) == 0:
		return reply{text: "OK"}
	}
	s.awaitTranscript()
	return s.play(all)
}

// api is the Messages API.
func (s *session) api(w http.ResponseWriter, r *http.Request) {
	var body request
	if r.URL.Path == "/v1/messages/count_tokens" {
		_, _ = io.WriteString(w, `{"input_tokens":1000}`)
		return
	}
	if r.URL.Path != "/v1/messages" || json.NewDecoder(r.Body).Decode(&body) != nil {
		http.NotFound(w, r)
		return
	}
	answer := s.answer(body)
	if answer.isRefused {
		refuse(w)
		return
	}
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

func (s *session) compact() { s.ask("/compact") }

func (s *session) transcriptFiles() []string {
	files, _ := filepath.Glob(s.Path(".claude", "projects", "*", "*.jsonl"))
	return files
}

// awaitTranscript keeps the model from answering faster than the client first writes its file, as no real one does.
func (s *session) awaitTranscript() {
	for start := time.Now(); len(s.transcriptFiles()) <= s.transcripts && time.Since(start) < 3*time.Second; {
		time.Sleep(20 * time.Millisecond)
	}
}
