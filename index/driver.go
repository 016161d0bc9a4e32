//go:build cgo && (fts5 || sqlite_fts5)

package index

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/mattn/go-sqlite3"

	"github.com/backtrail-dev/backtrail/internal/patience"
)

var errUnsupported error

func openDB(dsn string, usualWait func() time.Duration) *sql.DB {
	return sql.OpenDB(connector{dsn, usualWait})
}

type connector struct {
	dsn       string
	usualWait func() time.Duration
}

func (connector) Driver() driver.Driver { return &sqlite3.SQLiteDriver{} }

func (c connector) Connect(context.Context) (driver.Conn, error) {
	conn, err := c.Driver().Open(c.dsn)
	if err != nil {
		return nil, err
	}
	return pollingConn{conn.(*sqlite3.SQLiteConn), c.usualWait}, nil
}

// A pollingConn asks for the write lock at a steady pace. SQLite's own handler
// backs off to 100 ms, and would keep missing the gaps that bulk work leaves.
type pollingConn struct {
	*sqlite3.SQLiteConn
	usualWait func() time.Duration
}

func (c pollingConn) BeginTx(ctx context.Context, opts driver.TxOptions) (tx driver.Tx, err error) {
	c.setBusyTimeout(0)
	defer c.setBusyTimeout(c.usualWait())
	err = retryWhileBusy(patience.ForLock(ctx, c.usualWait()), func() (err error) {
		tx, err = c.SQLiteConn.BeginTx(ctx, opts)
		return err
	})
	return tx, err
}

func (c pollingConn) setBusyTimeout(wait time.Duration) {
	// This pragma touches no file and cannot fail.
	_, _ = c.Exec(fmt.Sprintf("PRAGMA busy_timeout = %d", wait.Milliseconds()), nil)
}

// Classify wraps an error from [Index.DB] in [ErrBusy] or [ErrCorrupt] where one applies.
func Classify(err error) error {
	var cause sqlite3.Error
	if !errors.As(err, &cause) || errors.Is(err, ErrBusy) || errors.Is(err, ErrCorrupt) {
		return err
	}
	switch cause.Code {
	case sqlite3.ErrBusy, sqlite3.ErrLocked:
		return fmt.Errorf("%w: %w", ErrBusy, err)
	case sqlite3.ErrCorrupt, sqlite3.ErrNotADB:
		return fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	return err
}

func isUnwritable(err error) bool {
	var cause sqlite3.Error
	return errors.As(err, &cause) && (cause.Code == sqlite3.ErrReadonly || cause.Code == sqlite3.ErrCantOpen)
}
