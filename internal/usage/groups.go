package usage

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/identity"
	"github.com/backtrail-dev/backtrail/internal/price"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// Unknown is the key of the requests that a grouping cannot place.
const Unknown = "unknown"

// A Request selects and groups tokens, with each field as a person types it.
type Request struct {
	By, Since, Until string
	AllProjects      bool
}

// A Group is the requests with one key.
type Group struct {
	Key string `json:"key"`
	// Title is a session's.
	Title string `json:"title,omitempty"`
	Tokens
}

// A Report has days in order, and any other groups the largest first.
type Report struct {
	Groups []Group
	All    Tokens
}

// Measure groups the tokens of every branch.
func Measure(ctx context.Context, w *workspace.Workspace, request Request) (Report, error) {
	m, err := NewMeter(ctx, w, request)
	if err != nil {
		return Report{}, err
	}
	return m.By(ctx, request.By)
}

// A Meter has the tokens that a request selects, to group them in several ways.
type Meter struct {
	w       *workspace.Workspace
	project string
	sums    []index.Usage
	// parts is nil until it is needed.
	parts map[part]identity.Session
}

// NewMeter reads the tokens. It does not use the request's By.
func NewMeter(ctx context.Context, w *workspace.Workspace, request Request) (*Meter, error) {
	rows, err := w.ProjectFilter(ctx, request.AllProjects)
	if err != nil {
		return nil, err
	}
	if err := rows.SetPeriod(request.Since, request.Until); err != nil {
		return nil, err
	}
	m := &Meter{w: w, project: rows.Project}
	filter := index.UsageFilter{Project: rows.Project, Since: rows.Since, Until: rows.Until}
	if err := w.Index.EachUsageSum(ctx, filter, price.Load().Tiers(), func(u index.Usage) { m.sums = append(m.sums, u) }); err != nil {
		return nil, fmt.Errorf("read the tokens: %w", err)
	}
	return m, nil
}

// By returns one grouping.
func (m *Meter) By(ctx context.Context, by string) (r Report, err error) {
	keyOf, err := m.grouping(ctx, by)
	if err != nil {
		return r, err
	}
	groups := map[string]*Group{}
	for _, u := range m.sums {
		key := cmp.Or(keyOf(u), Unknown)
		if groups[key] == nil {
			groups[key] = &Group{Key: key}
		}
		groups[key].Add(u)
		r.All.Add(u)
	}
	r.Groups = []Group{}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		if by == "session" {
			if groups[key].Title, err = identity.Title(ctx, m.w.Index, key); err != nil {
				return r, err
			}
		}
		r.Groups = append(r.Groups, *groups[key])
	}
	if by != "day" {
		slices.SortStableFunc(r.Groups, func(a, b Group) int { return cmp.Compare(b.Total, a.Total) })
	}
	return r, nil
}

func (m *Meter) grouping(ctx context.Context, by string) (func(index.Usage) string, error) {
	switch by {
	case "day":
		return func(u index.Usage) string { return u.Time.Local().Format(time.DateOnly) }, nil
	case "session":
		return func(u index.Usage) string { return u.Session }, nil
	case "model":
		return func(u index.Usage) string { return u.Model }, nil
	case "client":
		return func(u index.Usage) string { return u.Client }, nil
	case "branch":
		return func(u index.Usage) string { return u.Branch }, nil
	}
	if m.parts == nil {
		var err error
		if m.parts, err = partsOf(ctx, m.w, m.project, m.sums); err != nil {
			return nil, err
		}
	}
	switch by {
	case "status":
		return func(u index.Usage) string { return string(m.parts[partOf(u)].Status) }, nil
	case "pr":
		return byPullRequest(ctx, m.w, m.parts)
	}
	return nil, fmt.Errorf("there is no grouping by %q", by)
}
