// Package index is backtrail's store: one SQLite file with FTS5 tables.
//
// Start with [Open], write with [Index.Add], and read with the query package.
// Every write is redacted, bounded in size and safe to repeat. A store written
// by one release opens in every later one.
//
// Build with cgo and the tag fts5.
package index

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/backtrail-dev/backtrail/internal/disk"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/system"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
)

// Errors that callers distinguish with [errors.Is].
var (
	ErrBusy    = errors.New("the store is locked by another process")
	ErrCorrupt = errors.New("the store is damaged")
	ErrFull    = errors.New("the disk is full")
	ErrNewer   = errors.New("the store was written by a newer backtrail")
	ErrNoFTS5  = errors.New("this binary was built without SQLite's FTS5")
)

// Supported returns [ErrNoFTS5], with the fix, if this build cannot open a store.
func Supported() error { return errUnsupported }

// Options adjust [Open]. The zero value suits most programs.
type Options struct {
	// Wait is how long one write waits for another process's lock. The default is 10 seconds.
	Wait time.Duration
}

// An Index is an open store. It is safe for concurrent use.
type Index struct {
	db   *sql.DB
	path string
	wait time.Duration
	// isOnNetwork is set for a disk that other machines may share. A WAL needs shared memory, so SQLite does not support one there.
	isOnNetwork bool
	// fullBatches counts those that this process has written.
	fullBatches atomic.Int64
}

// Open opens the store at path, creating or migrating it as needed.
// A store that cannot be written is opened for reading.
func Open(ctx context.Context, path string, opts Options) (*Index, error) {
	path, err := paths.Abs(path)
	if err != nil {
		return nil, err
	}
	// SQLite keeps the WAL beside the file that a link leads to.
	if _, err := os.Readlink(path); err == nil {
		if target, err := paths.EvalSymlinks(path); err == nil {
			path = target
		}
	}
	if opts.Wait == 0 {
		opts.Wait = 10 * time.Second
	}
	ix := &Index{path: path, wait: opts.Wait}
	if err := ix.open(ctx); err != nil {
		return nil, fmt.Errorf("open %s: %w", path, Classify(err))
	}
	return ix, nil
}

func (ix *Index) open(ctx context.Context) error {
	if errUnsupported != nil {
		return errUnsupported
	}
	info, err := os.Stat(ix.path)
	if errors.Is(err, os.ErrNotExist) {
		err = ix.create()
	}
	if err != nil {
		return err
	}
	if info != nil && info.IsDir() {
		return errors.New("it is a folder, and the store is a file")
	}
	ix.isOnNetwork = diskOf(paths.Dir(ix.path)).Network != ""
	err = ix.connect(ctx, "mode=rw")
	if !isUnwritable(err) {
		return err
	}
	// In a read-only folder SQLite cannot make the WAL's side files.
	if wal, _ := os.Stat(ix.path + "-wal"); wal == nil || wal.Size() == 0 {
		return ix.connect(ctx, "mode=ro&immutable=1")
	}
	return ix.connect(ctx, "mode=ro&vfs="+system.LocklessVFS+"&_locking_mode=EXCLUSIVE")
}

// diskOf is replaced by tests.
var diskOf = disk.Of

// create makes the file before SQLite does, since SQLite gives the WAL the same mode.
func (ix *Index) create() error {
	if err := system.MakePrivateFolder(paths.Dir(ix.path)); err != nil {
		return err
	}
	// Closing any descriptor of a file drops this process's SQLite locks on it, hence O_EXCL.
	file, err := system.OpenPrivate(ix.path, os.O_CREATE|os.O_EXCL|os.O_WRONLY)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func (ix *Index) connect(ctx context.Context, mode string) error {
	synchronous := "NORMAL"
	if ix.isOnNetwork {
		// Without a WAL, anything less can damage the file in a power cut.
		synchronous = "FULL"
	}
	query := fmt.Sprintf("%s&_txlock=immediate&_synchronous=%s&_busy_timeout=%d", mode, synchronous, ix.wait.Milliseconds())
	// A list runs the same few statements for each session or file.
	query += "&_stmt_cache_size=64"
	ix.db = openDB(paths.URL(ix.path, query), ix.wait)
	ix.db.SetMaxOpenConns(1)
	err := ix.migrate(ctx, migrations)
	if err == nil && ix.isOnNetwork && mode == "mode=rw" {
		err = ix.setJournalMode(ctx)
	}
	if err != nil {
		return errors.Join(err, ix.db.Close())
	}
	// On Windows SQLite gives the WAL its folder's access list, and not the store's.
	system.KeepPrivate(ix.path + "-wal")
	return nil
}

// setJournalMode chooses the one that suits the disk. The choice is kept in the file.
func (ix *Index) setJournalMode(ctx context.Context) error {
	pragma := "PRAGMA journal_mode = WAL"
	if ix.isOnNetwork {
		pragma = "PRAGMA journal_mode = DELETE"
	}
	// SQLite does not wait for the lock that a change of journal mode needs.
	return retryWhileBusy(timeouts.ForLock(ctx, ix.wait), func() error {
		_, err := ix.db.ExecContext(ctx, pragma)
		return err
	})
}

// DB returns the database, for the query and ancestry packages. It has one
// connection, so finish with one result before asking for the next.
func (ix *Index) DB() *sql.DB { return ix.db }

// ReadersBlockWriters reports whether the store is on a disk where it has no WAL, so that no read should be left open for long.
func (ix *Index) ReadersBlockWriters() bool { return ix.isOnNetwork }

// Close folds the WAL into the store and releases it.
func (ix *Index) Close() error { return ix.db.Close() }

// Size returns the bytes that the store and its WAL take.
func (ix *Index) Size() (size int64) {
	for _, path := range []string{ix.path, ix.path + "-wal"} {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	return size
}
