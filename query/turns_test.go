package query

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
)

// Turn finds in SQL the boundaries that package conversation defines.
func TestATurnHasTheRowsThatAConversationGivesIt(t *testing.T) {
	ix, sessions := store(t), 0
	rapid.Check(t, func(rt *rapid.T) {
		sessions++
		rows := make([]index.Row, rapid.IntRange(1, 8).Draw(rt, "rows"))
		for i := range rows {
			rows[i] = index.Row{
				ID: index.Key(fmt.Sprint(sessions, i)), Project: "p", Session: fmt.Sprint(sessions), Text: fmt.Sprint("row ", i),
				Time:  time.Unix(int64(1000+i), 0),
				Kind:  rapid.SampledFrom([]index.Kind{index.Prompt, index.Answer, index.Reply}).Draw(rt, "kind"),
				Agent: rapid.SampledFrom([]string{"", "", "subagent"}).Draw(rt, "agent"),
			}
		}
		if _, err := ix.Write(t.Context(), index.NewBatch(rows...)); err != nil {
			rt.Fatal(err)
		}
		for _, turn := range conversation.Split(rows) {
			for _, row := range turn.Rows {
				if found, err := Turn(t.Context(), ix, row); !slices.Equal(index.IDs(found), index.IDs(turn.Rows)) {
					rt.Fatalf("%s is in a turn of %d rows, want %d: %v", row.Text, len(found), len(turn.Rows), err)
				}
			}
		}
	})
}
