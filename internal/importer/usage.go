package importer

import (
	"database/sql"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
)

// gatherUsage adds an item's tokens to the part in hand. Records of one request mostly follow each other.
func (t *transcript) gatherUsage(item agent.Item) {
	u := item.Usage
	if u.ID == "" {
		return
	}
	u.Session, u.Time, u.Client = item.Session, item.Time, t.saved.client.Name
	if last := len(t.part.usage) - 1; last >= 0 && t.part.usage[last].ID == u.ID && t.part.usage[last].Output <= u.Output {
		u.IsCut = u.IsCut && t.part.usage[last].IsCut
		t.part.usage = t.part.usage[:last]
	}
	t.part.usage = append(t.part.usage, u)
}

// storeUsage queues a part's tokens, unless its turn was left out.
func (t *transcript) storeUsage(p part) {
	if len(p.usage) == 0 || t.now.IsLeftOut {
		return
	}
	for i := range p.usage {
		// Hooks date a prompt a moment after the transcript does, and a request cannot be before its prompt.
		p.usage[i].Time = later(p.usage[i].Time, t.turnBegan)
	}
	t.run.writer.then(func(tx *sql.Tx) error { return index.AddUsage(tx, p.usage) })
}

// markCorrection marks the prompt that comes straight after an interruption.
func (t *transcript) markCorrection(item *agent.Item) {
	switch {
	case item.Agent != "", item.IsDisowned:
	case item.Interrupts:
		t.isInterrupted = true
	case item.Kind == index.Prompt && t.isInterrupted:
		item.Status, t.isInterrupted = index.AfterInterruption, false
	case item.Kind == index.Message, item.Kind == index.Reply, item.Kind == index.Edit, item.Kind == index.Answer:
		t.isInterrupted = false
	}
}
