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
func Measure(ctx context.Context, w *workspace.Workspace, request Request) (r Report, err error) {
	rows, err := w.ProjectFilter(ctx, request.AllProjects)
	if err != nil {
		return r, err
	}
	if err := rows.SetPeriod(request.Since, request.Until); err != nil {
		return r, err
	}
	filter := index.UsageFilter{Project: rows.Project, Since: rows.Since, Until: rows.Until}
	var sums []index.Usage
	if err := w.Index.EachUsageSum(ctx, filter, price.Load().Tiers(), func(u index.Usage) { sums = append(sums, u) }); err != nil {
		return r, fmt.Errorf("read the tokens: %w", err)
	}
	keyOf, err := grouping(ctx, w, request.By, filter.Project, sums)
	if err != nil {
		return r, err
	}
	groups := map[string]*Group{}
	for _, u := range sums {
		key := cmp.Or(keyOf(u), Unknown)
		if groups[key] == nil {
			groups[key] = &Group{Key: key}
		}
		groups[key].Add(u)
		r.All.Add(u)
	}
	r.Groups = []Group{}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		if request.By == "session" {
			if groups[key].Title, err = identity.Title(ctx, w.Index, key); err != nil {
				return r, err
			}
		}
		r.Groups = append(r.Groups, *groups[key])
	}
	if request.By != "day" {
		slices.SortStableFunc(r.Groups, func(a, b Group) int { return cmp.Compare(b.Total, a.Total) })
	}
	return r, nil
}

func grouping(ctx context.Context, w *workspace.Workspace, by, project string, sums []index.Usage) (func(index.Usage) string, error) {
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
	case "status":
		parts, err := partsOf(ctx, w, project, sums)
		return func(u index.Usage) string { return string(parts[partOf(u)].Status) }, err
	case "pr":
		return byPullRequest(ctx, w, project, sums)
	}
	return nil, fmt.Errorf("there is no grouping by %q", by)
}
