package importer

import (
	"cmp"
	"database/sql"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// A load is rows on their way to the writer.
type load struct {
	rows  []index.Row
	bytes int
	// replaced are the IDs of stored rows that some of these take the place of.
	replaced []string
	// after must be committed with the rows, or later.
	after []func(*sql.Tx) error
	// bookmarks are among what after stores.
	bookmarks map[string]string
}

// A load is one transaction, and about as much as makes a batch full.
const (
	loadRows  = 800
	loadBytes = 420 << 10
)

// startWriting runs the two stages that follow the reading: one cleans rows, and one stores them.
func (l *loader) startWriting() {
	type cleaned struct {
		*index.Batch
		replaced int
	}
	batches := make(chan cleaned)
	go func() {
		defer close(batches)
		for next := range l.loads {
			batches <- cleaned{next.batch(), len(next.replaced)}
		}
	}()
	go func() {
		total, store := 0, l.Index
		for batch := range batches {
			if batch.Full() && store == l.Index {
				store = l.secondConnection()
			}
			if l.failure() == nil {
				added, err := store.Write(l.ctx, batch.Batch)
				total += added - batch.replaced
				l.fail(err)
			}
		}
		if store != l.Index {
			l.fail(store.Close())
		}
		l.written <- total
	}()
}

// secondConnection lets the reader ask the store while a large load is written. The first will do if there can be no other.
func (l *loader) secondConnection() *index.Index {
	if other := workspace.OpenStore(l.ctx, l.Config); other.Broken == nil {
		return other.Index
	}
	return l.Index
}

func (next load) batch() *index.Batch {
	batch := index.NewBatch(next.rows...)
	batch.Before = func(tx *sql.Tx) error { return index.Unlink(tx, next.replaced) }
	batch.After = func(tx *sql.Tx) (err error) {
		for _, step := range next.after {
			err = cmp.Or(err, step(tx))
		}
		return err
	}
	return batch
}
