package index

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"
)

// Add stores rows in one transaction and returns how many were new. It skips
// a row whose ID is already stored or was removed, and rows of a disabled project.
func (ix *Index) Add(ctx context.Context, rows ...Row) (int, error) {
	return ix.Write(ctx, NewBatch(rows...))
}

// A Batch is rows made ready for writing, and what must be committed with them.
// The costly work is done as rows join it, before the write lock is taken.
type Batch struct {
	// Revive lets in rows that were removed earlier, as when a user writes a note again.
	Revive bool
	// Before and After run in the batch's transaction, around the rows' insertion.
	Before, After func(*sql.Tx) error

	rows  []indexedRow
	bytes int
}

type indexedRow struct {
	Row
	parts string
}

// NewBatch returns a batch that holds rows.
func NewBatch(rows ...Row) *Batch {
	b := &Batch{}
	for _, row := range rows {
		b.Add(row)
	}
	return b
}

// Add cleans a row, fills in its defaults and queues it.
func (b *Batch) Add(row Row) {
	row = row.Clean()
	row.Kind = cmp.Or(row.Kind, Note)
	if row.Time.IsZero() {
		row.Time = time.Now()
	}
	if row.ID == "" {
		row.ID = Key(string(row.Kind), row.Text, row.Project, row.Session)
	}
	b.rows = append(b.rows, indexedRow{row, parts(row.Text)})
	b.bytes += len(row.Text)
}

// Full reports that the batch is as large as bulk work should write at once:
// tens of milliseconds of the write lock.
func (b *Batch) Full() bool { return len(b.rows) >= 800 || b.bytes >= 400<<10 }

// Write commits a batch and returns how many of its rows were new.
func (ix *Index) Write(ctx context.Context, b *Batch) (added int, err error) {
	err = ix.Transact(ctx, func(tx *sql.Tx) error {
		if b.Before != nil {
			if err := b.Before(tx); err != nil {
				return err
			}
		}
		added, err = b.insert(ctx, tx)
		if err != nil || b.After == nil {
			return err
		}
		return b.After(tx)
	})
	if err != nil {
		return 0, err
	}
	if b.Full() {
		ix.pause(ctx)
	}
	if b.Full() && ix.fullBatches.Add(1)%bulkMergeEvery == 0 {
		// The rows are safe; a merge that fails is made up for by the next one.
		_ = ix.merge(ctx, bulkMergePages)
	}
	return added, nil
}

// An idRange is the ids that one project's new rows took.
type idRange struct {
	first, next int64
	lookedUp    int64
	disabled    bool
}

const insertObservation = `INSERT INTO observations (id, key, project, session_id, kind, time, commit_sha, branch,
	worktree, agent_id, path, source, ref, status, digest, exit_code, duration_ms, pinned, command_len, text, parts,
	client, lines, rewound, origin)
	SELECT ?1, ?2, ?, ?, ?, ?, nullif(?, ''), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, x''), ?, ?
	WHERE NOT EXISTS (SELECT 1 FROM tombstones WHERE key = ?2) ON CONFLICT (key) DO NOTHING`

func (b *Batch) insert(ctx context.Context, tx *sql.Tx) (int, error) {
	insert, err := tx.PrepareContext(ctx, insertObservation)
	if err != nil {
		return 0, err
	}
	defer insert.Close()
	added, ranges, origins := 0, map[string]*idRange{}, map[[2]string]int64{}
	clients := map[string]string{}
	for _, r := range b.rows {
		ids := ranges[r.Project]
		if ids == nil {
			ids, err = nextIDs(ctx, tx, r.Project)
			if err != nil {
				return 0, err
			}
			ranges[r.Project] = ids
		}
		if ids.disabled {
			continue
		}
		if b.Revive {
			if _, err := tx.ExecContext(ctx, "DELETE FROM tombstones WHERE key = ?", r.ID); err != nil {
				return 0, err
			}
		}
		origin, err := originOf(tx, origins, r.Row)
		if err != nil {
			return 0, err
		}
		var n int64
		if r.Kind == Snapshot {
			n, err = insertSnapshot(ctx, tx, r, origin)
		} else {
			n, err = affected(insert.ExecContext(ctx, ids.next, r.ID, r.Project, r.Session, string(r.Kind),
				r.Time.UnixMilli(), r.Stamp, r.Branch, r.Worktree, r.Agent, r.Path, r.Source, r.Ref, r.Status,
				r.Digest, r.ExitCode, r.DurationMS, r.Pinned, len(r.Command), r.Text, r.parts, r.Client, []byte(r.Lines),
				r.Rewound, origin))
			ids.next += n
		}
		if err != nil {
			return 0, err
		}
		added += int(n)
		if n > 0 && r.Session != "" && r.Kind != Snapshot {
			clients[r.Session] = cmp.Or(clients[r.Session], r.Client)
		}
	}
	for session, client := range clients {
		if err := listSession(tx, session, client); err != nil {
			return 0, err
		}
	}
	for _, ids := range ranges {
		if err := indexRange(ctx, tx, ids, b.Full()); err != nil {
			return 0, err
		}
	}
	return added, nil
}

// originOf returns the number of the store and author that a row came from, which is 0 for this store.
func originOf(tx *sql.Tx, known map[[2]string]int64, r Row) (number int64, err error) {
	key := [2]string{r.Origin, r.Author}
	if number, ok := known[key]; ok || key == [2]string{} {
		return number, nil
	}
	err = tx.QueryRow("SELECT number FROM origins WHERE store = ? AND author = ?", r.Origin, r.Author).Scan(&number)
	if errors.Is(err, sql.ErrNoRows) {
		err = tx.QueryRow("INSERT INTO origins (store, author) VALUES (?, ?) RETURNING number", r.Origin, r.Author).Scan(&number)
	}
	known[key] = number
	return number, err
}

func nextIDs(ctx context.Context, tx *sql.Tx, project string) (*idRange, error) {
	if project == "" {
		return nil, errors.New("a row needs a project")
	}
	if _, err := tx.ExecContext(ctx, "INSERT OR IGNORE INTO projects (project) VALUES (?)", project); err != nil {
		return nil, err
	}
	var ids idRange
	err := tx.QueryRowContext(ctx, "SELECT disabled, 1 + "+lastID+", max(looked_up, number << 32) FROM projects WHERE project = ?",
		project).Scan(&ids.disabled, &ids.first, &ids.lookedUp)
	ids.next = ids.first
	return &ids, err
}

// indexRange feeds new rows to FTS5 in one statement, which makes one segment of them.
func indexRange(ctx context.Context, tx *sql.Tx, ids *idRange, isBulk bool) error {
	if ids.next == ids.first {
		return nil
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO observations_fts (rowid, text, parts)
		SELECT id, text, parts FROM observations WHERE id >= ? AND id < ?`, ids.first, ids.next)
	if err == nil && !isBulk && ids.first/mergeEvery != ids.next/mergeEvery {
		_, err = mergeStep(ctx, tx, hookMergePages)
	}
	if err == nil && ids.next-ids.lookedUp > lookupLag {
		err = enterLookups(ctx, tx, ids.lookedUp, ids.next-1)
	}
	return err
}

// snapshotTime has a fixed width, so that it sorts as text.
const snapshotTime = "2006-01-02T15:04:05.000Z"

func insertSnapshot(ctx context.Context, tx *sql.Tx, r indexedRow, origin int64) (int64, error) {
	n, err := affected(tx.ExecContext(ctx, `INSERT INTO session_snapshots
		(key, session_id, captured_at, snapshot_md, project, commit_sha, branch, worktree, parts, client, origin)
		SELECT ?1, ?, ?, ?, ?, nullif(?, ''), ?, ?, ?, ?, ?
		WHERE NOT EXISTS (SELECT 1 FROM tombstones WHERE key = ?1) ON CONFLICT (key) DO NOTHING`,
		r.ID, r.Session, r.Time.UTC().Format(snapshotTime), r.Text, r.Project, r.Stamp, r.Branch, r.Worktree, r.parts, r.Client, origin))
	if n == 1 {
		_, err = tx.ExecContext(ctx, `INSERT INTO snapshots_fts (rowid, snapshot_md, parts)
			SELECT id, snapshot_md, parts FROM session_snapshots WHERE key = ?`, r.ID)
	}
	return n, err
}

func affected(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}
