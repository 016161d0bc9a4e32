package erase

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/system"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// A journal is a file with the plan that is under way, and is empty otherwise. Whoever works on it has its lock.
type journal struct{ *os.File }

func journalPath(store string) string { return store + ".forgetting" }

func lockJournal(store string, lock func(*os.File) error) (journal, error) {
	// Windows would not truncate a file that is open for appending.
	file, err := system.OpenPrivate(journalPath(store), os.O_CREATE|os.O_RDWR)
	if err != nil {
		return journal{}, fmt.Errorf("open the journal: %w", err)
	}
	if err := lock(file); err != nil {
		file.Close()
		return journal{}, fmt.Errorf("lock the journal: %w", err)
	}
	return journal{file}, nil
}

// Run carries out a plan and rewrites the store, so that no byte of the text remains. If it is killed, [Resume] finishes it.
func Run(ctx context.Context, w *workspace.Workspace, plan Plan) error {
	j, err := lockJournal(w.Store, system.Lock)
	if err != nil {
		return err
	}
	defer j.Close()
	if err := j.finish(ctx, w); err != nil {
		return err
	}
	if err := j.write(plan); err != nil {
		// A plan that was not written whole has not begun, so nobody must find it.
		_ = j.Truncate(0)
		return fmt.Errorf("write the journal: %w", err)
	}
	if err := plan.apply(ctx, w); err != nil {
		return hint.With(err, "it is not finished; once the cause is gone, the next backtrail command finishes it")
	}
	return j.Truncate(0)
}

// Resume finishes the plan that a killed process has left, unless another process is at work on it.
func Resume(ctx context.Context, w *workspace.Workspace) error {
	if info, _ := os.Stat(journalPath(w.Store)); info == nil || info.Size() == 0 {
		return nil
	}
	j, err := lockJournal(w.Store, system.TryLock)
	if errors.Is(err, system.ErrLocked) {
		return nil
	}
	if err != nil {
		return err
	}
	defer j.Close()
	return j.finish(ctx, w)
}

// finish applies the plan in the journal and empties it. A plan that was only half written had not begun.
func (j journal) finish(ctx context.Context, w *workspace.Workspace) error {
	var plan Plan
	if json.NewDecoder(j).Decode(&plan) == nil {
		if err := plan.apply(ctx, w); err != nil {
			return err
		}
	}
	return j.Truncate(0)
}

func (j journal) write(plan Plan) error {
	if _, err := j.Seek(0, io.SeekStart); err != nil {
		return err
	}
	if err := json.NewEncoder(j).Encode(plan); err != nil {
		return err
	}
	return j.Sync()
}
