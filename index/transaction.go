package index

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

const (
	pollInterval = 2 * time.Millisecond
	// bulkPause follows each step of bulk work, so that a polling hook gets the lock.
	bulkPause = 2 * pollInterval
)

func (ix *Index) transact(ctx context.Context, work func(*sql.Tx) error) error {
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
	for more := true; more; time.Sleep(bulkPause) {
		err := ix.transact(ctx, func(tx *sql.Tx) (err error) {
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
