//go:build cgo && (fts5 || sqlite_fts5)

package index

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mattn/go-sqlite3"

	"github.com/backtrail-dev/backtrail/internal/system"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
)

var errUnsupported error

func openDB(dsn string, wait time.Duration) *sql.DB {
	return sql.OpenDB(connector{dsn, wait})
}

type connector struct {
	dsn  string
	wait time.Duration
}

func (connector) Driver() driver.Driver { return &sqlite3.SQLiteDriver{} }

func (c connector) Connect(context.Context) (driver.Conn, error) {
	conn, err := c.Driver().Open(c.dsn)
	if err != nil {
		return nil, err
	}
	return pollingConn{conn.(*sqlite3.SQLiteConn), c.wait}, nil
}

// A pollingConn asks for the write lock at a steady pace. SQLite's own handler
// backs off to 100 ms, and would keep missing the gaps that bulk work leaves.
type pollingConn struct {
	*sqlite3.SQLiteConn
	wait time.Duration
}

func (c pollingConn) BeginTx(ctx context.Context, opts driver.TxOptions) (tx driver.Tx, err error) {
	c.setBusyTimeout(0)
	defer c.setBusyTimeout(c.wait)
	err = retryWhileBusy(timeouts.ForLock(ctx, c.wait), func() (err error) {
		tx, err = c.SQLiteConn.BeginTx(ctx, opts)
		return err
	})
	return tx, err
}

func (c pollingConn) setBusyTimeout(wait time.Duration) {
	// This pragma touches no file and cannot fail.
	_, _ = c.Exec(fmt.Sprintf("PRAGMA busy_timeout = %d", wait.Milliseconds()), nil)
}

// Classify wraps an error from [Index.DB] in [ErrBusy], [ErrCorrupt] or [ErrFull] where one applies.
func Classify(err error) error {
	var cause sqlite3.Error
	isSQLite := errors.As(err, &cause)
	switch {
	case errors.Is(err, ErrBusy), errors.Is(err, ErrCorrupt), errors.Is(err, ErrFull):
	case system.IsDiskFull(err), isSQLite && (cause.Code == sqlite3.ErrFull || system.IsDiskFull(cause.SystemErrno) ||
		cause.ExtendedCode == noRoomForSharedMemory):
		return fmt.Errorf("%w: %w", ErrFull, err)
	case cause.Code == sqlite3.ErrBusy, cause.Code == sqlite3.ErrLocked:
		return fmt.Errorf("%w: %w", ErrBusy, err)
	case cause.Code == sqlite3.ErrCorrupt, cause.Code == sqlite3.ErrNotADB:
		return fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	return err
}

// noRoomForSharedMemory is SQLITE_IOERR_SHMSIZE, which the driver has no name for.
const noRoomForSharedMemory = sqlite3.ErrNoExtended(10 | 19<<8)

// IsUnavailable reports whether an error is the store's own, so that any other write would meet it too.
func IsUnavailable(err error) bool {
	var cause sqlite3.Error
	return errors.As(err, &cause) && !slices.Contains([]sqlite3.ErrNo{sqlite3.ErrConstraint, sqlite3.ErrTooBig,
		sqlite3.ErrMismatch}, cause.Code)
}

func isUnwritable(err error) bool {
	var cause sqlite3.Error
	return errors.As(err, &cause) && (cause.Code == sqlite3.ErrReadonly || cause.Code == sqlite3.ErrCantOpen)
}
