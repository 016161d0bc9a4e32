package copilot

import (
	"context"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

// The agent keeps its tasks in a table of the session's own database, and changes them with SQL.

func (c call) changesTasks() bool {
	query := strings.ToLower(strings.TrimSpace(c.input.Query))
	isOnlyRead := strings.HasPrefix(query, "select") && !strings.Contains(strings.TrimSuffix(query, ";"), ";")
	return c.tool == "sql" && c.failure == "" && strings.Contains(query, "todos") && !isOnlyRead
}

// tasksBeside returns the event of the list as it is now. If that cannot be read, there is nothing to store.
func tasksBeside(e capture.Event, transcript string) capture.Event {
	db, err := agent.OpenDatabase(paths.Join(paths.Dir(transcript), "session.db"))
	if err != nil {
		return e
	}
	defer db.Close()
	var todos []agent.Todo
	var todo agent.Todo
	const query = "SELECT title, iif(status = 'done', 'completed', coalesce(status, 'pending')) FROM todos ORDER BY rowid"
	err = db.Each(context.Background(), query, nil, []any{&todo.Content, &todo.Status}, func() { todos = append(todos, todo) })
	if err != nil {
		return e
	}
	return agent.Listed(e, todos)
}

// lastTaskCallIn returns the id of a transcript's last call that changes the tasks. The database has only that call's result.
func lastTaskCallIn(transcript string) string {
	lines, _ := agent.Tail(transcript, 0, 16<<20)
	for len(lines) > 0 {
		var line []byte
		line, lines = agent.LastLineWith(lines, `"toolName":"sql"`)
		if r := agent.Decode[record](line); r.Type == "tool.execution_start" && r.Agent == "" && r.call().changesTasks() {
			return r.Data.Call
		}
	}
	return ""
}
