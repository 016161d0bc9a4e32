package remote

import (
	"database/sql"
	"math"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/app/trace"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// maxSearched bounds the pushed commits that one sync reads.
const maxSearched = 20_000

// pushedName names the bookmark with the IDs of a session's pushed edits. They stay pushed when their branch is deleted.
func pushedName(session string) string { return "pushed " + session }

// findPushed looks for this store's edits in the commits that have been pushed since the last look,
// and in all pushed commits for the edits that have been stored since.
func (t *team) findPushed() error {
	if t.p.Checkout.GitDir == "" {
		return nil
	}
	tips, err := t.repo().PushedTips(t.ctx)
	if err != nil {
		return err
	}
	var newestRow, earliest int64
	err = t.w.Index.DB().QueryRowContext(t.ctx, `SELECT coalesce(max(id), ?2), coalesce(min(time) FILTER (WHERE kind = 'edit' AND origin = 0), 0) / 1000
		FROM observations, projects p WHERE p.project = ?1 AND id > max(?2, number << 32) AND id < (number + 1) << 32`, t.p.ID, t.Searched.Row).Scan(&newestRow, &earliest)
	if err != nil {
		return index.Classify(err)
	}
	var commits []string
	if earliest > 0 {
		const slack = 3600
		commits, err = t.repo().Changes(t.ctx, tips, nil, earliest-slack, maxSearched)
	}
	if err == nil && t.Searched.Row > 0 && !slices.Equal(tips, t.Searched.Tips) {
		var fresh []string
		fresh, err = t.repo().Changes(t.ctx, tips, t.Searched.Tips, 0, maxSearched)
		commits = append(commits, fresh...)
	}
	if err != nil {
		return err
	}
	carried, err := trace.Carried(t.ctx, t.w, t.p, commits)
	if err != nil {
		return err
	}
	var steps []func(*sql.Tx) error
	for session, edits := range carried {
		known, err := t.pushedEdits(session)
		all := slices.Compact(slices.Sorted(slices.Values(append(edits, known...))))
		if err == nil && len(all) > len(known) {
			steps = append(steps, func(tx *sql.Tx) error { return index.SetBookmark(tx, pushedName(session), strings.Join(all, " ")) })
			err = t.markChanged(sessionSort, session)
		}
		if err != nil {
			return err
		}
	}
	t.Searched.Tips, t.Searched.Row = tips, newestRow
	return t.save(steps...)
}

func (t *team) pushedEdits(session string) ([]string, error) {
	ids, err := t.w.Index.Bookmark(t.ctx, pushedName(session))
	return strings.Fields(ids), err
}

// behindPushed returns the IDs of a session's rows that tell why its pushed edits were made.
func (t *team) behindPushed(session string) (map[string]bool, error) {
	pushed, err := t.pushedEdits(session)
	if len(pushed) == 0 || err != nil {
		return nil, err
	}
	kinds := []index.Kind{index.Prompt, index.Answer, index.Reply, index.Plan, index.Edit}
	rows, err := query.Oldest(t.ctx, t.w.Index, query.Filter{Session: session, Kinds: kinds}, math.MaxInt32)
	chosen, pushedFiles := map[string]bool{}, map[string]bool{}
	// From the last turn back: one counts if it has a pushed edit, or leads up to one and has no other work in it.
	for end := len(rows); end > 0; {
		start := end - 1
		for start > 0 && rows[start].Kind != index.Prompt {
			start--
		}
		turn := rows[start:end]
		end = start
		hasEdits, bearsOnPushed := false, false
		for _, row := range turn {
			if slices.Contains(pushed, row.ID) {
				chosen[row.ID], pushedFiles[row.Path] = true, true
			}
			isEdit := workspace.IsProjectEdit(row)
			hasEdits, bearsOnPushed = hasEdits || isEdit, bearsOnPushed || isEdit && pushedFiles[row.Path]
		}
		for _, row := range turn {
			// A subagent's reply reports what it read and ran.
			if row.Kind != index.Edit && row.Agent == "" && (bearsOnPushed || !hasEdits && len(pushedFiles) > 0) {
				chosen[row.ID] = true
			}
		}
	}
	return chosen, err
}
