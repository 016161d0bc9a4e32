package index

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"
)

const (
	pollInterval = 2 * time.Millisecond
	// bulkPause follows each step of bulk work, so that a polling hook gets the lock.
	bulkPause = 2 * pollInterval
)

// Transact runs work in a write transaction, which it commits unless work fails.
func (ix *Index) Transact(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := ix.db.BeginTx(ctx, nil)
	if err != nil {
		return Classify(err)
	}
	defer tx.Rollback() //nolint:errcheck // after a commit there is nothing to undo
	if err := work(tx); err != nil {
		return Classify(err)
	}
	return Classify(tx.Commit())
}

// inSteps repeats step, each time in a short transaction of its own, until it reports no more work.
func (ix *Index) inSteps(ctx context.Context, step func(*sql.Tx) (more bool, err error)) error {
	for more := true; more; ix.pause(ctx) {
		err := ix.Transact(ctx, func(tx *sql.Tx) (err error) {
			more, err = step(tx)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func retryWhileBusy(wait time.Duration, try func() error) error {
	for deadline := time.Now().Add(wait); ; time.Sleep(pollInterval) {
		err := Classify(try())
		if !errors.Is(err, ErrBusy) || time.Now().After(deadline) {
			return err
		}
	}
}

// Column returns the values of a query with one column.
func (ix *Index) Column(ctx context.Context, query string, args ...any) ([]string, error) {
	return column(ctx, ix.db, query, args...)
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func column(ctx context.Context, db querier, query string, args ...any) (values []string, err error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, Classify(err)
	}
	defer rows.Close()
	for rows.Next() {
		var value string
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, Classify(rows.Err())
}

// jsonList makes one parameter of a list, since SQLite limits the number of placeholders.
func jsonList(values []string) string {
	// Strings always encode.
	data, _ := json.Marshal(values)
	return string(data)
}
