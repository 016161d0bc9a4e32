package importer

import (
	"bytes"
	"cmp"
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
	"github.com/backtrail-dev/backtrail/internal/when"
)

// A rowLine is a line of an export, or one that a person wrote. Only text is required.
// The fields that people write in several ways are read as scalars, and then converted into Row.
type rowLine struct {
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
	Usage     []index.Usage  `json:"usage"`
}

// usageOf returns the line's requests as those of its row.
func (line rowLine) usageOf(row index.Row) []index.Usage {
	for i := range line.Usage {
		line.Usage[i].Row, line.Usage[i].Session = row.ID, row.Session
	}
	return line.Usage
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

// integer reads 1200, 1200.0 and "1200" alike. field names it in an error.
func (s scalar) integer(field string) (int64, error) {
	number, err := strconv.ParseFloat(cmp.Or(strings.TrimSpace(string(s)), "0"), 64)
	if err != nil || math.IsNaN(number) || math.Abs(number) >= 1e15 {
		return 0, fmt.Errorf("%s %q is not a number", field, s)
	}
	return int64(number), nil
}

var errNoText = errors.New(`it has no "text"`)

// parseRow returns errNoText together with the line's other fields.
func parseRow(data []byte) (line rowLine, err error) {
	if err := decodeRow(data, &line); err != nil {
		return line, err
	}
	line.Kind, err = index.ParseKind(cmp.Or(string(line.Kind), string(index.Note)))
	if err != nil {
		return line, err
	}
	// A snapshot is empty once forget has blanked it.
	if strings.TrimSpace(line.Text) == "" && line.Kind != index.Snapshot {
		return line, errNoText
	}
	if err := line.convertScalars(); err != nil {
		return line, err
	}
	line.CommitSHA = strings.ToLower(strings.TrimSpace(line.CommitSHA))
	if line.CommitSHA != "" && !isCommitPrefix(line.CommitSHA) {
		return line, fmt.Errorf("commit_sha %q is not a commit id; leave it out for a row that every branch sees", line.CommitSHA)
	}
	if strings.Trim(line.Work.Stamp, hexDigits+"+~") != "" {
		return line, fmt.Errorf("work.stamp %q is not a stamp; leave work out", line.Work.Stamp)
	}
	return line, nil
}

const hexDigits = "0123456789abcdef"

func isCommitPrefix(id string) bool {
	return 4 <= len(id) && len(id) <= 64 && strings.Trim(id, hexDigits) == ""
}

// decodeRow names the cause in the user's terms.
func decodeRow(data []byte, line *rowLine) error {
	if !utf8.Valid(data) {
		return errors.New("it is not UTF-8; save the file as UTF-8")
	}
	err := json.Unmarshal(data, line)
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err == nil:
		return nil
	case isMismatch && mismatch.Field != "":
		field := mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:]
		return fmt.Errorf("%q is a JSON %s, which is the wrong type for it", field, mismatch.Value)
	case bytes.Contains(data, []byte("}\r{")):
		return errors.New("its lines end in a bare carriage return; save the file with LF or CRLF")
	case isMismatch:
		return errors.New("it is not a JSON object")
	}
	return fmt.Errorf("it is not valid JSON: %w", err)
}

func (line *rowLine) convertScalars() (err error) {
	line.Row.Session = string(line.Session)
	line.Time = cmp.Or(line.Time, line.Timestamp)
	line.Row.Time = time.Now()
	if line.Time != "" {
		line.Row.Time, err = when.Time(string(line.Time), time.Local)
		if err != nil {
			return err
		}
	}
	line.DurationMS, err = line.Duration.integer("duration_ms")
	if err != nil || line.ExitCode == "" {
		return err
	}
	exitCode, err := line.ExitCode.integer("exit_code")
	line.Row.ExitCode = new(int(exitCode))
	return err
}
