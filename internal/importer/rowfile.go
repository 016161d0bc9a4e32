package importer

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/jsonl"
	"github.com/backtrail-dev/backtrail/internal/state"
)

// A rowFile is a file with a row on each line: an export, or one that a person or a script wrote.
type rowFile struct {
	run   *run
	count int
	// waiting are the rows from the first one with an abbreviated commit id on. One git process expands them all.
	waiting []waitingRow
}

type waitingRow struct {
	rowLine
	target *target
}

func (r waitingRow) isAbbreviated() bool {
	return r.Stamp != "" && r.Stamp == r.CommitSHA && !git.IsCommitID(r.Stamp)
}

// addLine adds a line's row, or its several.
func (f *rowFile) addLine(ctx context.Context, line []byte, at *jsonl.Reader, problems *lineProblems) error {
	row, lineErr := parseRow(line)
	if lineErr == nil {
		return f.add(ctx, row)
	}
	// A row with a mistake in it must not give up one of its objects as a row, so the line is split as if it could still grow.
	records, isTorn := jsonl.Split(line, true)
	if len(records) == 0 || json.Valid(line) {
		problems.addRow(at.Line, line, lineErr)
		return nil
	}
	if isTorn {
		problems.add(at.Line, jsonl.ErrTorn)
	}
	for _, record := range records {
		if err := f.addLine(ctx, record, at, problems); err != nil {
			return err
		}
	}
	return nil
}

func (f *rowFile) add(ctx context.Context, line rowLine) error {
	f.count++
	t, err := f.run.targets.named(ctx, strings.TrimSpace(line.Project), line.Work.Fingerprints)
	if err != nil {
		return err
	}
	// If someone has changed commit_sha in an export, that counts.
	line.Stamp = line.Work.Stamp
	if ancestry.Commit(line.Stamp) != line.CommitSHA {
		line.Stamp = line.CommitSHA
	}
	row := waitingRow{line, t}
	if len(f.waiting) == 0 && !row.isAbbreviated() {
		return f.store(ctx, row)
	}
	f.waiting = append(f.waiting, row)
	if len(f.waiting) < maxBatchRows {
		return nil
	}
	return f.storeWaiting(ctx)
}

// end finishes the file after the error that ended its lines, which is io.EOF if all went well.
func (f *rowFile) end(ctx context.Context, readErr error, problems *lineProblems) error {
	if err := f.storeWaiting(ctx); err != nil {
		return fromStore(err)
	}
	if !errors.Is(readErr, io.EOF) {
		return readErr
	}
	return problems.reportRows(&f.run.summary, f.count)
}

func (f *rowFile) storeWaiting(ctx context.Context) error {
	abbreviated := map[*target][]string{}
	for _, row := range f.waiting {
		if row.isAbbreviated() {
			abbreviated[row.target] = append(abbreviated[row.target], row.Stamp)
		}
	}
	expanded := map[*target]map[string]string{}
	for t, ids := range abbreviated {
		expanded[t] = t.project.Checkout.Expand(ctx, ids)
	}
	for _, row := range f.waiting {
		if full := expanded[row.target][row.Stamp]; full != "" {
			row.Stamp = full
		}
		if err := f.store(ctx, row); err != nil {
			return err
		}
	}
	f.waiting = nil
	return nil
}

func (f *rowFile) store(ctx context.Context, line waitingRow) error {
	row, project := line.Row, line.target.project.ID
	row.ID = string(line.ID)
	if !index.IsKey(row.ID) {
		// Lines with the same text are still two rows if they differ in anything else that was given.
		given := ""
		if line.Time != "" {
			given = row.Time.UTC().Format(time.RFC3339Nano)
		}
		row = row.Clean()
		row.ID = index.Key(string(row.Kind), row.Text, project, row.Session, row.ID, given, row.Stamp, row.Branch, row.Source)
	}
	if err := blankIfForgotten(ctx, f.run.w.Index, project, &row); err != nil {
		return err
	}
	if err := f.run.writer.add(ctx, line.target, row, line.Work.Records...); err != nil {
		return err
	}
	if len(line.Usage) > 0 {
		f.run.writer.then(func(tx *sql.Tx) error { return index.AddUsage(tx, line.usageOf(row)) })
	}
	if line.About != nil {
		line.About.ID = row.Session
		f.run.writer.then(func(tx *sql.Tx) error { return index.NoteSession(tx, *line.About) })
	}
	return nil
}

// blankIfForgotten empties a snapshot that may quote a row that has been forgotten here.
func blankIfForgotten(ctx context.Context, ix *index.Index, project string, row *index.Row) error {
	if row.Kind != index.Snapshot {
		return nil
	}
	mayQuote, err := state.MayQuoteForgotten(ctx, ix, project, row.Time)
	if mayQuote {
		row.Text = ""
	}
	return err
}
