package app

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/spool"
)

// briefWait is for a store that is known to be busy.
const briefWait = 20 * time.Millisecond

// isPaused reports whether the environment asks for nothing to be recorded.
func isPaused() bool {
	value := os.Getenv("BACKTRAIL_DISABLE")
	return value != "" && value != "0" && value != "false"
}

var errDisabled = hinted(errors.New("recording is off here"), "run `backtrail enable`, and unset BACKTRAIL_DISABLE if it is set")

// recordingProject returns a checkout's project, or errDisabled.
func (a *App) recordingProject(ctx context.Context, c ancestry.Checkout) (*ancestry.Project, error) {
	p, err := a.projectOf(ctx, c)
	if err != nil {
		return nil, err
	}
	if disabled, err := a.ix.Disabled(ctx, p.ID); err != nil {
		return nil, err
	} else if disabled {
		return nil, errDisabled
	}
	return p, nil
}

// write stores an entry. Rows without a stamp get the turn's provisional one, except web pages.
func (a *App) write(ctx context.Context, p *ancestry.Project, entry spool.Entry) (added int, err error) {
	batch, isProvisional := index.NewBatch(), false
	for _, row := range entry.Rows {
		if row.Project = p.ID; row.Stamp == "" && row.Kind != index.Doc {
			row.Stamp, isProvisional = p.Checkout.Provisional(entry.Turn), true
		}
		batch.Add(row)
	}
	batch.After = func(tx *sql.Tx) (err error) {
		if isProvisional {
			err = p.Begin(tx, entry.Turn)
		}
		if entry.Finishes != "" && err == nil {
			err = index.Finish(tx, entry.Finishes, entry.ExitCode)
		}
		return err
	}
	return a.ix.Write(ctx, batch)
}

const spooledNotice = "an event was spooled"

// rescue spools an entry that the store did not take because of cause, and returns what should be logged.
func (a *App) rescue(entry spool.Entry, cause error) error {
	if errors.Is(cause, errDisabled) || a.spool().IsOff(entry.Checkout.Root) {
		return nil
	}
	a.stopWaiting()
	if a.Store == "" {
		return cause
	}
	if err := a.spool().Put(entry); err != nil {
		return fmt.Errorf("an event was lost: %w; and it could not be spooled: %w", cause, err)
	}
	return fmt.Errorf("%s: %w", spooledNotice, cause)
}

// drain brings in spooled entries, oldest first. A hook gives that a third of its patience.
func (a *App) drain(ctx context.Context, patience time.Duration) {
	names := a.spool().Names()
	if len(names) == 0 {
		return
	}
	stop := a.gitDeadline
	if patience > 0 {
		stop = time.Now().Add(patience / 3)
	}
	for _, name := range names {
		entry, ok := a.spool().Get(name)
		if !ok {
			continue
		}
		p, err := a.recordingProject(ctx, entry.Checkout)
		if err == nil {
			// No call should hang on a lock for the sake of the spool.
			restore := a.hurry()
			_, err = a.write(ctx, p, entry)
			restore()
		}
		if errors.Is(err, index.ErrBusy) && patience > 0 {
			// An earlier hook has waited for this lock already.
			a.stopWaiting()
		}
		if err != nil && !errors.Is(err, errDisabled) {
			return
		}
		if a.spool().Remove(name); time.Now().After(stop) {
			return
		}
	}
}

// SetRecording turns recording on or off for this project, and returns the project's ID.
func (a *App) SetRecording(ctx context.Context, on bool) (string, error) {
	p, err := a.Project(ctx)
	if err != nil {
		return "", err
	}
	return p.ID, errors.Join(a.ix.SetDisabled(ctx, p.ID, !on), a.spool().SetOff(p.ID, p.Checkout.Root, !on))
}
