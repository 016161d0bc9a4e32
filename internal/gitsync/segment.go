package gitsync

import (
	"bytes"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/export"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
)

// composeRows returns the content of a segment of rows, given what it held before.
func (d *draft) composeRows(path string, before segment) ([]byte, error) {
	rows, err := d.candidates(path, before)
	if err != nil {
		return nil, err
	}
	rows, err = d.withoutUnsettled(d.release(rows))
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	records, err := d.recordsOf(rows, before.records)
	if err != nil {
		return nil, err
	}
	var usage map[string][]index.Usage
	if d.level == All {
		if usage, err = d.w.Index.UsageByRow(d.ctx, index.UsageFilter{Rows: index.IDs(rows)}); err != nil {
			return nil, err
		}
	}
	var content bytes.Buffer
	isDescribed := map[string]bool{"": true}
	for _, row := range rows {
		line := export.Line{Row: rowjson.Of(row), Work: &ancestry.Work{Stamp: row.Stamp, Records: records}}
		line.Lines, line.Usage = row.Lines, usage[row.ID]
		// The first line has the git work of all.
		records = nil
		if !isDescribed[row.Session] && row.Kind != index.Note {
			isDescribed[row.Session] = true
			about, err := d.describe(row.Session, before.sessions[row.Session])
			if err != nil {
				return nil, err
			}
			line.About = &about
		}
		if err := encode(&content, line); err != nil {
			return nil, err
		}
	}
	return content.Bytes(), nil
}

// candidates returns the store's rows of a segment, and those that only the remote has. It notes which were forgotten.
func (d *draft) candidates(path string, before segment) ([]index.Row, error) {
	sort, name := parseSegment(path)
	rows, err := d.rowsIn(sort, name, d.remote.Level)
	if err != nil {
		return nil, err
	}
	absent, err := d.findAbsent(d.remote, d.base, before.rows)
	if err != nil {
		return nil, err
	}
	for _, row := range absent.forgotten {
		d.base.withdrawn[d.tagOf(row)] = true
	}
	sent := map[string]index.Row{}
	for _, row := range before.rows {
		sent[row.ID] = row
	}
	rows = slices.DeleteFunc(append(rows, absent.carried...), func(row index.Row) bool {
		old, wasSent := sent[row.ID]
		if row.Text == "" && old.Text != "" {
			d.base.withdrawn[d.tagOf(row)] = true
		}
		// A turn with proof is this repository's, wherever it was recorded.
		_, hasProof := d.chosen[row.ID]
		return d.isWithdrawn(d.base, row) || !wasSent && (d.onlyTakesBack || !hasProof && d.isForeign(row.Worktree))
	})
	// With one order, pruning a row changes no segment.
	slices.SortStableFunc(rows, func(a, b index.Row) int { return a.Time.Compare(b.Time) })
	return rows, nil
}

func (d *draft) withoutUnsettled(rows []index.Row) ([]index.Row, error) {
	var stamps []string
	for _, row := range rows {
		if ancestry.IsProvisional(row.Stamp) {
			stamps = append(stamps, row.Stamp)
		}
	}
	shared, err := d.p.Share(stamps, "")
	final := slices.DeleteFunc(rows, func(row index.Row) bool { return slices.Contains(shared.Provisional, row.Stamp) })
	d.provisional += len(rows) - len(final)
	return final, err
}

// recordsOf returns the git work of rows. For a row that only the remote has, the ledger may know none.
func (d *draft) recordsOf(rows []index.Row, before []ancestry.Record) ([]ancestry.Record, error) {
	var stamps []string
	for _, row := range rows {
		stamps = append(stamps, row.Stamp)
	}
	shared, err := d.p.Share(stamps, "")
	records := shared.Records
	for _, old := range before {
		isKnown := slices.ContainsFunc(records, func(r ancestry.Record) bool { return r.Stamp == old.Stamp })
		if !isKnown && slices.Contains(stamps, old.Stamp) {
			records = append(records, old)
		}
	}
	for _, record := range records {
		if record.Topic != "" && strings.Trim(record.Topic, "0123456789abcdef") == "" {
			d.topics[record.Topic] = true
		}
	}
	return d.releaseRecords(records), err
}

// describe returns what goes out about a session besides its rows.
func (d *draft) describe(session string, before index.Session) (index.Session, error) {
	about, err := d.w.Index.Session(d.ctx, session)
	if err != nil {
		return about, err
	}
	if about.MissingPrompts, err = d.w.Index.ForgottenAt(d.ctx, session, index.Prompt); err != nil {
		return about, err
	}
	if !d.w.Index.HasSession(d.ctx, session) {
		about = before
		if d.remote.Forgot.mayMean(d.base, index.Row{Text: about.Title}) {
			about.Title = ""
		}
	}
	title := index.TitleKey(session)
	removed, err := d.w.Index.Removed(d.ctx, []string{title})
	if len(removed) > 0 && before.Title != "" {
		d.base.withdrawn[d.key.tag(title)] = true
	}
	about = d.releaseSession(session, about)
	if len(removed) > 0 || d.base.withdrawn[d.key.tag(title)] || d.onlyTakesBack && about.Title != before.Title {
		about.Title, about.TitledByUser = "", false
	}
	return about, err
}

// composeTopic returns the git work of a topic branch, if a shared row is on it.
func (d *draft) composeTopic(path string, _ segment) ([]byte, error) {
	sort, topic := parseSegment(path)
	if sort != topicSort || !d.topics[topic] {
		return nil, nil
	}
	shared, err := d.p.Share(nil, topic)
	if err != nil {
		return nil, err
	}
	type workLine struct {
		Work ancestry.Work `json:"work"`
	}
	var content bytes.Buffer
	for records := range slices.Chunk(d.releaseRecords(shared.Records), 100) {
		if err := encode(&content, workLine{ancestry.Work{Records: records}}); err != nil {
			return nil, err
		}
	}
	return content.Bytes(), nil
}
