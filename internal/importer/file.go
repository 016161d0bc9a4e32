package importer

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/foreign"
	"github.com/backtrail-dev/backtrail/internal/jsonl"
)

// readFile reads a transcript, a file of rows or another tool's database. Its first bytes say which.
func (r *run) readFile(ctx context.Context, path string, stdin io.Reader) error {
	if path == "-" {
		return r.readLines(ctx, "stdin", decoded(stdin), cursor{})
	}
	file, err := os.Open(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		// The caller names the path.
		return cause.Err
	}
	defer file.Close()
	source := bufio.NewReader(file)
	head, _ := source.Peek(headBytes)
	if unpacker := clients.UnpackerOf(path, head); unpacker != nil {
		return unpacker.Unpack(ctx, r.realPath(path), func(lines io.Reader) error { return r.readLines(ctx, path, lines, cursor{}) })
	}
	switch text := string(head); {
	case strings.HasPrefix(text, foreign.Magic):
		return r.readDatabase(ctx, path)
	case strings.HasPrefix(text, "\xff\xfe"), strings.HasPrefix(text, "\xfe\xff"):
		// A cursor counts bytes, which decoding UTF-16 would change.
		return r.readLines(ctx, path, decoded(source), cursor{})
	case strings.Contains(text, "\x00") && !strings.HasPrefix(text, `{"`):
		return errors.New("it holds NUL bytes, so it is not JSON Lines in UTF-8; unpack or convert it first")
	}
	// Rows that an earlier read left out may be wanted now.
	mustReread := func(last progress) bool { return last.HasDisabled || last.HasOffTime && r.off.isIgnored }
	start, isUnchanged, err := r.seek(ctx, file, source, mustReread)
	if err != nil {
		return err
	}
	if isUnchanged {
		r.summary.Unchanged++
		return nil
	}
	return r.readLines(ctx, path, source, start)
}

func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

var errUnrecognised = errors.New(`nothing in it was recognised: it is no known agent's transcript, and no line has a "text"`)

// readLines reads JSON Lines from a cursor on. The first line that means anything decides whether they are a transcript or rows.
func (r *run) readLines(ctx context.Context, name string, source io.Reader, start cursor) error {
	lines := jsonl.NewReader(source, start.Offset, start.Line)
	problems := &lineProblems{file: name}
	if start.client != nil {
		return r.readTranscript(ctx, lines, start, problems)
	}
	rows := rowFile{run: r}
	for {
		line, err := lines.Next()
		if errors.Is(err, jsonl.ErrTooLong) {
			problems.add(lines.Line, err)
			continue
		}
		if err != nil {
			return rows.end(ctx, err, problems)
		}
		if rows.count == 0 {
			if start.client = clients.Recognising(line); start.client != nil {
				lines.Unread()
				return r.readTranscript(ctx, lines, start, problems)
			}
			if problems.count == 0 && (line[0] == '[' || string(line) == "{") {
				return fmt.Errorf("line %d: it is one JSON value, not JSON Lines; convert it with `jq -c`, one object to a line", lines.Line)
			}
		}
		row, err := parseRow(line)
		if err != nil {
			problems.addRow(lines.Line, line, err)
		} else if err := rows.add(ctx, row); err != nil {
			return fromStore(err)
		}
	}
}

func (r *run) readDatabase(ctx context.Context, path string) error {
	return foreign.Read(ctx, r.realPath(path), func(row index.Row, rowErr error) error {
		if rowErr != nil {
			r.summary.Broken++
			r.summary.addProblem(path, rowErr)
			return nil
		}
		if row.Kind == index.Prompt && r.w.Index.HasSession(ctx, row.Ref) {
			// The agent's session was recorded itself, and has this prompt.
			r.summary.Known++
			return nil
		}
		t, err := r.targets.named(ctx, row.Project, nil)
		if err != nil {
			return fromStore(err)
		}
		if r.off.wasRuledOff(t, row.Time) {
			r.summary.Off++
			return nil
		}
		return fromStore(r.writer.add(ctx, t, row))
	})
}
