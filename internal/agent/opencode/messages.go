package opencode

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// A schema is how one version of the client keeps messages and their parts.
type schema struct{ messageTable, messages, partTable, parts string }

// schemas has version 1 first. Where both have a message, that one's counts, since the copy lacks some of it.
var schemas = []schema{
	{
		"message", "SELECT id, '', time_created, data FROM message WHERE session_id = ? ORDER BY time_created, id",
		"part", "SELECT message_id, data FROM part WHERE session_id = ? ORDER BY id",
	},
	{
		"session_message", "SELECT id, type, time_created, data FROM session_message WHERE session_id = ? ORDER BY seq",
		"session_part", "SELECT message_id, data FROM session_part WHERE session_id = ? ORDER BY ordinal",
	},
}

// messages returns a session's in order.
func (db database) messages(ctx context.Context, session string) (all []message, err error) {
	isRead := map[string]bool{}
	for _, s := range schemas {
		messages, err := db.messagesIn(ctx, s, session)
		if err != nil {
			return nil, fmt.Errorf("read the session %s: %w", session, err)
		}
		for _, m := range lists.Without(messages, func(m message) bool { return isRead[m.ID] }) {
			isRead[m.ID] = true
			all = append(all, m)
		}
	}
	return all, nil
}

func (db database) messagesIn(ctx context.Context, s schema, session string) (messages []message, err error) {
	if !db.has(s.messageTable) {
		return nil, nil
	}
	var id, kind string
	var created int64
	var data []byte
	parts := map[string][]json.RawMessage{}
	if db.has(s.partTable) {
		err = db.Each(ctx, s.parts, []any{session}, []any{&id, &data}, func() {
			if !json.Valid(data) {
				// This is reported as a part of no known type.
				data = []byte(`{"type":"(not JSON)"}`)
			}
			parts[id] = append(parts[id], data)
		})
	}
	if err != nil {
		return nil, err
	}
	err = db.Each(ctx, s.messages, []any{session}, []any{&id, &kind, &created, &data}, func() {
		m := agent.Decode[message](data)
		m.ID, m.Type, m.Time.Created = id, kind, created
		// Version 2 usually has the parts in the message itself.
		if parts[id] != nil {
			m.Parts = parts[id]
		}
		messages = append(messages, m)
	})
	return messages, err
}
