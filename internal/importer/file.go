package importer

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/foreign"
	"github.com/backtrail-dev/backtrail/internal/jsonl"
)

var errUnrecognised = errors.New(`nothing in it was recognised: it is no known agent's transcript, and no line has a "text"`)

// file reads a transcript, a file of rows or another tool's database.
func (l *loader) file(path string, stdin io.Reader) error {
	if path == "-" {
		return l.lines("stdin", decoded(stdin), &bookmark{})
	}
	file, err := os.Open(path)
	var cause *fs.PathError
	if errors.As(err, &cause) {
		return cause.Err
	}
	defer file.Close()
	source := bufio.NewReader(file)
	start, _ := source.Peek(bookmarkHead)
	if unpacker := clients.Unpacking(path, start); unpacker != nil {
		return l.packed(path, unpacker)
	}
	switch head := string(start); {
	case strings.HasPrefix(head, foreign.Magic) && l.hook == nil:
		return l.database(path)
	case strings.HasPrefix(head, "\xff\xfe"), strings.HasPrefix(head, "\xfe\xff"):
		return l.lines(path, decoded(source), &bookmark{})
	case strings.Contains(head, "\x00") && !strings.HasPrefix(head, "{\""):
		return errors.New("it holds NUL bytes, so it is not JSON Lines in UTF-8; unpack or convert it first")
	}
	place, isUnchanged, err := l.findPlace(path, file, start)
	if isUnchanged || err != nil {
		l.summary.Unchanged++
		return err
	}
	if place.Offset > 0 {
		if _, err := file.Seek(place.Offset, io.SeekStart); err != nil {
			return err
		}
		source.Reset(file)
	}
	return l.lines(path, source, place)
}

// packed reads each transcript in a file that is not plain JSON Lines. Such a file has no bookmark, so hooks leave it to import.
func (l *loader) packed(path string, unpacker agent.Unpacker) error {
	if l.hook != nil {
		return nil
	}
	return unpacker.Unpack(l.ctx, l.realPath(path), func(lines io.Reader) error {
		return cmp.Or(l.lines(path, lines, &bookmark{}), l.failure())
	})
}

func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// lines reads JSON Lines from a place on. The first line that means anything tells a transcript from rows.
func (l *loader) lines(name string, source io.Reader, place *bookmark) error {
	if l.hook != nil {
		source = untilReader{source, l.hook.until}
	}
	r := jsonl.NewReader(source, place.Offset, place.Line)
	t := newTranscriptFile(l, l.Absolute(name), place)
	f := linesFile{loader: l, name: name}
	for l.failure() == nil {
		line, err := r.Next()
		switch {
		case errors.Is(err, io.EOF) && t.adapter != nil:
			f.report()
			return t.end()
		case errors.Is(err, io.EOF):
			return f.end()
		case errors.Is(err, errOutOfTime) && t.adapter != nil:
			f.report()
			return t.pause()
		case err != nil && !errors.Is(err, jsonl.ErrTooLong):
			return err
		case err != nil:
		case t.adapter != nil || f.rows == 0 && t.begin(line):
			err = t.read(line, r)
		case l.hook != nil:
			f.foreign++
		case f.rows == 0 && f.broken == 0 && (line[0] == '[' || string(line) == "{"):
			return fmt.Errorf("line %d: it is one JSON value, not JSON Lines; convert it with `jq -c`, one object to a line", r.Line)
		default:
			err = f.row(line)
		}
		if err != nil {
			f.note(r.Line, err)
		}
	}
	return nil
}

// A linesFile holds back what is wrong with a file's lines until it is known what sort of file that is.
type linesFile struct {
	*loader
	name string
	// foreign counts the lines that are JSON, and neither a row nor of any transcript.
	rows, broken, foreign int
	problems              []lineProblem
}

type lineProblem struct {
	line int
	err  error
}

func (f *linesFile) row(line []byte) error {
	err := f.loader.row(line)
	if err == nil {
		f.rows++
	} else if !hasText(line) {
		f.foreign++
	}
	return err
}

// hasText also holds for a line that is not JSON, which may be a row with a mistake in it.
func hasText(line []byte) bool {
	var fields struct {
		Text json.RawMessage `json:"text"`
	}
	return json.Unmarshal(line, &fields) != nil || fields.Text != nil
}

func (f *linesFile) note(line int, err error) {
	f.broken++
	if len(f.problems) < maxProblems {
		f.problems = append(f.problems, lineProblem{line, err})
	}
}

// report tells of a transcript's broken lines. Those of another sort are records that its adapter has no use for.
func (f *linesFile) report() {
	f.summary.Broken += max(f.broken-f.foreign, 0)
	for _, p := range f.problems {
		if f.foreign == 0 || !errors.Is(p.err, errNoText) {
			f.summary.problem(fmt.Sprintf("%s:%d", f.name, p.line), p.err)
		}
	}
}

// end finishes a file that is no transcript.
func (f *linesFile) end() error {
	if f.rows == 0 && f.foreign > 0 && f.foreign >= f.broken {
		return errUnrecognised
	}
	if f.rows == 0 && f.broken >= maxProblems {
		return fmt.Errorf("none of its lines is a row (line %d: %w); `backtrail fetch` indexes a document", f.problems[0].line, f.problems[0].err)
	}
	f.foreign = 0
	f.report()
	f.summary.Failed = f.summary.Failed || f.broken > 0
	return nil
}
