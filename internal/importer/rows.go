package importer

import (
	"bytes"
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/when"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// An importedRow is a line of an export, or one that a person wrote. Only text is required.
type importedRow struct {
	index.Row
	ID        scalar         `json:"id"`
	Session   scalar         `json:"session_id"`
	Time      scalar         `json:"time"`
	Timestamp scalar         `json:"timestamp"`
	ExitCode  scalar         `json:"exit_code"`
	Duration  scalar         `json:"duration_ms"`
	CommitSHA string         `json:"commit_sha"`
	Work      ancestry.Work  `json:"work"`
	About     *index.Session `json:"session_info"`
	target    *target
}

// A scalar is a string, or a number read as one.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '-' || '0' <= data[0] && data[0] <= '9' {
		*s = scalar(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}

// whole reads 1200, 1200.0 and "1200" alike.
func (s scalar) whole(field string) (int64, error) {
	number, err := strconv.ParseFloat(cmp.Or(strings.TrimSpace(string(s)), "0"), 64)
	if err != nil || !(math.Abs(number) < 1e15) {
		return 0, fmt.Errorf("%s %q is not a number", field, s)
	}
	return int64(number), nil
}

func (l *loader) row(line []byte) error {
	in, err := parseRow(line)
	if err != nil {
		return err
	}
	in.target, err = l.named(strings.TrimSpace(in.Project), in.Work.Marks)
	if err != nil {
		return err
	}
	in.Stamp = in.Work.Stamp
	if ancestry.Commit(in.Stamp) != in.CommitSHA {
		in.Stamp = in.CommitSHA
	}
	if len(l.waiting) == 0 && !in.isAbbreviated() {
		l.addRow(in)
		return nil
	}
	l.waiting = append(l.waiting, in)
	if len(l.waiting) == loadRows {
		l.addWaiting()
	}
	return nil
}

func (in importedRow) isAbbreviated() bool {
	return in.Stamp != "" && in.Stamp == in.CommitSHA && !git.IsCommitID(in.Stamp)
}

// addWaiting asks each repository once for all the abbreviated ids.
func (l *loader) addWaiting() {
	asked := map[*target][]string{}
	for _, in := range l.waiting {
		if in.isAbbreviated() {
			asked[in.target] = append(asked[in.target], in.Stamp)
		}
	}
	for t, ids := range asked {
		asked[t] = t.Checkout.ExpandAll(l.ctx, ids)
	}
	for _, in := range l.waiting {
		if in.isAbbreviated() {
			in.Stamp, asked[in.target] = asked[in.target][0], asked[in.target][1:]
		}
		l.addRow(in)
	}
	l.waiting = nil
}

func (l *loader) addRow(in importedRow) {
	row, t := in.Row, in.target
	row.ID = string(in.ID)
	if !index.IsKey(row.ID) {
		// Lines with the same text are still two rows if they differ in anything else that was given.
		when := ""
		if in.Time != "" {
			when = row.Time.UTC().Format(time.RFC3339Nano)
		}
		row = row.Clean()
		row.ID = index.Key(string(row.Kind), row.Text, t.ID, row.Session, row.ID, when, row.Stamp, row.Branch, row.Source)
	}
	if row.Kind == index.Snapshot && l.MayQuoteForgotten(l.ctx, t.ID, row.Time) {
		row.Text = ""
	}
	if in.About != nil {
		in.About.ID = row.Session
		defer l.then(func(tx *sql.Tx) error { return index.NoteSession(tx, *in.About) })
	}
	l.add(t, row, in.Work.Records...)
}

var errNoText = errors.New(`it has no "text"`)

func parseRow(line []byte) (in importedRow, err error) {
	if !utf8.Valid(line) {
		return in, errors.New("it is not UTF-8; save the file as UTF-8")
	}
	var mismatch *json.UnmarshalTypeError
	if err := json.Unmarshal(line, &in); errors.As(err, &mismatch) && mismatch.Field != "" {
		field := mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:]
		return in, fmt.Errorf("%q is a JSON %s, which is the wrong type for it", field, mismatch.Value)
	} else if err != nil && bytes.Contains(line, []byte("}\r{")) {
		return in, errors.New("its lines end in a bare carriage return; save the file with LF or CRLF")
	} else if mismatch != nil {
		return in, errors.New("it is not a JSON object")
	} else if err != nil {
		return in, fmt.Errorf("it is not valid JSON: %w", err)
	}
	in.Kind, err = workspace.ParseKind(cmp.Or(string(in.Kind), string(index.Note)))
	if err != nil {
		return in, err
	}
	// A snapshot is empty once forget has blanked it.
	if strings.TrimSpace(in.Text) == "" && in.Kind != index.Snapshot {
		return in, errNoText
	}
	in.Time = cmp.Or(in.Time, in.Timestamp)
	in.Row.Time = time.Now()
	if in.Time != "" {
		in.Row.Time, err = when.Time(string(in.Time), time.Local)
		if err != nil {
			return in, err
		}
	}
	duration, durationErr := in.Duration.whole("duration_ms")
	exitCode, exitErr := in.ExitCode.whole("exit_code")
	if err := cmp.Or(durationErr, exitErr); err != nil {
		return in, err
	}
	in.DurationMS = duration
	if in.ExitCode != "" {
		in.Row.ExitCode = new(int(exitCode))
	}
	in.Row.Session, in.CommitSHA = string(in.Session), strings.ToLower(strings.TrimSpace(in.CommitSHA))
	if strings.Trim(in.CommitSHA, "0123456789abcdef") != "" || len(in.CommitSHA) > 64 || in.CommitSHA != "" && len(in.CommitSHA) < 4 {
		return in, fmt.Errorf("commit_sha %q is not a commit id; leave it out for a row that every branch sees", in.CommitSHA)
	}
	if strings.Trim(in.Work.Stamp, "0123456789abcdef+~") != "" {
		return in, fmt.Errorf("work.stamp %q is not a stamp; leave work out", in.Work.Stamp)
	}
	return in, nil
}
