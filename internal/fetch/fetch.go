// Package fetch indexes web pages and local files.
package fetch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/download"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/recorder"
	"github.com/backtrail-dev/backtrail/internal/redact"
	"github.com/backtrail-dev/backtrail/internal/secrets"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// DefaultTTL is how long a fetched page counts as fresh.
const DefaultTTL = 24 * time.Hour

const parallelFetches = 6

// A Request names URLs, files and folders to index.
type Request struct {
	Targets      []string
	TTL          time.Duration
	AllowPrivate bool
	// Confined refuses files outside the project.
	Confined bool
	// MaxPages, unless it is zero, makes each target a site of up to that many pages.
	MaxPages int
	// Progress, if set, is called as each source is done.
	Progress func(done, total int)
}

// Fetched is the outcome for one source.
type Fetched struct {
	Source  string   `json:"source"`
	Title   string   `json:"title"`
	Outline []string `json:"-"`
	Chunks  int      `json:"chunks"`
	// Pages is set for a site.
	Pages int `json:"pages,omitempty"`
	// Time is when the stored copy was last known to be current.
	Time time.Time `json:"time"`
	// State is "indexed", "fresh" if no request was made, or "unchanged".
	State string `json:"-"`
	// Notices describe what was left out.
	Notices []string `json:"-"`
	Err     error    `json:"-"`

	// top is the page that a site is titled after. isShared is set for a page with several holders.
	top      string
	isShared bool
}

// Fetch indexes sources side by side. One that fails keeps its old copy and does not stop the rest.
func Fetch(ctx context.Context, w *workspace.Workspace, request Request) ([]Fetched, error) {
	p, err := w.RecordedProject(ctx)
	if err != nil {
		return nil, err
	}
	f := fetcher{Workspace: w, project: p, request: request, client: download.NewClient(request.AllowPrivate)}
	f.secrets = secrets.NewFinder(w.Store).Of(p.Checkout)
	f.stamp = sync.OnceValues(func() (string, error) { return recorder.PresentStamp(ctx, w, p) })
	// If git fails, every copy is seen and replaced.
	f.scope, _ = workspace.Visible(ctx, p)
	if request.MaxPages > 0 {
		return f.sites(ctx), nil
	}
	var results []Fetched
	var targets []string
	for _, target := range request.Targets {
		expanded, dropped, err := f.expand(ctx, target)
		for _, file := range dropped {
			results, targets = append(results, file), append(targets, "")
		}
		if err != nil {
			results, targets = append(results, Fetched{Source: cleanSource(target), Err: err}), append(targets, "")
		}
		for _, one := range expanded {
			if !slices.Contains(targets, one) {
				results, targets = append(results, Fetched{Source: sourceName(p.Checkout, one)}), append(targets, one)
			}
		}
	}
	var pool errgroup.Group
	var progress sync.Mutex
	done := 0
	pool.SetLimit(parallelFetches)
	for i, target := range targets {
		pool.Go(func() error {
			if target != "" {
				results[i].Err = f.fetch(ctx, target, &results[i])
			}
			progress.Lock()
			defer progress.Unlock()
			done++
			if request.Progress != nil {
				request.Progress(done, len(targets))
			}
			return nil
		})
	}
	return results, pool.Wait()
}

type fetcher struct {
	*workspace.Workspace
	project *ancestry.Project
	request Request
	client  *download.Client
	stamp   func() (string, error)
	scope   query.Filter
	secrets redact.Known
}

// expand turns a target into URLs and real paths of files. Of a folder, it drops the files that are gone.
func (f fetcher) expand(ctx context.Context, target string) (expanded []string, dropped []Fetched, err error) {
	if isURL(target) {
		if page := download.Canonical(target); page != "" {
			return []string{page}, nil, nil
		}
		return nil, nil, errors.New("it is not a valid http or https URL; for a local file, give its path")
	}
	path, err := f.realPath(target)
	if err != nil {
		return nil, nil, err
	}
	if info, _ := os.Stat(path); info == nil || !info.IsDir() {
		return []string{path}, nil, nil
	}
	if expanded, err = download.Folder(path); err != nil {
		return nil, nil, err
	}
	dropped, err = f.dropDeleted(ctx, path)
	if err == nil && len(expanded)+len(dropped) == 0 {
		err = errors.New("it holds no markdown, text or HTML file")
	}
	return expanded, dropped, err
}

func (f fetcher) realPath(target string) (string, error) {
	path, err := paths.EvalSymlinks(f.Absolute(target))
	inside := f.project.Checkout.Relative(path)
	switch {
	case f.request.Confined && (err != nil || !filepath.IsLocal(inside) || paths.IsInGitFolder(inside)):
		return "", errors.New("there is no such file inside the project, and files outside it are not read")
	case errors.Is(err, os.ErrNotExist):
		return "", errors.New("there is no such file or folder; a URL must begin with https:// or http://")
	}
	return path, err
}

func (f fetcher) fetch(ctx context.Context, target string, result *Fetched) error {
	old, err := f.copyOf(ctx, result.Source)
	if err != nil {
		return err
	}
	result.Title, result.Chunks = old.title(), len(old.rows)
	// A page stays part of its site.
	row := index.Row{Source: result.Source, Ref: old.site()}
	var page download.Page
	switch {
	case !isURL(target):
		page, err = download.File(ctx, target)
		if err == nil && !paths.IsAbs(result.Source) {
			row.Branch = f.project.Checkout.Branch
			row.Stamp, err = f.stamp()
		}
	case time.Since(old.Checked) < f.request.TTL:
		result.State, result.Time = "fresh", old.Checked
		return nil
	default:
		page, err = f.client.Get(ctx, target, old.Validators)
	}
	result.Time = time.Now()
	if errors.Is(err, download.ErrNotModified) {
		result.State = "unchanged"
		return f.confirm(ctx, row.Source, old)
	} else if err != nil {
		return f.advise(err)
	}
	result.State, result.Title, result.Outline, result.Chunks = "indexed", page.Title, page.Outline, len(page.Chunks)
	if page.Notice != "" {
		result.Notices = []string{result.Source + ": " + page.Notice}
	}
	return f.replace(ctx, old, row, page)
}

func (f fetcher) advise(err error) error {
	if errors.Is(err, download.ErrPrivate) && !f.request.Confined {
		return hint.With(err, "pass --allow-private if you trust it")
	}
	return err
}
