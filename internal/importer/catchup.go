package importer

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/jsonl"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/recording"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// catchUpTime is how long one call reads. What is left is for the next.
const catchUpTime = 400 * time.Millisecond

// CatchUp stores what is new in a session's transcript: all that hooks do not carry. Its problems go to the log.
func CatchUp(ctx context.Context, w *workspace.Workspace, session, path string) {
	if path == "" || recording.IsPaused() {
		return
	}
	w.Guard(workspace.TranscriptLog, func() error {
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, os.ErrNotExist) && !w.Index.HasSession(ctx, session):
			// A client makes the file after the session's first hooks.
			return nil
		case err != nil:
			return err
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s is not a file", path)
		}
		return catchUp(ctx, w, path)
	})
}

func catchUp(ctx context.Context, w *workspace.Workspace, path string) error {
	off, err := newOffFilter(w, false)
	if err != nil {
		return err
	}
	// The hook has more to do, so the catch-up may not use up all of its time.
	limits := timeouts.Of(ctx)
	limits.Until = time.Now().Add(2 * catchUpTime)
	ctx = timeouts.With(ctx, limits)
	r, err := startRun(ctx, w, off)
	if err != nil {
		return err
	}
	readErr := r.readNewLines(ctx, path, time.Now().Add(catchUpTime))
	summary, err := r.finish(ctx)
	if err := errors.Join(readErr, err); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if summary.Broken > 0 && len(summary.Problems) > 0 {
		return fmt.Errorf("skipped %s: %s", plain.Count(summary.Broken, "line"), summary.Problems[0])
	}
	return nil
}

// readNewLines reads a transcript from its cursor on, until a deadline. Unlike an import, it takes no other kind of file.
func (r *run) readNewLines(ctx context.Context, path string, deadline time.Time) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	source := bufio.NewReader(file)
	if head, _ := source.Peek(headBytes); clients.UnpackerOf(path, head) != nil {
		// Such a file has no cursor, so it is left to import.
		return nil
	}
	start, isUnchanged, err := r.seek(ctx, file, source, func(progress) bool { return false })
	if err != nil || isUnchanged {
		return err
	}
	lines := jsonl.NewReader(deadlineReader{source, deadline}, start.Offset, start.Line)
	problems := &lineProblems{file: path}
	for start.client == nil {
		line, err := lines.Next()
		switch {
		case errors.Is(err, io.EOF) && lines.Line == 0:
			return nil
		case errors.Is(err, io.EOF):
			return errUnrecognised
		case err != nil && !errors.Is(err, jsonl.ErrTooLong):
			return err
		}
		if start.client = clientOf(line); start.client != nil {
			lines.Unread()
		} else if _, err := parseRow(line); err != nil {
			problems.addRow(lines.Line, line, err)
		}
	}
	return r.readTranscript(ctx, lines, start, problems)
}

var errOutOfTime = errors.New("there was no time to read it")

// A deadlineReader stops at a time, even within one endless line.
type deadlineReader struct {
	io.Reader
	deadline time.Time
}

func (r deadlineReader) Read(p []byte) (int, error) {
	if time.Now().After(r.deadline) {
		return 0, errOutOfTime
	}
	return r.Reader.Read(p)
}
