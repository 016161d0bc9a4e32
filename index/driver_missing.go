//go:build !cgo || !(fts5 || sqlite_fts5)

package index

import (
	"database/sql"
	"fmt"
	"time"
)

// Without cgo or the tag the package still compiles, so that Open can name the fix.
var errUnsupported = fmt.Errorf("%w; install a C compiler and run `make build`, "+
	"or `CGO_ENABLED=1 go build -tags fts5 ./cmd/backtrail`", ErrNoFTS5)

func openDB(string, time.Duration) *sql.DB { return nil }

// Classify returns err as it is, since this build has no SQLite.
func Classify(err error) error { return err }

func isUnwritable(error) bool { return false }

// IsUnavailable is always true, since this build has no SQLite.
func IsUnavailable(error) bool { return true }
