package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/when"
	"github.com/backtrail-dev/backtrail/internal/words"
	"github.com/backtrail-dev/backtrail/query"
)

// A SearchRequest is a search as a person or an agent words it.
type SearchRequest struct {
	Query                               string
	Kinds                               []string
	Since, Until, Session, File, Branch string
	AllBranches, AllProjects            bool
	Limit                               int
	// ExceptOpenPrompt leaves out the prompt that the agent is answering.
	ExceptOpenPrompt bool
}

// A Row is a row as JSON shows it.
type Row struct {
	index.Row
	// CommitSHA is null for a row that every branch sees.
	CommitSHA *string `json:"commit_sha"`
}

func rowOf(row index.Row) Row {
	if row.Stamp == "" {
		return Row{Row: row}
	}
	return Row{row, new(ancestry.Commit(row.Stamp))}
}

// A Hit is a search hit as JSON shows it.
type Hit struct {
	Row
	Snippet    string       `json:"snippet"`
	Highlights []query.Span `json:"-"`
	Score      float64      `json:"score"`
	Repeats    int          `json:"repeats"`
	// Changed is set when the row's file has changed since.
	Changed bool `json:"file_changed,omitempty"`
	// Request is the prompt behind an edit, in a search by file.
	Request string `json:"request,omitempty"`
}

// A SearchResult is hits, and notices that are no part of them.
type SearchResult struct {
	Hits    []Hit
	Notices []string
	// Hidden counts the hits on other branches, when there are few here.
	Hidden int
}

const (
	// DefaultLimit is how many hits a search returns unless told otherwise.
	DefaultLimit = 10
	// fewHits is when other branches are worth a look.
	fewHits = 3
	// MaxHidden is where counting their hits stops.
	MaxHidden = 50
)

// Search searches history and documents.
func (a *App) Search(ctx context.Context, request SearchRequest) (result SearchResult, err error) {
	if request.Limit < 1 {
		return result, fmt.Errorf("the limit is %d, and must be 1 or more", request.Limit)
	}
	p, err := a.Project(ctx)
	if err != nil {
		return result, err
	}
	filter, err := a.filter(ctx, p, request)
	if err != nil {
		return result, err
	}
	if filter.Project != "" && !request.AllBranches && request.Branch == "" {
		scope, err := a.visible(ctx, p)
		if filter.Visibility = scope.Visibility; err != nil {
			filter.Visibility = query.Visibility{}
			result.Notices = append(result.Notices, "showing every branch, because "+plain.Cut(plain.Line(err.Error()), 200))
		}
	}
	found, err := a.find(ctx, request, filter)
	if err != nil {
		return result, err
	}
	for _, c := range found.Corrections {
		result.Notices = append(result.Notices, fmt.Sprintf("nothing matches %q; searched for %q instead", c.Typed, c.Used))
	}
	result.Hits = make([]Hit, len(found.Hits))
	for i, hit := range found.Hits {
		result.Hits[i] = Hit{Row: rowOf(hit.Row), Snippet: hit.Snippet, Highlights: hit.Highlights, Score: hit.Score, Repeats: hit.Repeats,
			Changed: hit.Project == p.ID && capture.ChangedSince(p.Checkout.Root, hit.Row)}
		if request.File != "" {
			if result.Hits[i].Request, err = a.requestBehind(ctx, hit.Row); err != nil {
				return result, err
			}
		}
	}
	if filter.Visibility.Known && len(found.Hits) < min(fewHits, request.Limit) {
		result.Hidden, err = a.countHidden(ctx, request, filter)
	}
	return result, err
}

// find puts a file's edits before its reads, of which the last is enough.
func (a *App) find(ctx context.Context, request SearchRequest, filter query.Filter) (query.Result, error) {
	if request.File == "" || len(filter.Kinds) > 0 {
		return query.Search(ctx, a.ix, request.Query, filter, request.Limit)
	}
	filter.Kinds = []index.Kind{index.Edit}
	found, err := query.Search(ctx, a.ix, request.Query, filter, request.Limit)
	if err != nil || len(found.Hits) == request.Limit {
		return found, err
	}
	filter.Kinds = []index.Kind{index.Read}
	read, err := query.Search(ctx, a.ix, request.Query, filter, 1)
	found.Hits = append(found.Hits, read.Hits...)
	return found, err
}

func (a *App) countHidden(ctx context.Context, request SearchRequest, filter query.Filter) (int, error) {
	visible := filter.Visibility.Stamps
	filter.Visibility, request.Limit = query.Visibility{}, MaxHidden+fewHits
	found, err := a.find(ctx, request, filter)
	hidden := slices.DeleteFunc(found.Hits, func(hit query.Hit) bool { return hit.Stamp == "" || slices.Contains(visible, hit.Stamp) })
	return min(len(hidden), MaxHidden), err
}

// filter reads a request's filters. A session is found whatever its branch and project.
func (a *App) filter(ctx context.Context, p *ancestry.Project, request SearchRequest) (f query.Filter, err error) {
	f = query.Filter{Project: p.ID, Branch: request.Branch}
	for _, name := range request.Kinds {
		kind, err := parseKind(name)
		if err != nil {
			return f, err
		}
		f.Kinds = append(f.Kinds, kind)
	}
	var sinceErr, untilErr, sessionErr, promptErr error
	if request.Since != "" {
		f.Since, _, sinceErr = when.Span(request.Since, time.Now())
	}
	if request.Until != "" {
		_, f.Until, untilErr = when.Span(request.Until, time.Now())
	}
	if request.Session != "" {
		f.Session, sessionErr = a.sessionID(ctx, request.Session)
	}
	if request.AllProjects || request.Session != "" {
		f.Project = ""
	}
	if request.File != "" {
		f.File = a.filePath(p.Checkout, request.File)
	}
	if request.ExceptOpenPrompt {
		f.ExceptID, promptErr = a.openPrompt(ctx, p)
	}
	return f, errors.Join(sinceErr, untilErr, sessionErr, promptErr)
}

func parseKind(name string) (index.Kind, error) {
	kind := index.Kind(strings.ToLower(strings.TrimSpace(name)))
	if !slices.Contains(index.Kinds(), kind) {
		return "", fmt.Errorf("%q is not a kind; use one of: %s", name, strings.Trim(fmt.Sprint(index.Kinds()), "[]"))
	}
	return kind, nil
}

// filePath words a path as rows do. A name that is no file here stays as typed, and matches the end of a path.
func (a *App) filePath(c ancestry.Checkout, path string) string {
	full := a.absolute(path)
	if _, err := os.Lstat(full); err == nil || !filepath.IsLocal(path) {
		if path = c.Relative(full); filepath.IsLocal(path) {
			return "./" + path
		}
	}
	return filepath.Clean(path)
}

func (c Config) absolute(path string) string {
	if !filepath.IsAbs(path) {
		path, _ = filepath.Abs(filepath.Join(cmp.Or(c.Dir, "."), path))
	}
	return filepath.Clean(path)
}

// openPrompt returns the worktree's last prompt if it has no reply yet.
func (a *App) openPrompt(ctx context.Context, p *ancestry.Project) (string, error) {
	prompts, err := query.Newest(ctx, a.ix, query.Filter{Project: p.ID, Worktree: p.Checkout.Root, Kinds: []index.Kind{index.Prompt}}, 1)
	if len(prompts) == 0 || prompts[0].Session == "" {
		return "", err
	}
	replies, err := query.Newest(ctx, a.ix, query.Filter{Session: prompts[0].Session, Kinds: []index.Kind{index.Reply}, Since: prompts[0].Time}, 20)
	if slices.ContainsFunc(replies, func(reply index.Row) bool { return reply.Agent == "" }) {
		return "", err
	}
	return prompts[0].ID, err
}

// requestBehind returns the prompt that led to a row, looking past a bare "yes".
func (a *App) requestBehind(ctx context.Context, row index.Row) (string, error) {
	if row.Session == "" {
		return "", nil
	}
	prompts, err := query.Newest(ctx, a.ix, query.Filter{Session: row.Session, Kinds: []index.Kind{index.Prompt}, Until: row.Time.Add(time.Millisecond)}, 10)
	for _, prompt := range prompts {
		if !words.IsAssent(prompt.Text) {
			return prompt.Text, nil
		}
	}
	return "", err
}
