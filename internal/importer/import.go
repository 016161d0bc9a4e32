// Package importer brings history in from files: clients' transcripts, exports, other tools' databases and what teammates send.
//
// There are three ways in: [Import] for the command, [CatchUp] for a hook, and [Receiver] for sync.
// Each reads its own kind of source and passes rows to the one writer in writer.go.
package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/reach"
	"github.com/backtrail-dev/backtrail/internal/recording"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// Options are the arguments of import.
type Options struct {
	// Paths are files and folders. None means the clients' transcripts, and "-" means Stdin.
	Paths []string
	Stdin io.Reader
	// IncludeOff also brings in what was said while recording was off.
	IncludeOff bool
	// Progress, if set, is called as each file is done.
	Progress func(done, total int)
}

// A Summary says what came in, and what did not and why.
type Summary struct {
	Files, Unchanged, Sessions, Added int
	// Known counts the rows that were stored already, or forgotten.
	Known int
	// Disabled counts the rows of a project that is off now, and Off those from a time when recording was.
	Disabled, Off int
	// Linked counts the stored rows that had no stamp, and now have one.
	Linked int
	// Corrected counts the stored rows that an earlier read had got wrong, or had only the beginning of.
	Corrected int
	// Each record of a transcript is used, is of a kind that is skipped knowingly, or is counted in Unread or Broken.
	RecordsUsed, RecordsSkipped int
	Unread                      []Unread
	// Broken counts the lines that could not be read, and Problems describes the first few.
	Broken   int
	Problems []string
	// Failed is set if a file or a row could not be read. A transcript's broken line is no failure.
	Failed bool
	// Projects are the IDs of those that the rows belong to.
	Projects []string
}

const maxProblems = 20

func (s *Summary) addProblem(where string, err error) {
	if len(s.Problems) < maxProblems {
		s.Problems = append(s.Problems, where+": "+index.CleanText(err.Error()))
	}
}

// A storeError ends a run. Any other error is about one file, and the run goes on with the next.
type storeError struct{ error }

func (e storeError) Unwrap() error { return e.error }

// fromStore marks an error, which may be nil, as one that ends the run.
func fromStore(err error) error {
	if err == nil {
		return nil
	}
	return storeError{err}
}

// A run is one call that reads files.
type run struct {
	w       *workspace.Workspace
	summary Summary
	writer  *writer
	targets *targets
	locator *locator
	tree    *tree
	off     *offFilter
	// hasTombstones saves most stores a query for each turn.
	hasTombstones bool
}

// startRun must be followed by finish.
func startRun(ctx context.Context, w *workspace.Workspace, off *offFilter) (*run, error) {
	hasTombstones, err := w.Index.HasRemoved(ctx)
	if err != nil {
		return nil, fmt.Errorf("look for forgotten rows: %w", err)
	}
	r := &run{w: w, writer: startWriter(ctx, w), targets: newTargets(w), locator: newLocator(w), off: off, hasTombstones: hasTombstones}
	r.tree = &tree{ix: w.Index, writer: r.writer}
	return r, nil
}

// finish waits until all is stored.
func (r *run) finish(ctx context.Context) (Summary, error) {
	totals, err := r.writer.finish(ctx)
	s := r.summary
	s.Added, s.Disabled, s.Sessions, s.Projects = totals.added, totals.disabled, len(totals.sessions), totals.projectIDs()
	s.Known += totals.offered - totals.added - totals.replaced
	return s, err
}

// optimizeAfter is the number of new rows from which one large merge of the index pays.
const optimizeAfter = 1000

// Import brings in transcripts, exports and other tools' databases. It is safe to repeat and to interrupt.
func Import(ctx context.Context, w *workspace.Workspace, options Options) (Summary, error) {
	if recording.IsPaused() {
		return Summary{}, recording.ErrOff
	}
	var err error
	if len(options.Paths) == 0 {
		options.Paths, err = Locations()
		if err != nil {
			return Summary{}, err
		}
	}
	off, err := newOffFilter(w, options.IncludeOff)
	if err != nil {
		return Summary{}, err
	}
	// An import may take as long as it needs.
	ctx = timeouts.With(ctx, timeouts.Limits{})
	r, err := startRun(ctx, w, off)
	if err != nil {
		return Summary{}, err
	}
	readErr := r.readAll(ctx, options)
	summary, err := r.finish(ctx)
	if readErr != nil {
		return summary, readErr
	}
	if err != nil {
		return summary, err
	}
	r.targets.scanHistory(ctx)
	if summary.Added+summary.Linked+summary.Corrected > 0 {
		if err := reach.Forget(ctx, w.Index); err != nil {
			return summary, fmt.Errorf("reset the sessions' statuses: %w", err)
		}
	}
	if summary.Added < optimizeAfter {
		return summary, nil
	}
	return summary, w.Index.Optimize(ctx)
}

func (r *run) readAll(ctx context.Context, options Options) error {
	files := r.listFiles(options.Paths)
	for i, path := range files {
		err := r.readFile(ctx, path, options.Stdin)
		if !errors.Is(err, fs.ErrNotExist) {
			r.summary.Files++
		}
		if errors.As(err, &storeError{}) {
			return err
		}
		if err != nil {
			r.summary.addProblem(path, err)
			// A folder may well have other programs' files.
			if !errors.Is(err, errUnrecognised) || slices.Contains(options.Paths, path) {
				r.summary.Failed = true
			}
		}
		if options.Progress != nil {
			options.Progress(i+1, len(files))
		}
	}
	return nil
}

// Locations returns the folders and files in which the clients on this machine keep their past sessions.
func Locations() (found []string, err error) {
	for _, client := range clients.All() {
		locations, err := client.Transcripts.Locations()
		if err != nil {
			return nil, fmt.Errorf("find the transcripts of %s: %w", client.Title, err)
		}
		for _, location := range locations {
			if paths.Exists(location) {
				found = append(found, location)
			}
		}
	}
	return found, nil
}
