//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"testing"
)

// An undoer is a client that can take back a turn.
type undoer interface {
	client
	// askAndUndo plays a turn, and takes it back.
	askAndUndo(prompt string, replies ...reply)
}

func (c *codex) askAndUndo(prompt string, replies ...reply) {
	c.load(replies)
	c.call("turn/start", fmt.Sprintf(`{"threadId":%q,"input":[{"type":"text","text":%s}]}`, c.thread, encode(prompt)))
	var ended struct{ Turn struct{ ID string } }
	c.check(json.Unmarshal(c.await("turn/completed").Params, &ended))
	c.call("thread/revert", fmt.Sprintf(`{"threadId":%q,"beforeTurnId":%q}`, c.thread, ended.Turn.ID))
}

func (o *opencode) askAndUndo(prompt string, replies ...reply) {
	o.load(replies)
	var answer struct{ Info struct{ ParentID string } }
	o.check(json.Unmarshal([]byte(o.post(o.session+"/message", `{"parts":[{"type":"text","text":`+encode(prompt)+`}]}`)), &answer))
	o.post(o.session+"/revert", fmt.Sprintf(`{"messageID":%q}`, answer.Info.ParentID))
}

func TestATurnThatWasTakenBackIsNotSent(t *testing.T) {
	for name, start := range map[string]func(*machine) client{"codex": startCodex, "opencode": startOpenCode} {
		t.Run(name, func(t *testing.T) {
			m := withAgents(t, name)
			m.sh("git init -q --bare ../origin.git && git remote add origin ../origin.git")
			c := start(m).(undoer)
			c.askAndUndo("Write to Plover first.", reply{text: "Dear Plover."})
			c.ask("Look around.", reply{text: "It is a shop."})
			c.askAndUndo("Write to Plover again.", reply{text: "Dear Plover, again."})
			c.ask("Add the footer.", write(m.repo+"/footer.go", codeOf("footer")), reply{text: "It is in."})
			c.end()
			m.sh("git add -A && git commit -qm Footer && git push -q origin HEAD")
			m.run(binary, "sync", "--remote", "origin", "--share", "pushed", "--yes")
			sent := m.run("git", "-C", "../origin.git", "log", "-p", "--glob=refs/backtrail/*")
			m.has(sent, "Look around.", "It is a shop.", "Add the footer.")
			m.lacks(sent, "Plover")
		})
	}
}
