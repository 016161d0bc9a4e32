//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A copilot is a session of Copilot CLI. Each prompt starts the client again.
type copilot struct {
	*machine
	*model
	api, session string
}

func startCopilot(m *machine) client {
	c := &copilot{machine: m, model: &model{}, session: fmt.Sprintf("00000000-0000-4000-8000-%012x", time.Now().UnixMilli())}
	c.api = m.serve(c.chatAPI(c.sort, c.tool))
	return c
}

func (*copilot) sort(r *http.Request, body chatRequest) purpose {
	switch {
	case strings.Contains(r.Header.Get("X-Interaction-Type"), "compaction"):
		return forSummary
	case len(body.Tools) == 0:
		return forTitle
	}
	return forTurn
}

func (*copilot) tool(r reply) (name, input string) {
	names := strings.NewReplacer("Bash", "bash", "Write", "create", "mcp__backtrail__", "backtrail-")
	fields := strings.NewReplacer(`"file_path":`, `"path":`, `"content":`, `"file_text":`,
		`{"command":`, `{"description":"Run it","command":`)
	return names.Replace(r.tool), cmp.Or(r.raw, fields.Replace(encode(r.input)))
}

func (c *copilot) ask(prompt string, replies ...reply) string {
	c.load(replies)
	cmd := c.command("copilot", "--session-id", c.session, "--prompt", prompt)
	cmd.Env = append(cmd.Env, "COPILOT_ALLOW_ALL=true", "COPILOT_OFFLINE=true", "COPILOT_MODEL=mock",
		"COPILOT_PROVIDER_BASE_URL="+c.api+"/v1",
		"COPILOT_PROVIDER_MAX_PROMPT_TOKENS=200000", "COPILOT_PROVIDER_MAX_OUTPUT_TOKENS=8000",
		// The client unpacks itself there, which takes seconds.
		"XDG_CACHE_HOME="+filepath.Dir(binary))
	// It fails when the model refuses.
	said, _ := cmd.CombinedOutput()
	return c.finish(c.machine, string(said))
}

func (c *copilot) compact() { c.ask("/compact") }

func (*copilot) end() {}

func TestCopilotWithClaudeCodesHooksToo(t *testing.T) {
	m := newMachine(t, "copilot")
	m.check(m.Install("backtrail", binary))
	m.run("backtrail", "init", "--agent", "claude", "--agent", "copilot", "--scope", "project")
	m.run("backtrail", "note", "--pin", "The courier collects parcels at noon.")
	c := startCopilot(m)
	tasks := reply{tool: "sql", raw: `{"description":"Plan",
		"query":"INSERT INTO todos (id, title, status) VALUES ('a', 'Round the coupons', 'in_progress')"}`}
	edit := reply{tool: "edit", raw: `{"path":` + encode(m.repo+"/tax.go") + `,"old_str":"cents * 19","new_str":"round(cents * 19)"}`}
	helper := reply{tool: "task", raw: `{"agent_type":"general-purpose","name":"helper","description":"Look","prompt":"Look at the tax."}`}
	request := c.ask(roundingRequest, tasks, write(m.repo+"/tax.go", "func tax(cents int) int { return cents * 19 }\n"), edit,
		helper, bash("echo from the helper"), reply{text: "The tax looks right."},
		bash("sh test.sh"), search("courier"), reply{text: "One test fails.", tokens: 5000, cached: 3000})
	m.has(m.onlyGuideIn(request), "no history yet")
	m.countIs(2, request, "collects parcels at noon")
	c.compact()
	m.has(m.onlyGuideIn(c.ask("Go on.", bash("echo one"), reply{text: "Gone on."})),
		"undefined: roundHalfUp", "In progress: `Round the coupons`")
	rows := m.run("backtrail", "export")
	for _, once := range []string{`"kind":"failure"`, `"kind":"snapshot"`, `"kind":"task"`,
		`"text":"The tax looks right."`, `"text":"echo from the helper`} {
		m.countIs(1, rows, once)
	}
	m.countIs(2, rows, `"kind":"prompt"`)
	m.lacks(rows, `"client":"claude"`)
	m.has(m.run("backtrail", "import"), "Imported 0 rows from")
	m.has(m.run("backtrail", "doctor"), "none in the last day")
	m.has(m.run("backtrail", "usage", "--json"), `"input":13000,"cache_write":0,"cache_read":3000,`)
	m.sh("git add -A && git commit -qm Tax")
	m.has(m.run("backtrail", "why", "tax.go:1"), "copilot session", roundingRequest)
}
