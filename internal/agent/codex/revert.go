package codex

import (
	"path/filepath"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/agent"
)

// A historyBase says how much of another rollout comes before this one.
type historyBase struct {
	// File is the id at the end of that rollout's name.
	File string `json:"thread_id"`
	End  int64  `json:"end_byte_offset"`
}

// noteRevert reads the beginning of a rollout. A revert goes on in a new one, whose name has a second id.
func (t *rollout) noteRevert(meta content) {
	if !strings.Contains(filepath.Base(t.path), meta.ID+"_") {
		return
	}
	if meta.Base.File == "" {
		t.undoSince(time.UnixMilli(1))
	} else if firstCut := recordIn(meta.Base.File, meta.Base.End, t.path); !firstCut.Time.IsZero() {
		t.undoSince(firstCut.Time)
	}
}

// keptTurns is how many turns one rollback can be known to take back.
const keptTurns = 100

// noteRollback is for older rollouts, which say in place how many turns were taken back.
func (t *rollout) noteRollback(turns int) {
	if turns <= 0 || t.Agent != "" || len(t.TurnStarts) == 0 {
		return
	}
	first := max(len(t.TurnStarts)-turns, 0)
	t.undoSince(t.TurnStarts[first])
	t.TurnStarts = t.TurnStarts[:first]
}

func (t *rollout) undoSince(from time.Time) {
	t.endTurn()
	e := t.event()
	e.UndoneSince = from
	t.Note(agent.Item{Event: e})
}
