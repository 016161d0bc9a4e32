package index

import (
	"database/sql"
	"os"
	"testing"
)

func TestBulkWorkEmptiesALargeWAL(t *testing.T) {
	for size, staysLarge := range map[int]bool{maxBulkWAL / 2: true, maxBulkWAL: false} {
		ix := openTemp(t)
		check(t, ix.inSteps(t.Context(), func(tx *sql.Tx) (bool, error) {
			_, err := tx.Exec("INSERT INTO counters VALUES ('large', zeroblob(?))", size)
			return false, err
		}))
		wal, err := os.Stat(ix.path + "-wal")
		check(t, err)
		if wal.Size() >= int64(size) != staysLarge {
			t.Errorf("after a step of %d bytes, the WAL has %d", size, wal.Size())
		}
	}
}
