package query

import (
	"context"
	"database/sql"
	"encoding/json"

	"github.com/backtrail-dev/backtrail/index"
)

// maxTurn bounds the rows that are returned of one turn.
const maxTurn = 1000

// Turn returns a session's rows of some kinds from the last prompt up to a row until the next prompt, oldest first.
func Turn(ctx context.Context, ix *index.Index, row index.Row, kinds ...index.Kind) ([]index.Row, error) {
	turns, err := Turns(ctx, ix, []index.Row{row}, kinds...)
	return turns[0], err
}

// Turns returns what [Turn] does for each of rows. It takes one statement, since preparing one costs more than running it.
func Turns(ctx context.Context, ix *index.Index, rows []index.Row, kinds ...index.Kind) ([][]index.Row, error) {
	where := Filter{Kinds: kinds}.clause(observations)
	where.and("substr(o.session_id, -8) = substr(session, -8) AND +o.session_id = session")
	where.and("o.time >= coalesce(" + turnStart + ", 0) AND o.time < " + turnEnd)
	statement := askedMoments + "SELECT " + columns + ", place FROM asked CROSS JOIN observations o WHERE " + where.sql + " ORDER BY o.time, o.id"
	turns := make([][]index.Row, len(rows))
	err := each(ctx, ix, statement, append([]any{momentsOf(rows)}, where.args...), func(found *sql.Rows) error {
		var place int
		_, row, err := scan(found, &place)
		if len(turns[place]) < maxTurn {
			turns[place] = append(turns[place], row)
		}
		return err
	})
	return turns, err
}

// These are parts of a statement about the turns at some moments. turnStart is NULL if no prompt came before.
const (
	askedMoments = "WITH asked AS MATERIALIZED (SELECT key AS place, value ->> 'Session' AS session, value ->> 'Time' AS moment FROM json_each(?)) "
	prompts      = "SELECT time FROM observations WHERE substr(session_id, -8) = substr(session, -8) AND +session_id = session AND +kind = 'prompt' AND agent_id = ''"
	forgotten    = "SELECT time FROM forgotten_talk WHERE session_id = session AND kind = 'prompt'"
	turnStart    = "nullif(max(coalesce((" + prompts + " AND time <= moment ORDER BY time DESC LIMIT 1), 0), " +
		"coalesce((" + forgotten + " AND time <= moment ORDER BY time DESC LIMIT 1), 0)), 0)"
	turnEnd = "min(coalesce((" + prompts + " AND time > moment ORDER BY time LIMIT 1), 1 << 52), " +
		"coalesce((" + forgotten + " AND time > moment ORDER BY time LIMIT 1), 1 << 52))"
)

// momentsOf returns the parameter of askedMoments.
func momentsOf(rows []index.Row) string {
	type moment struct {
		Session string
		Time    int64
	}
	moments := make([]moment, len(rows))
	for i, row := range rows {
		moments[i] = moment{row.Session, row.Time.UnixMilli()}
	}
	list, _ := json.Marshal(moments)
	return string(list)
}
