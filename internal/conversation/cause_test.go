package conversation

import (
	"cmp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/tasklist"
)

func TestEachRowFollowsThePromptThatCausedIt(t *testing.T) {
	// A word is a kind, and a subagent's name after a colon. "start" is that of a subagent in the background.
	for given, want := range map[string]string{
		"prompt start:a reply prompt reply edit:a reply:a":          "0 1 2 5 6 | 3 4",
		"prompt read:a reply prompt edit:a read edit:b reply":       "0 1 2 4 | 3 5 6 7",
		"prompt read:a reply:a reply prompt edit:a reply":           "0 1 2 3 | 4 5 6",
		"prompt read:a prompt edit:a reply":                         "0 1 | 2 3 4",
		"prompt reply prompt reply edit:a":                          "0 1 | 2 3 | ? 4",
		"prompt reply prompt reply reply:a":                         "0 1 | 2 3 4",
		"prompt reply edit:a":                                       "0 1 2",
		"prompt edit forgotten edit reply forgotten prompt command": "0 1 | ? 3 4 | 6 7",
	} {
		var rows []index.Row
		var forgotten []time.Time
		for i, word := range strings.Fields(given) {
			kind, agent, _ := strings.Cut(word, ":")
			row := index.Row{ID: strconv.Itoa(i), Kind: index.Kind(kind), Agent: agent, Path: "a.go", Time: time.Unix(int64(i), 0)}
			switch kind {
			case "forgotten":
				forgotten = append(forgotten, row.Time)
				continue
			case "start":
				row.Kind, row.Source, row.Ref, row.Agent = index.Task, tasklist.Subagent, agent, ""
			}
			rows = append(rows, row)
		}
		var turns []string
		for _, turn := range Split(ByCause(rows, forgotten)) {
			turns = append(turns, cmp.Or(turn.Rows[0].ID, "?")+" "+strings.Join(index.IDs(turn.Rows[1:]), " "))
		}
		if got := strings.Join(turns, " | "); got != want {
			t.Errorf("%s: got %s", given, got)
		}
	}
}
