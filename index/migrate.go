package index

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"

	"github.com/backtrail-dev/backtrail"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
)

// migrations[n] turns format n+1 into format n+2. A new store is made from
// schema.sql, which always holds the latest format.
var migrations = []string{format2, format3}

//go:embed format2.sql
var format2 string

//go:embed format3.sql
var format3Tables string

//go:embed format3_state.sql
var format3State string

var format3 = format3Tables + format3State

// migrate brings the store to the last format in one transaction, so an
// interrupted run leaves the old store whole.
func (ix *Index) migrate(ctx context.Context, steps []string) error {
	latest := len(steps) + 1
	format, err := readFormat(ctx, ix.db, latest)
	if err != nil || format == latest {
		return err
	}
	if err := ix.prepareFile(ctx); err != nil {
		return err
	}
	return ix.Transact(ctx, func(tx *sql.Tx) error {
		// Another process may have got here first.
		format, err := readFormat(ctx, tx, latest)
		if err != nil || format == latest {
			return err
		}
		pending := []string{backtrail.Schema}
		if format > 0 {
			pending = steps[format-1:]
		}
		for _, step := range pending {
			if _, err := tx.ExecContext(ctx, step); err != nil {
				return fmt.Errorf("migrate from format %d: %w", format, err)
			}
		}
		_, err = tx.ExecContext(ctx, fmt.Sprintf("PRAGMA user_version = %d", latest))
		return err
	})
}

func (ix *Index) prepareFile(ctx context.Context) error {
	err := retryWhileBusy(timeouts.ForLock(ctx, ix.wait), func() error {
		// Rows of a few hundred bytes waste less of a larger page. That, and giving back free pages, only take hold in a new file.
		_, err := ix.db.ExecContext(ctx, fmt.Sprintf("PRAGMA page_size = %d; PRAGMA auto_vacuum = INCREMENTAL", pageSize))
		return err
	})
	if err != nil {
		return err
	}
	return ix.setJournalMode(ctx)
}

type rowQuerier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func readFormat(ctx context.Context, db rowQuerier, latest int) (int, error) {
	var format, tables int
	var ours bool
	err := db.QueryRowContext(ctx, `SELECT user_version, count(name), coalesce(max(name = 'session_snapshots'), 0)
		FROM pragma_user_version LEFT JOIN sqlite_schema`).Scan(&format, &tables, &ours)
	switch {
	case err != nil:
		return 0, err
	case format > latest:
		return 0, fmt.Errorf("%w: it has format %d, and this one reads up to %d", ErrNewer, format, latest)
	case format < 0 || (tables > 0 || format > 0) && (!ours || format == 0):
		return 0, errors.New("it is another program's database, not a backtrail store")
	}
	return format, nil
}
