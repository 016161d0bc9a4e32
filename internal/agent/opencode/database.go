package opencode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// A database is the client's. It also holds credentials, so only the tables that are named here are ever read.
type database struct {
	agent.Database
	tables []string
}

func openDatabase(ctx context.Context, path string) (db database, err error) {
	if db.Database, err = agent.OpenDatabase(path); err != nil {
		return db, err
	}
	var table string
	err = db.Each(ctx, "SELECT name FROM sqlite_schema WHERE type = 'table'", nil, []any{&table}, func() {
		db.tables = append(db.tables, table)
	})
	if err == nil && !db.has("message") && !db.has("session_message") {
		err = errors.New("it has no table of messages")
	}
	if err != nil {
		return db, errors.Join(err, db.Close())
	}
	return db, nil
}

func (db database) has(table string) bool { return slices.Contains(db.tables, table) }

func isDatabase(path string) bool {
	db, err := openDatabase(context.Background(), path)
	if err != nil {
		return false
	}
	defer db.Close()
	return db.has("session_v2") || db.has("session") && db.has("part")
}

func unpackDatabase(ctx context.Context, path string, visit func(agent.Packed) error) error {
	db, err := openDatabase(ctx, path)
	if err != nil {
		return fmt.Errorf("it cannot be read as OpenCode's database: %w", err)
	}
	defer db.Close()
	revisions, err := db.revisions(ctx)
	if err != nil {
		return fmt.Errorf("look for what is new in OpenCode's database: %w", err)
	}
	sessions, err := db.sessions(ctx)
	if err != nil {
		return fmt.Errorf("list the sessions in OpenCode's database: %w", err)
	}
	for _, s := range sessions {
		err := visit(agent.Packed{Name: s.ID, Revision: revisions[s.ID] + s.Title, Lines: func() (io.Reader, error) {
			messages, err := db.messages(ctx, s.ID)
			return translate(s, messages), err
		}})
		if err != nil {
			return err
		}
		delete(revisions, s.ID)
	}
	for id, revision := range revisions {
		// Nothing says which folder these were in.
		lines := agent.Lines([]record{{Sort: "session", Session: id, Unread: "session whose messages are there, but not its own row"}})
		if err := visit(agent.Packed{Name: id, Revision: revision, Lines: agent.Only(lines).Lines}); err != nil {
			return err
		}
	}
	return nil
}

// revisions returns for each session a text that changes with its messages. The session's own time does not.
func (db database) revisions(ctx context.Context) (map[string]string, error) {
	revisions := map[string]string{}
	for _, table := range lists.Keep([]string{"message", "part", "session_message", "session_part"}, db.has) {
		var id, revision string
		query := "SELECT session_id, count(*) || ' ' || total(time_updated) || ' ' FROM " + table + " GROUP BY session_id"
		if err := db.Each(ctx, query, nil, []any{&id, &revision}, func() { revisions[id] += revision }); err != nil {
			return nil, err
		}
	}
	return revisions, nil
}

// sessions returns the oldest first, so that a fork comes after its parent. Version 2 copies those of version 1 under the same ids.
func (db database) sessions(ctx context.Context) ([]session, error) {
	byID := map[string]session{}
	for _, table := range lists.Keep([]string{"session", "session_v2"}, db.has) {
		var s session
		query := "SELECT id, coalesce(parent_id, ''), directory, coalesce(title, ''), coalesce(version, ''), time_created FROM " + table
		columns := []any{&s.ID, &s.Parent, &s.Dir, &s.Title, &s.Version, &s.Time.Created}
		if err := db.Each(ctx, query, nil, columns, func() { byID[s.ID] = s }); err != nil {
			return nil, err
		}
	}
	sessions := slices.SortedFunc(maps.Values(byID), func(a, b session) int {
		return cmp.Or(cmp.Compare(a.Time.Created, b.Time.Created), cmp.Compare(a.ID, b.ID))
	})
	for i, s := range sessions {
		root := s.ID
		// The bound ends a loop of parents.
		for range sessions {
			if byID[root].Parent == "" {
				break
			}
			root = byID[root].Parent
		}
		sessions[i].root, sessions[i].isOrphan = root, byID[root].ID == ""
	}
	return sessions, nil
}
