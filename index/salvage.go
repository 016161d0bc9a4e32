package index

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Salvage copies into this store, which should be new, whatever can still be read of a damaged one.
// It also copies the tables named in others. It returns how many rows it saved, and the tables that it could not read whole.
func (ix *Index) Salvage(ctx context.Context, damaged string, others ...string) (saved int, lost []string, err error) {
	source, err := openDamaged(ctx, damaged)
	if err != nil {
		return 0, nil, err
	}
	defer source.Close()
	own := []string{"projects", "tombstones", "session_snapshots", "sessions", "session_gaps", "origins", "bookmarks"}
	for _, table := range slices.Concat(own, others, []string{"observations"}) {
		err := ix.transact(ctx, func(tx *sql.Tx) error {
			c := tableCopy{ctx: ctx, from: source, to: tx, table: table}
			c.run()
			if table == "sync_key" && c.err == nil {
				// The new store was made with a key, which gives way to the old one.
				_, c.err = tx.Exec("DELETE FROM sync_key WHERE rowid < (SELECT max(rowid) FROM sync_key)")
			}
			if table == "observations" {
				saved = c.copied
			} else if c.isDamaged {
				lost = append(lost, table)
			}
			return c.err
		})
		if err != nil {
			return saved, lost, err
		}
	}
	// Without the parsers' bookmarks, an import reads every transcript again.
	_, err = ix.db.ExecContext(ctx, `DELETE FROM bookmarks WHERE parser <> '';
		INSERT OR IGNORE INTO projects (number, project) SELECT DISTINCT id >> 32, project FROM observations`)
	return saved, lost, errors.Join(err, ix.Rebuild(ctx))
}

// CountRows returns how many rows a damaged store held, going by whichever of its indexes is whole.
func CountRows(ctx context.Context, damaged string) (count int, isKnown bool) {
	source, err := openDamaged(ctx, damaged)
	if err != nil {
		return 0, false
	}
	defer source.Close()
	for _, from := range []string{
		"observations INDEXED BY observations_by_time", "observations INDEXED BY observations_by_session",
		"observations INDEXED BY sqlite_autoindex_observations_1", "observations_fts_docsize",
	} {
		if source.QueryRowContext(ctx, "SELECT count(rowid) FROM damaged."+from).Scan(&count) == nil {
			return count, true
		}
	}
	return 0, false
}

func openDamaged(ctx context.Context, path string) (*sql.DB, error) {
	db := openDB(":memory:", func() time.Duration { return time.Second })
	db.SetMaxOpenConns(1)
	// Without writable_schema, SQLite refuses a file that is shorter than its header says.
	_, err := db.ExecContext(ctx, "PRAGMA writable_schema = ON; PRAGMA cell_size_check = ON; ATTACH ? AS damaged", path)
	if err != nil {
		return nil, errors.Join(Classify(err), db.Close())
	}
	return db, nil
}

// A tableCopy reads one table past its damaged pages.
type tableCopy struct {
	ctx   context.Context
	from  *sql.DB
	to    *sql.Tx
	table string
	// columns are those that both stores have: an older format lacks some, and may lack the table.
	columns []string
	// key orders the table, and last is the highest id that has been read.
	key  string
	last int64

	copied    int
	isDamaged bool
	// err is the new store's. The damaged one's errors are expected.
	err error
}

func (c *tableCopy) run() {
	const names = "SELECT json_group_array(name) FROM pragma_table_info(?, ?)"
	var ours, theirs []string
	var oursJSON, theirsJSON []byte
	c.err = c.to.QueryRowContext(c.ctx, names, c.table, "main").Scan(&oursJSON)
	c.isDamaged = c.from.QueryRowContext(c.ctx, names, c.table, "damaged").Scan(&theirsJSON) != nil
	if json.Unmarshal(oursJSON, &ours) != nil || json.Unmarshal(theirsJSON, &theirs) != nil {
		return
	}
	c.columns = slices.DeleteFunc(ours, func(name string) bool { return !slices.Contains(theirs, name) })
	if len(c.columns) == 0 {
		return
	}
	c.key = c.columns[0]
	if c.scan("") {
		return
	}
	c.isDamaged = true
	if c.key == "id" {
		c.skipDamage()
	}
	c.scan("ORDER BY " + c.key + " DESC")
}

// skipDamage goes on from each place where a scan broke off. Each project's ids begin far from the last one's.
func (c *tableCopy) skipDamage() {
	// If the list of projects is lost too, this many are tried.
	var projects int64
	c.err = c.to.QueryRowContext(c.ctx, "SELECT coalesce(max(number), 100) FROM projects").Scan(&projects)
	for c.last>>32 <= projects && c.err == nil && !c.probe() {
		c.last = (c.last>>32 + 1) << 32
	}
}

// probe tries the ids after the last one by one, then in growing steps, and reports whether it reached the end.
// A step may pass some sound rows, so it also reads backwards from where it lands.
func (c *tableCopy) probe() (isEnd bool) {
	const oneByOne, farthest = 500, 1 << 24
	for step := int64(1); c.err == nil && !isEnd && step < farthest; step += 1 + step/oneByOne*10 {
		before := c.last
		isEnd = c.scan("WHERE id >= ? ORDER BY id", before+step)
		if isEnd || c.last > before {
			c.scan("WHERE id < ? AND id > ? ORDER BY id DESC", before+step, before)
			step = 0
		}
	}
	return isEnd
}

// scan copies rows until the damaged store gives an error, and reports whether it reached the end.
func (c *tableCopy) scan(clause string, args ...any) (isEnd bool) {
	columns := strings.Join(c.columns, ", ")
	rows, err := c.from.QueryContext(c.ctx, fmt.Sprintf("SELECT %s FROM damaged.%s NOT INDEXED %s", columns, c.table, clause), args...)
	if err != nil {
		return false
	}
	defer rows.Close()
	insert := fmt.Sprintf("INSERT OR IGNORE INTO %s (%s) VALUES (?%s)", c.table, columns, strings.Repeat(", ?", len(c.columns)-1))
	values, places := make([]any, len(c.columns)), make([]any, len(c.columns))
	for i := range values {
		places[i] = &values[i]
	}
	for c.err == nil && rows.Next() && rows.Scan(places...) == nil {
		if id, ok := values[0].(int64); ok {
			c.last = max(c.last, id)
		}
		var n int64
		n, c.err = affected(c.to.ExecContext(c.ctx, insert, values...))
		c.copied += int(n)
	}
	return rows.Err() == nil
}
