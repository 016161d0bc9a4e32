//go:build e2e

package e2e

import "testing"

func TestTheTokensAreThoseThatTheModelReported(t *testing.T) {
	for _, agent := range agents {
		t.Run(agent.name, func(t *testing.T) {
			m := withAgents(t, agent.name)
			c := agent.start(m)
			call := bash("echo one")
			call.tokens, call.aside = 60_001, "Let me look."
			c.ask("Look around.", call, reply{text: "It is a shop.", tokens: 60_020})
			c.ask("Is that all?", reply{text: "That is all.", tokens: 60_300})
			c.end()
			m.has(m.run(binary, "usage", "--json", "--by", "client"), `"key":"`+agent.name+`"`)
			m.run(binary, "import")
			m.has(m.run(binary, "usage", "--json", "--by", "branch"),
				`[{"key":"fix/rounding","input":180321,"cache_write":0,"cache_read":0,"output":30,"total":180351,`)
		})
	}
}
