package importer

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/foreign"
	"github.com/backtrail-dev/backtrail/internal/jsonl"
)

// readFile reads a transcript, a file of rows or another tool's database. Its first bytes say which.
func (r *run) readFile(ctx context.Context, path string, stdin io.Reader) error {
	if path == "-" {
		return r.readPipe(ctx, stdin)
	}
	file, err := os.Open(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		// The caller names the path.
		return cause.Err
	}
	defer file.Close()
	source := bufio.NewReader(file)
	head, _ := source.Peek(headBytes)
	if unpacker := clients.UnpackerOf(r.w.Absolute(path), asText(head)); unpacker != nil {
		return r.readPacked(ctx, unpacker, file, source)
	}
	switch text := string(head); {
	case strings.HasPrefix(text, foreign.Magic):
		return r.readDatabase(ctx, path)
	case strings.HasPrefix(text, "\xff\xfe"), strings.HasPrefix(text, "\xfe\xff"):
		// A cursor counts bytes, which decoding UTF-16 would change.
		return r.readLines(ctx, path, jsonl.Decoded(source), cursor{})
	case strings.Contains(text, "\x00") && !strings.HasPrefix(text, `{"`):
		return errors.New("it holds NUL bytes, so it is not JSON Lines in UTF-8; unpack or convert it first")
	}
	start, isUnchanged, err := r.seek(ctx, file, source, r.mustReread)
	if err != nil {
		return err
	}
	if isUnchanged {
		r.summary.Unchanged++
		return nil
	}
	return r.readLines(ctx, path, source, start)
}

// mustReread reports whether rows that an earlier read left out may be wanted now.
func (r *run) mustReread(last progress) bool {
	return last.HasDisabled || last.HasOffTime && r.off.isIgnored
}

func asText(head []byte) []byte {
	text, _ := io.ReadAll(jsonl.Decoded(bytes.NewReader(head)))
	return text
}

func (r *run) readPipe(ctx context.Context, stdin io.Reader) error {
	const name = "stdin"
	source := bufio.NewReader(jsonl.Decoded(stdin))
	head, _ := source.Peek(headBytes)
	unpacker := clients.UnpackerOf("", head)
	if unpacker == nil {
		return r.readLines(ctx, name, source, cursor{})
	}
	return unpacker.Unpack(ctx, "", source, func(packed agent.Packed) error {
		lines, err := packed.Lines()
		if err != nil {
			return err
		}
		return r.readLines(ctx, name, lines, cursor{})
	})
}

// readPacked reads those of a file's transcripts that have changed.
func (r *run) readPacked(ctx context.Context, unpacker agent.Unpacker, file *os.File, content io.Reader) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	path := r.realPath(file.Name())
	isUnchanged := true
	err = unpacker.Unpack(ctx, path, content, func(packed agent.Packed) error {
		revision := cmp.Or(packed.Revision, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
		start := cursor{Head: index.Key(revision), key: path + "#" + packed.Name}
		last, err := r.loadCursor(ctx, start.key)
		if err != nil {
			return fromStore(err)
		}
		if last.client != nil && last.Head == start.Head && !r.mustReread(last.progress) && !last.isRenamed(path) {
			return nil
		}
		isUnchanged = false
		lines, err := packed.Lines()
		if err != nil {
			return err
		}
		return r.readLines(ctx, file.Name(), lines, start)
	})
	if isUnchanged && err == nil {
		r.summary.Unchanged++
	}
	return err
}

var errUnrecognised = errors.New(`nothing in it was recognised: it is no known agent's transcript, and no line has a "text"`)

// readLines reads JSON Lines from a cursor on. The first record that means anything decides whether they are a transcript or rows.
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
			if start.client = clientOf(line); start.client != nil {
				lines.Unread()
				return r.readTranscript(ctx, lines, start, problems)
			}
			if problems.count == 0 && (line[0] == '[' || string(line) == "{") {
				return fmt.Errorf("line %d: it is one JSON value, not JSON Lines; convert it with `jq -c`, one object to a line", lines.Line)
			}
		}
		if err := rows.addLine(ctx, line, lines, problems); err != nil {
			return fromStore(err)
		}
	}
}

// clientOf returns the client that wrote any of a line's records, or nil.
func clientOf(line []byte) *agent.Client {
	records, _ := jsonl.Split(line, false)
	for _, record := range records {
		if client := clients.Recognising(record); client != nil {
			return client
		}
	}
	return nil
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
