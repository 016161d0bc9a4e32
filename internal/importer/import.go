// Package importer moves history in and out: transcripts, exports and other tools' databases.
package importer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/foreign"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// An ImportRequest names files and folders; none means the client's transcripts, and "-" means Stdin.
type ImportRequest struct {
	Paths []string
	Stdin io.Reader
	// IncludeOff also brings in what was said while recording was off.
	IncludeOff bool
	// Progress, if set, is told as each file is done.
	Progress func(done, total int)
}

// An ImportSummary says what came in, and what did not and why.
type ImportSummary struct {
	Files, Unchanged, Sessions, Added int
	// Known counts the rows that were stored already, or forgotten.
	Known int
	// Disabled counts those of a project that is off now, and Off those from a time when recording was.
	Disabled, Off int
	// Linked counts those of them that had no place in git, and now have.
	Linked int
	// Broken counts the lines that could not be read, and Problems tells of the first few.
	Broken   int
	Problems []string
	// Failed is set if a file or a row could not be read. A transcript's broken line is no failure.
	Failed bool
	// Projects are the IDs of those that the rows belong to.
	Projects []string
}

const maxProblems = 20

func (s *ImportSummary) problem(where string, err error) {
	if len(s.Problems) < maxProblems {
		s.Problems = append(s.Problems, where+": "+index.Row{Text: err.Error()}.Clean().Text)
	}
}

// Import brings in transcripts, exports and other tools' databases. It is safe to repeat and to interrupt.
func Import(ctx context.Context, w *workspace.Workspace, request ImportRequest) (ImportSummary, error) {
	if workspace.IsPaused() {
		return ImportSummary{}, workspace.ErrDisabled
	}
	paths := request.Paths
	if len(paths) == 0 {
		var err error
		if paths, err = History(); err != nil {
			return ImportSummary{}, err
		}
	}
	var pastRules workspace.PastRules
	if !request.IncludeOff {
		var err error
		if pastRules, err = w.PastRules(); err != nil {
			return ImportSummary{}, err
		}
	}
	// An import may take as long as it needs.
	l := newLoader(timeouts.With(ctx, timeouts.Limits{}), w)
	l.includesOff, l.pastRules = request.IncludeOff, pastRules
	files := l.list(paths)
	for i, path := range files {
		l.summary.Files++
		if err := l.file(path, request.Stdin); l.failure() != nil {
			break
		} else if err != nil {
			// A folder may well hold other programs' files.
			l.summary.Failed = l.summary.Failed || !errors.Is(err, errUnrecognised) || slices.Contains(paths, path)
			l.summary.problem(path, err)
		}
		if request.Progress != nil {
			request.Progress(i+1, len(files))
		}
	}
	summary, err := l.finish()
	if err == nil {
		l.scanHistory()
	}
	if summary.Added >= optimizeAfter && err == nil {
		err = w.Index.Optimize(ctx)
	}
	return summary, err
}

// History returns the folders and files in which the clients on this machine keep their past sessions.
func History() (paths []string, err error) {
	for _, adapter := range clients.All() {
		folders, err := adapter.History()
		if err != nil {
			return nil, err
		}
		paths = append(paths, slices.DeleteFunc(folders, func(folder string) bool { return !workspace.Exists(folder) })...)
	}
	return paths, nil
}

// scanHistory looks for the imported work in git now, so that no hook has to.
func (l *loader) scanHistory() {
	scanned := map[string]bool{}
	for _, t := range l.targets {
		if !t.used || t.Checkout.GitDir == "" || len(t.stamps) == 0 || scanned[t.ID] {
			continue
		}
		scanned[t.ID] = true
		if p, err := l.ProjectOf(l.ctx, ancestry.Locate(l.ctx, t.Checkout.Root)); err == nil {
			// A failure is logged, and the next call carries on.
			_, _ = p.BriefView(l.ctx)
		}
	}
}

// optimizeAfter is the number of new rows from which one large merge pays.
const optimizeAfter = 1000

func (l *loader) database(path string) error {
	return foreign.Read(l.ctx, l.realPath(path), func(row index.Row, err error) error {
		if err != nil {
			l.summary.Broken++
			l.summary.problem(path, err)
			return nil
		}
		if row.Kind == index.Prompt && l.HasSession(l.ctx, row.Ref) {
			// The agent's session was recorded itself, and has this prompt.
			l.summary.Known++
			return nil
		}
		p, err := l.named(row.Project, nil)
		if err == nil && l.wasRuledOff(p, row.Time) {
			l.summary.Off++
		} else if err == nil {
			l.add(p, row)
		}
		return cmp.Or(err, l.failure())
	})
}
