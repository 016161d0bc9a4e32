//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// A pi is `pi --mode rpc`, spoken to in JSON Lines.
type pi struct {
	*machine
	*model
	cmd    *exec.Cmd
	input  io.WriteCloser
	output *json.Decoder
}

const piModels = `{"providers":{"scripted":{"baseUrl":"%s/v1","api":"openai-completions","apiKey":"none",
"models":[{"id":"main","contextWindow":200000,"maxTokens":8000}]}}}`

func startPi(m *machine) client {
	p := &pi{machine: m, model: &model{}}
	m.write(m.Path(".pi", "agent", "models.json"), fmt.Sprintf(piModels, m.serve(p.chatAPI(p.sort, p.tool))))
	m.write(m.Path(".pi", "agent", "settings.json"), `{"compaction":{"keepRecentTokens":1},"retry":{"enabled":false}}`)
	// It needs a newer Node than the machine may have.
	p.cmd = m.command(os.Getenv("BACKTRAIL_E2E_NODE"), os.Getenv("BACKTRAIL_E2E_PI"),
		"--mode", "rpc", "--provider", "scripted", "--model", "main")
	p.cmd.Env = append(p.cmd.Env, "PI_OFFLINE=1")
	var err error
	p.input, err = p.cmd.StdinPipe()
	m.check(err)
	output, err := p.cmd.StdoutPipe()
	m.check(err)
	p.output = json.NewDecoder(output)
	m.check(p.cmd.Start())
	return p
}

func (*pi) sort(_ *http.Request, body chatRequest) purpose {
	if len(body.Tools) == 0 {
		return forSummary
	}
	return forTurn
}

func (*pi) tool(r reply) (name, input string) {
	return strings.ToLower(r.tool), strings.Replace(encode(r.input), `"file_path"`, `"path"`, 1)
}

// call sends a command, and returns at the first message of a type.
func (p *pi) call(command, until string) {
	p.Helper()
	_, err := io.WriteString(p.input, command+"\n")
	p.check(err)
	for {
		var message struct{ Type, Error string }
		if err := p.output.Decode(&message); err != nil || message.Error != "" {
			p.Fatalf("pi: %s: %v %s", command, err, message.Error)
		}
		if message.Type == until {
			return
		}
	}
}

func (p *pi) ask(prompt string, replies ...reply) string {
	p.load(replies)
	p.call(`{"type":"prompt","message":`+encode(prompt)+`}`, "agent_settled")
	return p.finish(p.machine, "")
}

func (p *pi) compact() { p.call(`{"type":"compact"}`, "response") }

func (p *pi) end() {
	p.check(p.input.Close())
	p.check(p.cmd.Wait())
}

func TestPiGoesOnWhateverTheBinaryDoes(t *testing.T) {
	for name, script := range map[string]string{"gone": "", "failing": "#!/bin/sh\necho junk; exit 1\n"} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, "pi")
			m.install(binary)
			m.run("backtrail", "init", "--agent", "pi")
			m.check(os.Remove(m.Path("bin", "backtrail")))
			if script != "" {
				m.check(os.WriteFile(m.Path("bin", "backtrail"), []byte(script), 0o700))
			}
			c := startPi(m)
			m.lacks(c.ask("Look around.", bash("echo one"), reply{text: "It is a shop."}), "junk")
			c.end()
		})
	}
}
