package importer

import (
	"context"
	"database/sql"
	"fmt"
	"sync"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/state"
	"github.com/backtrail-dev/backtrail/query"
)

// A tree remembers how transcripts branch. A fork copies its parent's records into a new file,
// and a rewind grows a second branch in the same file. The other branch may have been read long ago, so this is kept in the store.
type tree struct {
	ix     *index.Index
	writer *writer
	// queued has what the writer has yet to commit: a session by a record's id, and a time by a junction.
	queued sync.Map
}

func (tr *tree) queue(key, value any, write func(*sql.Tx) error) {
	tr.queued.Store(key, value)
	tr.writer.then(write)
	tr.writer.whenCommitted(func() { tr.queued.CompareAndDelete(key, value) })
}

func (tr *tree) ownerOf(ctx context.Context, record string) (string, error) {
	if session, isQueued := tr.queued.Load(record); isQueued {
		return session.(string), nil
	}
	return state.RecordOwner(ctx, tr.ix, record)
}

func (tr *tree) setOwner(record, session string) {
	tr.queue(record, session, func(tx *sql.Tx) error { return state.SetRecordOwner(tx, record, session) })
}

func (tr *tree) firstPromptAfter(ctx context.Context, j state.Junction) (time.Time, error) {
	if at, isQueued := tr.queued.Load(j); isQueued {
		return at.(time.Time), nil
	}
	return state.FirstPromptAfter(ctx, tr.ix, j)
}

func (tr *tree) setFirstPromptAfter(j state.Junction, at time.Time) {
	tr.queue(j, at, func(tx *sql.Tx) error { return state.SetFirstPromptAfter(tx, j, at) })
}

// isCopiedFromParent reports whether a part was copied here from another session, and makes that session the parent.
func (t *transcript) isCopiedFromParent(ctx context.Context, p part) (isCopy bool, err error) {
	if t.now.IsOwn {
		return false, nil
	}
	if p.beginning == nil {
		return t.now.Parent != "", nil
	}
	owner := ""
	if p.beginning.Record != "" {
		owner, err = t.run.tree.ownerOf(ctx, p.beginning.Record)
		if err != nil {
			return false, err
		}
	}
	if owner == "" && p.copiedFrom != "" && t.hadRowsOf(ctx, p.copiedFrom) {
		// Hooks recorded the parent, though its transcript has not been read.
		owner = p.copiedFrom
	}
	session := p.events[0].Session
	if owner == "" || owner == session {
		return false, nil
	}
	t.now.Session, t.now.Parent = session, owner
	return true, nil
}

// addToTree records a part that is the session's own and began at a time, and marks what it shows to be rewound.
func (t *transcript) addToTree(ctx context.Context, p part, began time.Time) error {
	session := p.events[0].Session
	if t.now.Session != "" && t.now.Session != session {
		// Older clients go on under a new id in the same file.
		if err := t.describeSession(ctx); err != nil {
			return err
		}
		t.about = index.Session{}
		t.now.Parent, t.now.ForkedAt = t.now.Session, began
	} else if t.now.Parent != "" && !t.now.IsOwn {
		t.now.ForkedAt = began
	}
	t.now.Session = session
	if p.beginning == nil || p.beginning.Record == "" {
		return nil
	}
	t.run.tree.setOwner(p.beginning.Record, session)
	for _, record := range p.beginning.Follows {
		if err := t.addPromptAfter(ctx, record, began); err != nil {
			return err
		}
	}
	if p.beginning.DeletesUndone && t.hadRowsOf(ctx, session) {
		return t.rewindDeleted(ctx, began)
	}
	return nil
}

// addPromptAfter records that a prompt follows a record. If an earlier prompt did too, all since that one was rewound.
func (t *transcript) addPromptAfter(ctx context.Context, record string, began time.Time) error {
	inParent, err := t.firstPromptAfter(ctx, state.Junction{Session: t.now.Parent, Record: record})
	if err != nil {
		return err
	}
	if !inParent.IsZero() {
		// The parent went on from here by itself, so the fork's past ends there, and the fork's own turns so far are rewound.
		if inParent.Before(t.now.ForkedAt) {
			t.now.ForkedAt = inParent
		}
		t.rewind(t.now.Session, time.Time{}, began)
	}
	junction := state.Junction{Session: t.now.Session, Record: record}
	first, err := t.firstPromptAfter(ctx, junction)
	if err != nil {
		return err
	}
	if !first.IsZero() {
		t.rewind(t.now.Session, first, began)
		return nil
	}
	t.junctions[junction] = began
	t.run.tree.setFirstPromptAfter(junction, began)
	return nil
}

func (t *transcript) firstPromptAfter(ctx context.Context, j state.Junction) (time.Time, error) {
	at, isKnown := t.junctions[j]
	// A read from the file's start meets all of its own prompts, and must not take one for its own predecessor.
	isComplete := j.Session == t.now.Session && t.isFromStart
	if isKnown || isComplete || j.Session == "" {
		return at, nil
	}
	return t.run.tree.firstPromptAfter(ctx, j)
}

// rewindDeleted marks the stored turns from before a prompt that the transcript no longer has.
func (t *transcript) rewindDeleted(ctx context.Context, began time.Time) error {
	filter := query.Filter{Session: t.now.Session, Kinds: []index.Kind{index.Prompt}, Since: t.now.Last.Add(time.Millisecond), Until: began}
	deleted, err := query.Oldest(ctx, t.run.w.Index, filter, 1)
	if err != nil {
		return fmt.Errorf("look for deleted turns: %w", err)
	}
	if len(deleted) > 0 {
		t.rewind(t.now.Session, deleted[0].Time, began)
	}
	return nil
}
