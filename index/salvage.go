package index

import (
	"context"
	"database/sql"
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
	own := []string{
		"projects", "tombstones", "session_snapshots", "sessions", "session_gaps", "forgotten_talk", "usage",
		"origins", "format2_bookmarks", "bookmarks",
	}
	for _, table := range slices.Concat(own, others, []string{"observations"}) {
		c := tableCopy{from: source, table: table, into: table}
		if table == "bookmarks" {
			// The damage may have kept the store from being migrated.
			c.into = "format2_bookmarks"
		}
		if err := ix.Transact(ctx, func(tx *sql.Tx) error { return c.run(ctx, tx) }); err != nil {
			return saved, lost, fmt.Errorf("copy %s: %w", table, err)
		}
		if table == "observations" {
			saved = c.copied
		} else if c.isDamaged {
			lost = append(lost, table)
		}
	}
	if _, err := ix.db.ExecContext(ctx, format3State+afterSalvage); err != nil {
		return saved, lost, fmt.Errorf("complete the new store: %w", err)
	}
	return saved, lost, ix.Rebuild(ctx)
}

const afterSalvage = `
	-- Rows may be lost, so an import must read every transcript again.
	DELETE FROM transcripts;
	INSERT OR IGNORE INTO counters VALUES ('sessions unlisted', 1);
	-- The new store was made with a key, which gives way to the old one.
	DELETE FROM sync_key WHERE rowid < (SELECT max(rowid) FROM sync_key);
	INSERT OR IGNORE INTO projects (number, project) SELECT DISTINCT id >> 32, project FROM observations`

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
	db := openDB(":memory:", time.Second)
	db.SetMaxOpenConns(1)
	// Without writable_schema, SQLite refuses a file that is shorter than its header says.
	_, err := db.ExecContext(ctx, "PRAGMA writable_schema = ON; PRAGMA cell_size_check = ON; ATTACH ? AS damaged", path)
	if err != nil {
		return nil, errors.Join(Classify(err), db.Close())
	}
	return db, nil
}

// A tableCopy reads one table past its damaged pages. The damaged store's errors are expected, and only the new one's are returned.
type tableCopy struct {
	from *sql.DB
	to   *sql.Tx
	// table is its name in the damaged store, and into in the new one.
	table, into string
	// columns are those that both stores have: an older format lacks some, and may lack the table.
	columns []string
	// lastID is the highest id that has been read.
	lastID int64

	copied    int
	isDamaged bool
}

func (c *tableCopy) run(ctx context.Context, tx *sql.Tx) error {
	c.to = tx
	ours, err := column(ctx, tx, "SELECT name FROM pragma_table_info(?, 'main')", c.into)
	if err != nil {
		return err
	}
	theirs, damage := column(ctx, c.from, "SELECT name FROM pragma_table_info(?, 'damaged')", c.table)
	c.isDamaged = damage != nil
	c.columns = slices.DeleteFunc(ours, func(name string) bool { return !slices.Contains(theirs, name) })
	if len(c.columns) == 0 {
		return nil
	}
	if reachedEnd, err := c.scan(ctx, ""); reachedEnd || err != nil {
		return err
	}
	c.isDamaged = true
	key := c.columns[0]
	if key == "id" {
		if err := c.skipDamage(ctx); err != nil {
			return err
		}
	}
	_, err = c.scan(ctx, "ORDER BY "+key+" DESC")
	return err
}

// skipDamage goes on from each id at which a scan broke off. Each project's ids begin far from the last one's.
func (c *tableCopy) skipDamage(ctx context.Context) error {
	// If the list of projects is lost too, a hundred are tried.
	var projects int64
	if err := c.to.QueryRowContext(ctx, "SELECT coalesce(max(number), 100) FROM projects").Scan(&projects); err != nil {
		return err
	}
	for c.lastID>>32 <= projects {
		if reachedEnd, err := c.probe(ctx); reachedEnd || err != nil {
			return err
		}
		c.lastID = (c.lastID>>32 + 1) << 32
	}
	return nil
}

// probe tries the ids after the last one singly, and then in growing steps.
// A step may pass some sound rows, so it also reads backwards from where it lands.
func (c *tableCopy) probe(ctx context.Context) (reachedEnd bool, err error) {
	const singly, farthest = 500, 1 << 24
	for step := int64(1); !reachedEnd && step < farthest; step += 1 + step/singly*10 {
		before := c.lastID
		reachedEnd, err = c.scan(ctx, "WHERE id >= ? ORDER BY id", before+step)
		if err != nil {
			return false, err
		}
		if !reachedEnd && c.lastID == before {
			continue
		}
		if _, err := c.scan(ctx, "WHERE id < ? AND id > ? ORDER BY id DESC", before+step, before); err != nil {
			return false, err
		}
		step = 0
	}
	return reachedEnd, nil
}

// scan copies rows until the damaged store gives an error.
func (c *tableCopy) scan(ctx context.Context, clause string, args ...any) (reachedEnd bool, err error) {
	columns := strings.Join(c.columns, ", ")
	rows, damage := c.from.QueryContext(ctx, fmt.Sprintf("SELECT %s FROM damaged.%s NOT INDEXED %s", columns, c.table, clause), args...)
	if damage != nil {
		return false, nil // See tableCopy.
	}
	defer rows.Close()
	insert := fmt.Sprintf("INSERT OR IGNORE INTO %s (%s) VALUES (?%s)", c.into, columns, strings.Repeat(", ?", len(c.columns)-1))
	values := make([]any, len(c.columns))
	pointers := make([]any, len(c.columns))
	for i := range values {
		pointers[i] = &values[i]
	}
	for rows.Next() && rows.Scan(pointers...) == nil {
		if id, ok := values[0].(int64); ok {
			c.lastID = max(c.lastID, id)
		}
		inserted, err := affected(c.to.ExecContext(ctx, insert, values...))
		if err != nil {
			return false, err
		}
		c.copied += int(inserted)
	}
	return rows.Err() == nil, nil
}
