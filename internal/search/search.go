// Package search answers the search and show commands.
package search

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/fate"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
	"github.com/backtrail-dev/backtrail/internal/sessionid"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A Request is a search as a person or an agent words it.
type Request struct {
	Query                               string
	Kinds                               []string
	Since, Until, Session, File, Branch string
	Client, Author, Project             string
	AllBranches, AllProjects            bool
	Limit                               int
	// Page and Depth are for a list that grows. If they are set, its first Page hits are those of that limit,
	// and the others come from one ranking of Depth hits, so that a greater Limit only adds to its end.
	Page, Depth int
	// ExceptOpenPrompt leaves out the prompt that the agent is answering.
	ExceptOpenPrompt bool
}

// A Hit is a search hit as JSON shows it.
type Hit struct {
	rowjson.Row
	Snippet    string       `json:"snippet"`
	Highlights []query.Span `json:"-"`
	Score      float64      `json:"score"`
	Repeats    int          `json:"repeats"`
	// Changed is set when the row's file has changed since.
	Changed bool `json:"file_changed,omitempty"`
	// Request is the prompt behind an edit, in a search by file.
	Request string `json:"request,omitempty"`
	// Title is its session's, and ShortSession as much of that session's id as distinguishes it from the others.
	Title        string `json:"title,omitempty"`
	ShortSession string `json:"-"`
	// Heading is where in its document a hit is.
	Heading string `json:"heading,omitempty"`
	// FixedBy is what was done before a failed command passed.
	FixedBy string `json:"fixed_by,omitempty"`
	fate.Fate

	// whole keeps what JSON leaves out of the row.
	whole index.Row
}

// A Result is hits, and notices that are no part of them.
type Result struct {
	Hits    []Hit
	Notices []string
	// Hidden counts the hits on other branches, when there are few here. Otherwise it counts
	// those that would be among the first here, and HiddenAreGood is set.
	Hidden        int
	HiddenAreGood bool
}

const (
	// DefaultLimit is how many hits a search returns by default.
	DefaultLimit = 10
	// fewHits is when other branches are worth a look.
	fewHits = 3
	// MaxHidden is where counting their hits stops.
	MaxHidden = 50
)

// Search searches history and documents.
func Search(ctx context.Context, w *workspace.Workspace, request Request) (result Result, err error) {
	if request.Limit < 1 {
		return result, fmt.Errorf("the limit is %d, and must be 1 or more", request.Limit)
	}
	p, err := searchedProject(ctx, w, request)
	if err != nil {
		return result, err
	}
	filter, err := filterOf(ctx, w, p, request)
	if err != nil {
		return result, err
	}
	if filter.Project != "" && p.Checkout.Root != "" && !request.AllBranches && request.Branch == "" {
		scope, err := workspace.Visible(ctx, p)
		filter.Visibility = scope.Visibility
		if err != nil {
			filter.Visibility = query.Visibility{}
			result.Notices = append(result.Notices, "showing every branch, because "+plain.Cut(plain.Line(err.Error()), 200))
		}
	}
	filter.Spellings = map[string][]string{}
	found, err := findGrowing(ctx, w, request, filter)
	if err != nil {
		return result, err
	}
	if len(found.Hits) == 0 {
		result.Notices = append(result.Notices, unknownFilters(ctx, w, filter)...)
	}
	for _, c := range found.Corrections {
		result.Notices = append(result.Notices, fmt.Sprintf("nothing matches %q; searched for %q instead", c.Typed, c.Used))
	}
	if len(found.Unknown) > 0 {
		result.Notices = append(result.Notices,
			fmt.Sprintf("nothing matches %q; the hits are for the other words", strings.Join(found.Unknown, " ")))
	}
	if found.IsWeak {
		result.Notices = append(result.Notices, "nothing matches well: the best hits lack the rarer words")
	}
	result.Hits = HitsOf(withWriters(ctx, w, p, request, found.Hits))
	if err := annotate(ctx, w, p, result.Hits, filter); err != nil {
		return result, err
	}
	if filter.Visibility.Known && len(found.Hits) < min(fewHits, request.Limit) {
		result.Hidden, err = countHidden(ctx, w, request, filter)
	} else {
		result.Hidden, result.HiddenAreGood = found.GoodHidden, found.GoodHidden > 0
	}
	return result, err
}

func searchedProject(ctx context.Context, w *workspace.Workspace, request Request) (*ancestry.Project, error) {
	if request.Project == "" {
		return w.Project(ctx)
	}
	if request.AllProjects {
		return nil, errors.New("give one project or all of them, not both")
	}
	return w.ProjectNamed(ctx, request.Project)
}

// HitsOf returns hits as JSON shows them.
func HitsOf(found []query.Hit) []Hit {
	hits := make([]Hit, len(found))
	for i, hit := range found {
		hits[i] = Hit{
			Row: rowjson.Of(hit.Row), Snippet: hit.Snippet, Highlights: hit.Highlights, Score: hit.Score,
			Repeats: hit.Repeats, whole: hit.Row,
		}
	}
	return hits
}

// find puts a file's edits before its reads, of which the last is enough.
func find(ctx context.Context, w *workspace.Workspace, request Request, filter query.Filter) (query.Result, error) {
	if request.File == "" || len(filter.Kinds) > 0 {
		return query.Search(ctx, w.Index, request.Query, filter, request.Limit)
	}
	filter.Kinds = []index.Kind{index.Edit}
	found, err := query.Search(ctx, w.Index, request.Query, filter, request.Limit)
	if err != nil || len(found.Hits) == request.Limit {
		return found, err
	}
	filter.Kinds = []index.Kind{index.Read}
	read, err := query.Search(ctx, w.Index, request.Query, filter, 1)
	found.Hits = append(found.Hits, read.Hits...)
	return found, err
}

func countHidden(ctx context.Context, w *workspace.Workspace, request Request, filter query.Filter) (int, error) {
	visible := filter.Visibility
	filter.Visibility, request.Limit = query.Visibility{}, MaxHidden+fewHits
	found, err := find(ctx, w, request, filter)
	if err != nil {
		return 0, err
	}
	var ids []string
	for _, hit := range found.Hits {
		ids = append(ids, hit.ID)
	}
	hidden, err := query.Hidden(ctx, w.Index, ids, visible)
	return min(len(hidden), MaxHidden), err
}

// filterOf reads a request's filters. A session is found whatever its branch and project.
func filterOf(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, request Request) (f query.Filter, err error) {
	f = query.Filter{Project: p.ID, Branch: request.Branch, Client: strings.ToLower(request.Client), Author: request.Author}
	f.Kinds, err = index.ParseKinds(request.Kinds)
	if err != nil {
		return f, err
	}
	if err := f.SetPeriod(request.Since, request.Until); err != nil {
		return f, err
	}
	if request.Session != "" {
		f.Session, err = sessionid.Complete(ctx, w.Index, request.Session)
		if err != nil {
			return f, err
		}
	}
	if request.AllProjects || request.Session != "" {
		f.Project = ""
	}
	if request.File != "" {
		f.File = w.FileFilter(p.Checkout, request.File)
	}
	if request.ExceptOpenPrompt {
		f.ExceptID, err = openPrompt(ctx, w, p)
	}
	return f, err
}

// openPrompt returns the worktree's last prompt if it has no reply yet.
func openPrompt(ctx context.Context, w *workspace.Workspace, p *ancestry.Project) (string, error) {
	prompts, err := query.Newest(ctx, w.Index, query.Filter{Project: p.ID, Worktree: p.Checkout.Root, Kinds: []index.Kind{index.Prompt}}, 1)
	if len(prompts) == 0 || prompts[0].Session == "" {
		return "", err
	}
	turn, err := query.Turn(ctx, w.Index, prompts[0], index.Prompt, index.Reply)
	if err != nil || conversation.Split(turn).LastTurn().Reply != nil {
		return "", err
	}
	return prompts[0].ID, nil
}
