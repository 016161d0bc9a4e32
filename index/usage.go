package index

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"time"
)

// Usage is the tokens of one request to a model. Input, CacheWrite and CacheRead do not overlap.
type Usage struct {
	// ID is the same for every record of the request.
	ID         string    `json:"id"`
	Time       time.Time `json:"time"`
	Model      string    `json:"model"`
	Input      int64     `json:"input"`
	CacheWrite int64     `json:"cache_write"`
	// CacheWriteHour is the part of CacheWrite that is kept for an hour, at a higher price.
	CacheWriteHour int64 `json:"cache_write_hour,omitempty"`
	CacheRead      int64 `json:"cache_read"`
	Output         int64 `json:"output"`
	// IsCut is set if the client wrote the count before the output had ended.
	IsCut  bool   `json:"cut,omitempty"`
	Branch string `json:"branch,omitempty"`
	Client string `json:"client,omitempty"`

	Session string `json:"-"`
	// Row is the ID of its turn's prompt, or else of a row near it. It is forgotten and sent with that row.
	Row string `json:"-"`
	// Largest is set in a sum of requests. It is the greatest [Usage.Prompt] among them.
	Largest int64 `json:"-"`
}

// Prompt returns the size of the request's input, by which a price may go.
func (u Usage) Prompt() int64 { return cmp.Or(u.Largest, u.Input+u.CacheWrite+u.CacheRead) }

// Total adds up the tokens.
func (u Usage) Total() int64 { return u.Input + u.CacheWrite + u.CacheRead + u.Output }

// isPlausible keeps out counts that would spoil a sum.
func (u Usage) isPlausible() bool {
	return min(u.Input, u.CacheWriteHour, u.CacheWrite-u.CacheWriteHour, u.CacheRead, u.Output) >= 0 &&
		max(u.Input, u.CacheWrite, u.CacheRead, u.Output) <= math.MaxInt32 && u.Total() > 0 && IsKey(u.ID)
}

// promptOfRequest finds the turn's prompt, which prune keeps longest, or else the session's first row. It also gives the turn's end.
const promptOfRequest = `SELECT coalesce(
		(SELECT key FROM observations WHERE ` + inSession + `
			AND time <= ?2 AND +kind = 'prompt' AND agent_id = '' ORDER BY time DESC LIMIT 1),
		(SELECT key FROM observations WHERE ` + inSession + ` ORDER BY time LIMIT 1), ''),
	coalesce((SELECT min(time) FROM observations WHERE ` + inSession + `
			AND time BETWEEN ?2 + 1 AND ?3 AND +kind = 'prompt' AND agent_id = ''), ?3 + 1)`

// placeOfRequest finds the project of a request's row, and the branch at its time. It finds nothing for a forgotten request.
const placeOfRequest = `SELECT o.project, coalesce(?4, (SELECT branch FROM observations WHERE ` + inSession + `
		AND time <= ?3 AND +project = o.project AND +kind <> 'doc' ORDER BY time DESC LIMIT 1), o.branch)
	FROM observations o WHERE o.key = ?2 AND o.session_id = ?1 AND NOT EXISTS (SELECT 1 FROM tombstones WHERE key = ?5)`

// storeRequest has no SELECT in it. That would take a savepoint, at which FTS5 writes out all that it has gathered.
const storeRequest = `INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
	ON CONFLICT DO UPDATE SET row_key = excluded.row_key, project = excluded.project, branch = excluded.branch,
		output = max(output, excluded.output), cut = cut AND excluded.cut
	WHERE session_id = excluded.session_id
		AND (output < excluded.output OR cut > excluded.cut OR row_key <> excluded.row_key OR project <> excluded.project)`

// A turnFinder finds the rows of requests. Those of one turn follow each other, and share one search.
type turnFinder struct {
	tx *sql.Tx
	// last is the time of the last request.
	last         int64
	session, row string
	from, until  int64
}

func (f *turnFinder) rowOf(session string, at int64) (string, error) {
	if session == f.session && f.from <= at && at < f.until {
		return f.row, nil
	}
	f.session, f.from = session, at
	err := f.tx.QueryRow(promptOfRequest, session, at, max(at, f.last)).Scan(&f.row, &f.until)
	return f.row, err
}

// AddUsage stores requests, each once and with its greatest output. Without a Row, it finds that and the branch by the time.
// A request of a session with no rows is skipped, and so is one that was forgotten.
func AddUsage(tx *sql.Tx, requests []Usage) error {
	if len(requests) == 0 {
		return nil
	}
	turns := turnFinder{tx: tx, last: requests[len(requests)-1].Time.UnixMilli()}
	for _, u := range requests {
		if !u.isPlausible() {
			continue
		}
		if err := addRequest(tx, &turns, u); err != nil {
			return err
		}
	}
	return nil
}

func addRequest(tx *sql.Tx, turns *turnFinder, u Usage) (err error) {
	session, at := cleanText(u.Session, maxField), u.Time.UnixMilli()
	givenBranch := sql.NullString{String: cleanText(u.Branch, maxField), Valid: u.Row != ""}
	if u.Row == "" {
		if u.Row, err = turns.rowOf(session, at); err != nil {
			return err
		}
	}
	var project, branch string
	err = tx.QueryRow(placeOfRequest, session, u.Row, at, givenBranch, u.ID).Scan(&project, &branch)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = tx.Exec(storeRequest, u.ID, u.Row, project, session, at, branch, cleanText(u.Client, maxField), cleanText(u.Model, maxField),
		u.Input, u.CacheWrite, u.CacheWriteHour, u.CacheRead, u.Output, u.IsCut)
	return err
}

// These run before the rows in the parameter are deleted. A session's last rows take all that is left of its requests.
const (
	usageOfRows = ` WHERE key IN (SELECT key FROM usage WHERE row_key IN (SELECT value FROM json_each(?1))
		UNION SELECT key FROM usage WHERE session_id IN (SELECT session_id FROM sessions AS s` + losesLastRows + `))`
	buryUsage = "INSERT OR REPLACE INTO tombstones SELECT key, 'forgotten' FROM usage" + usageOfRows
	dropUsage = "DELETE FROM usage" + usageOfRows
)

// DropUsage deletes the requests of some rows, with no tombstone. Call it before [Drop].
func DropUsage(tx *sql.Tx, ids []string) error { return execAll(tx, ids, dropUsage) }

// ReplaceUsage makes some requests the only ones of a row.
func ReplaceUsage(tx *sql.Tx, row string, requests []Usage) error {
	if _, err := tx.Exec("DELETE FROM usage WHERE row_key = ?", row); err != nil {
		return err
	}
	return AddUsage(tx, requests)
}

// A UsageFilter selects requests. Each field that is set narrows the selection.
type UsageFilter struct {
	Project, Session string
	// Since is inclusive, and Until is not.
	Since, Until time.Time
	// Rows, unless it is nil, has the IDs of their rows.
	Rows []string
}

func (f UsageFilter) where() (clause string, args []any) {
	clause = " WHERE 1"
	add := func(isSet bool, condition string, value any) {
		if isSet {
			clause, args = clause+" AND "+condition, append(args, value)
		}
	}
	add(f.Project != "", "project = ?", f.Project)
	add(f.Session != "", "session_id = ?", f.Session)
	add(!f.Since.IsZero(), "time >= ?", f.Since.UnixMilli())
	add(!f.Until.IsZero(), "time < ?", f.Until.UnixMilli())
	add(f.Rows != nil, "row_key IN (SELECT value FROM json_each(?))", jsonList(f.Rows))
	return clause, args
}

// EachUsage visits the selected requests. visit must not use the store.
func (ix *Index) EachUsage(ctx context.Context, f UsageFilter, visit func(Usage)) error {
	where, args := f.where()
	return ix.scanUsage(ctx, visit, `SELECT key, row_key, session_id, time, branch, client, model,
		input, cache_write, cache_write_hour, cache_read, output, cut, 0 FROM usage`+where, args)
}

// EachUsageSum is a quicker [Index.EachUsage]. It adds up those of a turn's requests that have one branch, model and price:
// they are from the same quarter of an hour, and so the same day in any zone, and their prompts are over the same sizes.
func (ix *Index) EachUsageSum(ctx context.Context, f UsageFilter, sizes []int64, visit func(Usage)) error {
	const prompt = "input + cache_write + cache_read"
	tier := "0"
	for _, size := range sizes {
		tier += fmt.Sprintf(" + (%s > %d)", prompt, size)
	}
	where, args := f.where()
	return ix.scanUsage(ctx, visit, `SELECT '', row_key, session_id, min(time), branch, client, model, sum(input), sum(cache_write),
		sum(cache_write_hour), sum(cache_read), sum(output), max(cut), max(`+prompt+`) FROM usage`+where+`
		GROUP BY +row_key, time / 900000, branch, model, 1.0 * (`+tier+`)`, args)
}

func (ix *Index) scanUsage(ctx context.Context, visit func(Usage), statement string, args []any) error {
	rows, err := ix.db.QueryContext(ctx, statement, args...)
	if err != nil {
		return Classify(err)
	}
	defer rows.Close()
	for rows.Next() {
		var u Usage
		var at int64
		err := rows.Scan(&u.ID, &u.Row, &u.Session, &at, &u.Branch, &u.Client, &u.Model,
			&u.Input, &u.CacheWrite, &u.CacheWriteHour, &u.CacheRead, &u.Output, &u.IsCut, &u.Largest)
		if err != nil {
			return err
		}
		u.Time = time.UnixMilli(at).UTC()
		visit(u)
	}
	return Classify(rows.Err())
}

// UsageByRow returns the selected requests by the IDs of their rows.
func (ix *Index) UsageByRow(ctx context.Context, f UsageFilter) (map[string][]Usage, error) {
	byRow := map[string][]Usage{}
	return byRow, ix.EachUsage(ctx, f, func(u Usage) { byRow[u.Row] = append(byRow[u.Row], u) })
}

// ForgetUsage forgets the selected requests, also those whose rows were pruned.
func ForgetUsage(tx *sql.Tx, f UsageFilter) error {
	where, args := f.where()
	for _, statement := range []string{"INSERT OR REPLACE INTO tombstones SELECT key, 'forgotten' FROM usage", "DELETE FROM usage"} {
		if _, err := tx.Exec(statement+where, args...); err != nil {
			return err
		}
	}
	return nil
}
