package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// catchUpTime is how long one call reads. What is left is for the next.
const catchUpTime = 400 * time.Millisecond

// CatchUpLog names a catch-up's problems in the log. They cost no event that a hook brought.
const CatchUpLog = "transcript"

// A catchUp is what sets a hook's reading of a transcript apart from an import.
type catchUp struct{ until time.Time }

// CatchUp stores what is new in a session's transcript: all that hooks do not carry.
// It cannot fail: its problems go to the log.
func CatchUp(ctx context.Context, w *workspace.Workspace, session, path string) {
	if path == "" || w.Broken != nil || workspace.IsPaused() {
		return
	}
	w.Guard(CatchUpLog, func() error {
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, os.ErrNotExist) && !w.HasSession(ctx, session):
			// A client makes the file after the session's first hooks.
			return nil
		case err != nil:
			return err
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s is not a file", path)
		}
		pastRules, err := w.PastRules()
		if err != nil {
			return err
		}
		// The hook has more to do, so the catch-up may not use up its patience.
		limits := timeouts.Of(ctx)
		limits.Until = time.Now().Add(2 * catchUpTime)
		l := newLoader(timeouts.With(ctx, limits), w)
		l.hook, l.pastRules = &catchUp{until: time.Now().Add(catchUpTime)}, pastRules
		readErr := l.file(path, nil)
		summary, err := l.finish()
		switch {
		case readErr != nil || err != nil:
			return fmt.Errorf("%s: %w", path, errors.Join(readErr, err))
		case summary.Broken > 0:
			return fmt.Errorf("skipped %s: %s", plain.Count(summary.Broken, "line"), summary.Problems[0])
		}
		return nil
	})
}

var errOutOfTime = errors.New("there was no time to read it")

// An untilReader stops at a time, even within one endless line.
type untilReader struct {
	io.Reader
	until time.Time
}

func (r untilReader) Read(p []byte) (int, error) {
	if time.Now().After(r.until) {
		return 0, errOutOfTime
	}
	return r.Reader.Read(p)
}
