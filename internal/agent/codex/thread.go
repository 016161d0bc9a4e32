package codex

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// An origin says who started a thread. It is empty for the user.
type origin struct {
	// task is what the client started it for, such as "review", or "thread_spawn" for a subagent of the model's.
	task, parent string
}

func originOf(meta content) origin {
	source := agent.Decode[struct {
		Subagent json.RawMessage `json:"subagent"`
		Internal json.RawMessage `json:"internal"`
	}](meta.Source)
	details := agent.Decode[struct {
		Other string `json:"other"`
		Spawn struct {
			Parent string `json:"parent_thread_id"`
		} `json:"thread_spawn"`
	}](source.Subagent)
	switch {
	case source.Internal != nil:
		return origin{task: "internal"}
	case source.Subagent == nil:
		return origin{}
	}
	return origin{cmp.Or(agent.Decode[string](source.Subagent), details.Other, "thread_spawn"), cmp.Or(details.Spawn.Parent, meta.Parent)}
}

// isHousekeeping reports whether the thread works for the client, and not on the project.
func (o origin) isHousekeeping() bool {
	return lists.IsOneOf(o.task, "internal", "compact", "memory_consolidation", "guardian")
}

// open reads the record that describes the thread.
func (t *rollout) open(meta content) agent.Verdict {
	t.Session, t.Dir, t.Branch = cmp.Or(meta.Session, meta.ID), meta.Dir, meta.Git.Branch
	t.Version, t.HasItems, t.OwnFrom = meta.Version, meta.Mode == "paginated", meta.OwnFrom
	switch from := originOf(meta); {
	case from.isHousekeeping():
		t.leaveOut(meta)
		return agent.Skipped
	case t.Session != meta.ID:
		t.Agent = meta.ID
	case from.parent != "":
		t.Session, t.Agent, t.IsOlderSubagent = t.rootOf(from.parent), meta.ID, true
		t.Note(agent.Item{Event: t.event(), FormerSession: meta.ID})
	case from.task != "":
		// A review's findings are also in the rollout of the session that asked for it.
		t.leaveOut(meta)
		return agent.Verdict{Unread: "thread for " + strconv.Quote(from.task) + " that does not name its session"}
	case meta.ForkedFrom != "" && meta.Base.File != "":
		// The file has none of its parent's records, so an empty copy stands for them.
		t.Note(agent.Item{Event: t.event(), Begins: &agent.Beginning{}, CopiedFrom: meta.ForkedFrom})
	}
	if t.Agent == "" {
		t.noteRevert(meta)
	}
	t.IsCopy = t.Agent != "" && (meta.OwnFrom > 0 || meta.ForkedFrom != "")
	return agent.Used
}

func (t *rollout) leaveOut(meta content) {
	t.IsLeftOut = true
	t.Note(agent.Item{Event: t.event(), FormerSession: meta.ID})
}

// rootOf follows a thread's parents to the user's session.
func (t *rollout) rootOf(thread string) string {
	const maxDepth = 10
	for range maxDepth {
		meta := recordIn(thread, 0, t.path).Payload
		parent := originOf(meta).parent
		if parent == "" {
			break
		}
		thread = parent
	}
	return thread
}

// isCopiedTurn reports whether a subagent's turn is from the history that it was given.
// The copies have new timestamps, but their turns began before the subagent did.
func (t *rollout) isCopiedTurn(start content) bool {
	thread, turn := timeOfID(t.Agent), timeOfID(start.Turn)
	switch {
	case thread.IsZero(), turn.IsZero() && start.Started == 0:
		return t.IsCopy && t.OwnFrom > 0
	case turn.IsZero():
		return start.Started < thread.Unix()
	}
	return turn.Before(thread)
}

// timeOfID returns the time in a UUID of version 7, or zero for any other id.
func timeOfID(id string) time.Time {
	digits := strings.ReplaceAll(id, "-", "")
	if len(digits) != 32 || digits[12] != '7' {
		return time.Time{}
	}
	millis, err := strconv.ParseInt(digits[:12], 16, 64)
	if err != nil {
		return time.Time{}
	}
	return time.UnixMilli(millis)
}
