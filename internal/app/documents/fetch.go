// Package documents indexes web pages and local files.
package documents

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/app/documents/fetch"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/internal/text/chunk"
	"github.com/backtrail-dev/backtrail/internal/text/hint"
	"github.com/backtrail-dev/backtrail/query"
)

// DefaultTTL is how long a fetched page counts as fresh.
const DefaultTTL = 24 * time.Hour

const parallelFetches = 6

// A FetchRequest names URLs, files and folders to index.
type FetchRequest struct {
	Targets      []string
	TTL          time.Duration
	AllowPrivate bool
	// Confined refuses files outside the project.
	Confined bool
	// Progress, if set, is told as each source is done.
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
	Err   error  `json:"-"`
}

// pageState is a source's bookmark.
type pageState struct {
	fetch.Validators
	Checked time.Time
}

// Fetch indexes sources side by side. One that fails keeps its old copy and does not stop the rest.
func Fetch(ctx context.Context, w *workspace.Workspace, request FetchRequest) ([]Fetched, error) {
	p, err := w.RecordingHere(ctx)
	if err != nil {
		return nil, err
	}
	f := fetcher{Workspace: w, project: p, request: request, client: fetch.NewClient(request.AllowPrivate)}
	f.stamp = sync.OnceValues(func() (string, error) { return w.PresentStamp(ctx, p) })
	// If git fails, every copy is seen and replaced.
	f.scope, _ = workspace.Visible(ctx, p)
	var results []Fetched
	var targets []string
	for _, target := range request.Targets {
		expanded, err := f.expand(target)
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
	request FetchRequest
	client  *fetch.Client
	stamp   func() (string, error)
	scope   query.Filter
}

// expand turns a target into URLs and real paths of files.
func (f fetcher) expand(target string) ([]string, error) {
	if isURL(target) {
		if page := pageURL(target); page != "" {
			return []string{page}, nil
		}
		return nil, errors.New("it is not a valid http or https URL; for a local file, give its path")
	}
	path, err := filepath.EvalSymlinks(f.Absolute(target))
	inside := f.project.Checkout.Relative(path)
	switch {
	case f.request.Confined && (err != nil || !filepath.IsLocal(inside) || slices.Contains(strings.Split(inside, "/"), ".git")):
		return nil, errors.New("there is no such file inside the project, and files outside it are not read")
	case errors.Is(err, os.ErrNotExist):
		return nil, errors.New("there is no such file or folder; a URL must begin with https://")
	case err != nil:
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fetch.Folder(path)
	}
	return []string{path}, nil
}

func (f fetcher) fetch(ctx context.Context, target string, result *Fetched) error {
	// Another branch's copy of a file is not ours to replace.
	filter := f.scope
	filter.Source, filter.Kinds = result.Source, []index.Kind{index.Doc}
	stored, err := query.Oldest(ctx, f.Index, filter, math.MaxInt32)
	if err != nil {
		return err
	}
	stored = slices.DeleteFunc(stored, func(row index.Row) bool {
		// What the agent's own fetch tool returned is a model's answer, not a copy of the page.
		isInherited := f.project.Checkout.Topic != "" && row.Stamp != "" && row.Branch != f.project.Checkout.Branch
		return row.Session != "" || isInherited
	})
	var state pageState
	if len(stored) > 0 {
		state = storedState(ctx, f.Workspace, f.project.ID, result.Source)
		result.Title, result.Chunks = titleOf(stored[0]), len(stored)
	}
	row := index.Row{Kind: index.Doc, Project: f.project.ID, Source: result.Source}
	var document chunk.Document
	switch {
	case !isURL(target):
		document, err = fetch.File(target)
		if err == nil && !filepath.IsAbs(result.Source) {
			row.Branch = f.project.Checkout.Branch
			row.Stamp, err = f.stamp()
		}
	case time.Since(state.Checked) < f.request.TTL:
		result.State, result.Time = "fresh", state.Checked
		return nil
	default:
		document, state.Validators, err = f.client.Get(ctx, target, state.Validators)
	}
	switch {
	case errors.Is(err, fetch.ErrNotModified):
		result.State, stored = "unchanged", nil
	case errors.Is(err, fetch.ErrPrivate) && !f.request.Confined:
		return hint.With(err, "pass --allow-private if you trust it")
	case err != nil:
		return err
	default:
		result.State, result.Title, result.Outline, result.Chunks = "indexed", document.Title, document.Outline, len(document.Chunks)
	}
	state.Checked = time.Now()
	result.Time, row.Time = state.Checked, state.Checked
	return f.replace(ctx, stored, row, document.Chunks, state)
}

// replace swaps a source's old rows for its new chunks in one transaction.
func (f fetcher) replace(ctx context.Context, old []index.Row, row index.Row, chunks []string, state pageState) error {
	batch := &index.Batch{Revive: true}
	for i, passage := range chunks {
		row.Text = passage
		row = row.Clean()
		row.ID = index.Key(string(index.Doc), row.Project, row.Source, row.Stamp, strconv.Itoa(i), row.Text)
		batch.Add(row)
	}
	bookmark, err := json.Marshal(state)
	if err != nil {
		return err
	}
	batch.Before = func(tx *sql.Tx) error { return index.Drop(tx, workspace.IDsOf(old)) }
	batch.After = func(tx *sql.Tx) error {
		return index.SetBookmark(tx, pageBookmark(row.Project, row.Source), string(bookmark))
	}
	_, err = f.Index.Write(ctx, batch)
	return err
}

func pageBookmark(project, source string) string { return fmt.Sprint("page ", project, " ", source) }

// storedState is empty for a source that cannot be read, which only costs a request.
func storedState(ctx context.Context, w *workspace.Workspace, project, source string) (state pageState) {
	bookmark, _ := w.Index.Bookmark(ctx, pageBookmark(project, source))
	_ = json.Unmarshal([]byte(bookmark), &state)
	return state
}

func titleOf(first index.Row) string {
	path, _, _ := strings.Cut(first.Text, "\n")
	title, _, _ := strings.Cut(path, " > ")
	return title
}
