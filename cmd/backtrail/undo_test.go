//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
)

func (u user) rewound() (texts []string) {
	for line := range strings.Lines(u.run("", "export")) {
		var row struct {
			Text    string
			Rewound bool
		}
		check(u.t, json.Unmarshal([]byte(line), &row))
		if row.Rewound {
			texts = append(texts, row.Text)
		}
	}
	return texts
}

func TestAnOlderCodexRollbackIsMarked(t *testing.T) {
	u := newUser(t)
	var rollout strings.Builder
	at := time.Now().Add(-time.Hour)
	write := func(sort, payload string) {
		at = at.Add(time.Second)
		fmt.Fprintf(&rollout, `{"timestamp":%q,"type":%q,"payload":{%s}}`+"\n", at.UTC().Format(time.RFC3339Nano), sort, payload)
	}
	write("session_meta", fmt.Sprintf(`"id":"thread","cwd":%q`, u.repo))
	for _, word := range []string{"one", "two", "three", "four", "", "five", ""} {
		if word == "" {
			write("event_msg", `"type":"thread_rolled_back","num_turns":2`)
			continue
		}
		write("event_msg", `"type":"user_message","message":"ask `+word+`"`)
		write("event_msg", `"type":"agent_message","message":"say `+word+`"`)
	}
	u.run("", "import", u.put(rollout.String(), "rollout.jsonl"))
	has(t, u.rewound(), "[ask two say two ask three say three ask four say four ask five say five]")
}

func TestATurnThatOpenCodeHasDeletedIsMarked(t *testing.T) {
	u := newUser(t)
	start := time.Now().Add(-time.Hour).UnixMilli()
	importTurns := func(turns ...int64) {
		lines := fmt.Sprintf(`{"opencode":"session","session":"s","cwd":%q,"time":%d}`+"\n", u.repo, start)
		for _, n := range turns {
			common := fmt.Sprintf(`"session":"s","turn":"t%d","cwd":%q`, n, u.repo)
			lines += fmt.Sprintf(`{"opencode":"prompt",%s,"time":%d,"parts":[{"type":"text","text":"ask %d"}]}`+"\n", common, start+n*1000, n)
			lines += fmt.Sprintf(`{"opencode":"reply",%s,"time":%d,"text":"say %d"}`+"\n", common, start+n*1000+500, n)
		}
		u.run(lines, "import", "-")
	}
	importTurns(1, 2)
	importTurns(1, 2)
	has(t, u.rewound(), "[]")
	importTurns(1, 3)
	has(t, u.rewound(), "[ask 2 say 2]")
}
