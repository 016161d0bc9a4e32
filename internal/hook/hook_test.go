package hook

import (
	"testing"

	"github.com/backtrail-dev/backtrail/internal/agent"
)

func TestWhatAHookPrints(t *testing.T) {
	guide, briefing := agent.Wants{Guide: true}, agent.Wants{Briefing: true}
	for name, c := range map[string]struct {
		session, subagent string
		payload           agent.Wants
		line              Line
		prints            bool
	}{
		"a compaction":              {session: "s", payload: guide, prints: true},
		"a subagent's compaction":   {session: "s", subagent: "a", payload: guide},
		"a resume line":             {session: "s", line: Line{Wants: guide}, prints: true},
		"a subagent's resume line":  {session: "s", subagent: "a", line: Line{Wants: guide}},
		"no session":                {payload: guide},
		"a start":                   {session: "s", payload: briefing, line: Line{Client: "codex"}, prints: true},
		"a start without briefings": {session: "s", payload: briefing, line: Line{Client: "codex", NoBriefing: true}},
		"a start on a copied line":  {session: "s", payload: briefing},
	} {
		run := &call{client: &agent.Client{}, hook: agent.Hook{Wants: c.payload}}
		run.hook.Session, run.hook.Agent = c.session, c.subagent
		run.decideWants(c.line)
		if got := run.hook.Wants.Any(); got != c.prints {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
