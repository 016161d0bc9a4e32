package importer

import (
	"database/sql"
	"strconv"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/query"
)

// A conversation is a tree. A fork copies its parent's records into a new file,
// and a rewind grows a second branch in the same one. Both are found through
// bookmarks, because the other branch may have been read long ago:
//
//	record ID            the session whose own message that is
//	follows SESSION ID   when the session's first prompt after that record came

func recordName(id string) string { return "record " + id }

func followsName(session, id string) string { return "follows " + session + " " + id }

// isCopy reports whether a part was copied here from another session, and notes that session as the parent.
func (t *transcriptFile) isCopy(p part, session string) bool {
	if t.IsOwn {
		return false
	}
	if p.beginning == nil {
		return t.Parent != ""
	}
	owner := ""
	if p.beginning.Record != "" {
		owner = t.recalled(recordName(p.beginning.Record))
	}
	if owner == "" && p.copiedFrom != "" && t.hadRows(p.copiedFrom) {
		// The parent was recorded, though its transcript has not been read by this parser.
		owner = p.copiedFrom
	}
	if owner == "" || owner == session {
		return false
	}
	t.Session, t.Parent = session, owner
	return true
}

// noteOwn remembers a part that is the session's own and began at a time.
func (t *transcriptFile) noteOwn(p part, session string, began time.Time) {
	switch {
	case t.Session != "" && t.Session != session:
		// Older clients go on under a new id in the same file.
		t.noteSession()
		t.about, t.Parent, t.ForkedAt = index.Session{}, t.Session, began
	case t.Parent != "" && !t.IsOwn:
		t.ForkedAt = began
	}
	t.Session = session
	if p.beginning == nil || p.beginning.Record == "" {
		return
	}
	t.remember(recordName(p.beginning.Record), session)
	for _, id := range p.beginning.Follows {
		t.noteBranch(id, began)
	}
	if p.beginning.IsPruned && t.hadRows(session) {
		t.noteDeleted(began)
	}
}

// noteDeleted marks the turns that are stored from before a prompt, and that the transcript no longer has.
func (t *transcriptFile) noteDeleted(began time.Time) {
	session := t.Session
	filter := query.Filter{Session: session, Kinds: []index.Kind{index.Prompt}, Since: t.Last.Add(time.Millisecond), Until: began}
	deleted, err := query.Oldest(t.ctx, t.Index, filter, 1)
	t.fail(err)
	for _, first := range deleted {
		t.then(func(tx *sql.Tx) error { return index.Rewind(tx, session, first.Time, began) })
	}
}

// noteBranch notes that a prompt follows a record. If an earlier one did too, all since that one was rewound.
func (t *transcriptFile) noteBranch(id string, began time.Time) {
	session := t.Session
	rewindFrom := func(from time.Time) {
		t.then(func(tx *sql.Tx) error { return index.Rewind(tx, session, from, began) })
	}
	if at, ok := t.followed(t.Parent, id); ok {
		// The parent went on from here by itself, so the fork's past ends there.
		if at.Before(t.ForkedAt) {
			t.ForkedAt = at
		}
		rewindFrom(time.Time{})
	}
	if at, ok := t.followed(session, id); ok {
		rewindFrom(at)
		return
	}
	t.follows[followsName(session, id)] = began
	t.remember(followsName(session, id), strconv.FormatInt(began.UnixMilli(), 10))
}

func (t *transcriptFile) followed(session, id string) (at time.Time, ok bool) {
	at, ok = t.follows[followsName(session, id)]
	// A read from the file's start has met all of its own prompts.
	if ok || session == "" || session == t.Session && t.isFromStart {
		return at, ok
	}
	millis, err := strconv.ParseInt(t.recalled(followsName(session, id)), 10, 64)
	return time.UnixMilli(millis), err == nil
}
