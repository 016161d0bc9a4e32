package gitsync

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// Tables names the tables that say where a store syncs, as whom, and with whom.
func Tables() []string { return []string{"sync_key", "sync_remotes", "sync_members", "offered_pins"} }

type roster struct {
	Remotes []*Remote
	Members []*Member
}

func (t *team) load() error {
	db := t.w.Index.DB()
	if err := db.QueryRowContext(t.ctx, "SELECT seed FROM sync_key").Scan(&t.key.seed); err != nil {
		return err
	}
	if err := t.eachRow("SELECT * FROM sync_remotes WHERE project = ? ORDER BY rowid", t.loadRemote); err != nil {
		return err
	}
	if err := t.eachRow("SELECT * FROM sync_members WHERE project = ?", t.loadMember); err != nil {
		return err
	}
	saved, err := json.Marshal(t.roster)
	if err != nil {
		return err
	}
	t.saved = string(saved)
	return t.migrateFormat2()
}

func (t *team) eachRow(statement string, scan func(*sql.Rows) error) error {
	rows, err := t.w.Index.DB().QueryContext(t.ctx, statement, t.p.ID)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (t *team) loadRemote(rows *sql.Rows) error {
	var r Remote
	var project string
	var dirty, forgot []byte
	var synced int64
	err := rows.Scan(&project, &r.URL, &r.Name, &r.Folder, &r.ProofURL, &r.Level, &r.IsAuto, &synced,
		&r.Self, &r.Tip, &r.Sequence, &r.Proof, &dirty, &r.IsStale, &r.NeedsScrub, &forgot)
	if err != nil {
		return err
	}
	r.Synced = timeOf(synced)
	t.Remotes = append(t.Remotes, &r)
	return errors.Join(json.Unmarshal(dirty, &r.Dirty), json.Unmarshal(forgot, &r.Forgot))
}

func (t *team) loadMember(rows *sql.Rows) error {
	var m Member
	var project string
	var read int64
	err := rows.Scan(&project, &m.ID, &m.URL, &m.Key, &m.Sequence, &m.Name, &m.Author, &m.Level, &m.Tip, &read,
		&m.HasRows, &m.IsShadowed, &m.IsApart, &m.IsNewer)
	m.Read = timeOf(read)
	t.Members = append(t.Members, &m)
	return err
}

// save stores the state, together with any further steps.
func (t *team) save(steps ...func(*sql.Tx) error) error {
	value, err := json.Marshal(t.roster)
	if err != nil || string(value) == t.saved && len(steps) == 0 {
		return err
	}
	err = t.w.Index.Transact(t.ctx, func(tx *sql.Tx) error {
		for _, step := range append(steps, t.saveRemotes, t.saveMembers) {
			if err := step(tx); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		t.saved = string(value)
	}
	return err
}

func (t *team) saveRemotes(tx *sql.Tx) error {
	if _, err := tx.Exec("DELETE FROM sync_remotes WHERE project = ?", t.p.ID); err != nil {
		return err
	}
	for _, r := range t.Remotes {
		dirty, err := json.Marshal(r.Dirty)
		if err != nil {
			return err
		}
		forgot, err := json.Marshal(r.Forgot)
		if err != nil {
			return err
		}
		_, err = tx.Exec("INSERT INTO sync_remotes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
			t.p.ID, r.URL, r.Name, r.Folder, r.ProofURL, r.Level, r.IsAuto, millisOf(r.Synced),
			r.Self, r.Tip, r.Sequence, r.Proof, string(dirty), r.IsStale, r.NeedsScrub, string(forgot))
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *team) saveMembers(tx *sql.Tx) error {
	for _, m := range t.Members {
		_, err := tx.Exec("INSERT OR REPLACE INTO sync_members VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
			t.p.ID, m.ID, m.URL, m.Key, m.Sequence, m.Name, m.Author, m.Level, m.Tip, millisOf(m.Read),
			m.HasRows, m.IsShadowed, m.IsApart, m.IsNewer)
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *team) dropMembers(tx *sql.Tx, r *Remote) error {
	_, err := tx.Exec("DELETE FROM sync_members WHERE project = ? AND url = ?", t.p.ID, r.URL)
	return err
}

// In the tables, 0 means never.
func millisOf(at time.Time) int64 { return max(at.UnixMilli(), 0) }

func timeOf(millis int64) time.Time {
	if millis == 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis)
}

// SharingWithOrigin returns the stores whose conversations anyone can read who can read a project's origin.
func SharingWithOrigin(ctx context.Context, w *workspace.Workspace, project string) ([]string, error) {
	stores, err := w.Index.Column(ctx, `SELECT m.member FROM sync_members m JOIN sync_remotes r USING (project, url)
		WHERE project = ? AND r.proof_url = '' AND r.name = 'origin' AND m.level <> ?`, project, string(None))
	if err != nil {
		return nil, fmt.Errorf("read who shares with origin: %w", err)
	}
	return stores, nil
}
