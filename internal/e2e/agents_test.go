//go:build e2e

package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/internal/plain"
)

// A client is one running agent.
type client interface {
	// ask sends a prompt, plays the replies, and returns the text of the model's last request.
	ask(prompt string, replies ...reply) string
	compact()
	afterSummary() (request string, summaries int)
	end()
}

var agents = []struct {
	name, title string
	start       func(*machine) client
	// full is a count of tokens at which the client compacts by itself.
	full int
}{
	{"claude", "Claude Code", func(m *machine) client { return m.start(m.repo) }, 990_000},
	{"codex", "Codex", startCodex, 260_000},
	{"gemini", "Gemini CLI", startGemini, 600_000},
	{"opencode", "OpenCode", startOpenCode, 199_000},
	{"copilot", "Copilot CLI", startCopilot, 199_000},
	{"pi", "pi", startPi, 199_000},
}

// withAgents returns a machine on which init has found the clients by itself.
func withAgents(t *testing.T, names ...string) *machine {
	m := newMachine(t, names...)
	if slices.Contains(names, "gemini") {
		m.write(m.Path(".gemini", "settings.json"), geminiSettings)
	}
	m.run(binary, "init")
	m.sh("git switch -qc fix/rounding")
	return m
}

// onlyGuideIn returns the guide in a request, which must hold exactly one.
func (m *machine) onlyGuideIn(request string) string {
	m.Helper()
	if n := strings.Count(request, "# Session Guide"); n > 1 {
		m.Errorf("the request holds %d guides:\n%s", n, plain.Ending(request, 8000))
	}
	return m.guideIn(request)
}

func TestEachAgent(t *testing.T) {
	for _, agent := range agents {
		t.Run(agent.name, func(t *testing.T) {
			m := withAgents(t, agent.name)
			m.run(binary, "note", "--pin", "The warehouse API wants weights in grams.")
			m.run(binary, "note", "The courier collects parcels at noon.")
			c := agent.start(m)
			m.has(m.onlyGuideIn(c.ask("Look around first.", reply{text: "It is a shop."})), "no history yet", "weights in grams")
			test := bash("sh test.sh")
			test.aside = "The cause may be a missing helper."
			c.ask(roundingRequest, write(m.repo+"/coupon.go", "package shop\n"), test, reply{text: "One test fails."})
			m.has(c.ask("When does the van come?", search("courier"), reply{text: "At noon."}), "collects parcels at noon")

			compactions := 0
			guideFollows := func(wanted ...string) {
				t.Helper()
				request, summaries := c.afterSummary()
				if summaries <= compactions {
					t.Fatal("the client did not compact")
				}
				compactions = summaries
				m.has(m.onlyGuideIn(request), append(wanted, roundingRequest, "`fix/rounding`", "undefined: roundHalfUp", "exit 1", "`coupon.go`")...)
			}
			c.compact()
			m.onlyGuideIn(c.ask("Is the tax table safe?", bash("echo one"), bash("echo two"), reply{text: "It is safe."}))
			guideFollows()
			// Gemini CLI keeps the last third of a conversation, and the guide should not be in it.
			c.ask("Describe the shop.", reply{text: catalogue()})
			c.ask("Is that all?", reply{text: "That is all."})

			full := bash("echo still going")
			full.tokens = agent.full
			m.onlyGuideIn(c.ask("Now check the invoices.", full, bash("echo three"), reply{text: "The invoices are fine."}))
			guideFollows("Now check the invoices.", "not answered yet")
			c.end()

			// The last hook may or may not have read to the transcript's end, so the count of sessions varies.
			imported := m.run(binary, "import")
			m.has(imported, "Imported 0 rows from")
			m.lacks(imported, " 0 files")
			rows := m.run(binary, "export")
			for _, once := range []string{roundingRequest, "Now check the invoices.", "One test fails.", "The invoices are fine.", test.aside, "echo three"} {
				m.countIs(1, rows, `"text":"`+once)
			}
			m.countIs(1, m.run(binary, "search", "--json", "--client", agent.name, "--kind", "failure"), `"exit_code":1`)
			m.run(binary, "--db", m.Path("alone.db"), "import")
			if live, alone := m.said(), m.said("--db", m.Path("alone.db")); !slices.Equal(live, alone) {
				t.Errorf("hooks stored:\n%q\nan import alone:\n%q", live, alone)
			}
			m.lacks(m.run(binary, "search", "--json", "--kind", "prompt,reply,message,command,summary", "-n", "100"), "Session Guide")
			m.has(m.run(binary, "doctor"), "none in the last day")
			m.has(m.run(binary, "session", "show", m.lastSession()), "To resume: ", agent.name+" ")
		})
	}
}

// said returns the kind and the first line of each row of the conversations in a store.
func (m *machine) said(flags ...string) (rows []string) {
	for line := range strings.Lines(m.run(binary, append(flags, "export")...)) {
		var row struct{ Kind, Text string }
		m.check(json.Unmarshal([]byte(line), &row))
		if first, _, _ := strings.Cut(row.Text, "\n"); first != "" && row.Kind != "note" && row.Kind != "snapshot" {
			rows = append(rows, row.Kind+": "+plain.Cut(first, 60))
		}
	}
	slices.Sort(rows)
	return rows
}

func (m *machine) countIs(want int, text, part string) {
	m.Helper()
	if got := strings.Count(text, part); got != want {
		m.Errorf("%q stands %d times, want %d, in:\n%s", part, got, want, plain.Ending(text, 8000))
	}
}

func TestATaskPassesThroughThemAll(t *testing.T) {
	m := withAgents(t, "claude", "codex", "gemini", "opencode", "copilot", "pi")
	for i, agent := range agents {
		prompt, last := "Continue.", reply{isRefused: true}
		if i == 0 {
			prompt = roundingRequest
		} else if i == len(agents)-1 {
			last = reply{text: "Rounding is done."}
		}
		c := agent.start(m)
		code := fmt.Sprintf("func roundStepOf_%s(cents int) int { return cents + %d }\n", agent.name, i)
		request := c.ask(prompt, write(m.repo+"/"+agent.name+".go", code), bash("sh test.sh"), last)
		if i > 0 {
			before := agents[i-1]
			m.has(m.onlyGuideIn(request), "another agent", before.title, roundingRequest, "undefined: roundHalfUp", "`"+before.name+".go`")
		}
		c.end()
	}
	m.sh("git add -A && git commit -qm Rounding && git switch -q main && git merge -q --squash fix/rounding && git commit -qm Squashed")
	for _, agent := range agents {
		m.has(m.run(binary, "why", agent.name+".go:1"), agent.name+" session", roundingRequest)
	}
}

func TestDoctorSeesWhetherCodexTrustsTheHooks(t *testing.T) {
	m := withAgents(t, "codex")
	before, _ := m.Home.Run(m.repo, "", binary, "doctor")
	m.has(before, "Codex does not run the hooks")
	startCodex(m).end()
	m.has(m.run(binary, "doctor"), "you have accepted the hooks")
	m.has(m.run(binary, "init"), "already has the hooks")
	m.has(m.run(binary, "doctor"), "you have accepted the hooks")
	m.has(m.run("codex", "mcp", "list"), "backtrail")
	m.run(binary, "init", "--uninstall")
	m.lacks(m.run("codex", "mcp", "list"), "backtrail")
}

func (m *machine) lastSession() string {
	var sessions []struct {
		ID string `json:"session_id"`
	}
	m.check(json.Unmarshal([]byte(m.run(binary, "session", "list", "--json")), &sessions))
	return sessions[0].ID
}

// catalogue is a long reply that no client takes for a model in a loop.
func catalogue() string {
	var items []string
	for i := range 600 {
		items = append(items, fmt.Sprintf("%x", sha256.Sum256([]byte(strconv.Itoa(i))))[:30])
	}
	return strings.Join(items, " ")
}
