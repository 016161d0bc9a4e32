package usage

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/identity"
	"github.com/backtrail-dev/backtrail/internal/merges"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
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
	keyOf, err := grouping(ctx, w, request.By, filter)
	if err != nil {
		return r, err
	}
	groups := map[string]*Group{}
	err = w.Index.EachUsage(ctx, filter, func(u index.Usage) {
		key := cmp.Or(keyOf(u), Unknown)
		if groups[key] == nil {
			groups[key] = &Group{Key: key}
		}
		groups[key].Add(u)
		r.All.Add(u)
	})
	if err != nil {
		return r, fmt.Errorf("read the tokens: %w", err)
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

func grouping(ctx context.Context, w *workspace.Workspace, by string, filter index.UsageFilter) (func(index.Usage) string, error) {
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
		sessions, err := sessionsOf(ctx, w, filter)
		return func(u index.Usage) string { return string(sessions[u.Session].Status) }, err
	case "pr":
		return byPullRequest(ctx, w, filter)
	}
	return nil, fmt.Errorf("there is no grouping by %q", by)
}

// sessionsOf returns the identities of the sessions that have selected requests, and still have rows.
func sessionsOf(ctx context.Context, w *workspace.Workspace, filter index.UsageFilter) (map[string]identity.Session, error) {
	sessions := map[string]identity.Session{}
	if err := w.Index.EachUsage(ctx, filter, func(u index.Usage) { sessions[u.Session] = identity.Session{} }); err != nil {
		return nil, fmt.Errorf("read the tokens: %w", err)
	}
	var keys []identity.Key
	for id := range sessions {
		last, err := query.Newest(ctx, w.Index, query.Filter{Project: filter.Project, Session: id}, 1)
		if err != nil {
			return nil, err
		}
		for _, row := range last {
			keys = append(keys, identity.Key{Session: id, Project: row.Project})
		}
	}
	identities, err := identity.Of(ctx, w, keys)
	for _, s := range identities {
		sessions[s.ID] = s
	}
	return sessions, err
}

// byPullRequest goes by the request's branch if a merge names that. Otherwise it goes by the session, if that has only one.
func byPullRequest(ctx context.Context, w *workspace.Workspace, filter index.UsageFilter) (func(index.Usage) string, error) {
	sessions, err := sessionsOf(ctx, w, filter)
	if err != nil {
		return nil, err
	}
	p, err := w.Project(ctx)
	if err != nil {
		return nil, err
	}
	merged, err := merges.Of(ctx, p.Checkout)
	if err != nil {
		return nil, err
	}
	ofSession := map[string]int{}
	for id, s := range sessions {
		ofSession[id] = onlyNumberOf(s, merged)
	}
	return func(u index.Usage) string {
		s, number := sessions[u.Session], 0
		if u.Branch == s.Branch {
			number = ofSession[u.Session]
		}
		if s.Project == p.ID {
			number = cmp.Or(merged.NextOf(u.Branch, u.Time).Number, number)
		}
		switch {
		case number == 0:
			return ""
		case s.Project != p.ID:
			return fmt.Sprint(s.Project, "#", number)
		}
		return fmt.Sprint("#", number)
	}, nil
}

func onlyNumberOf(s identity.Session, merged merges.List) (number int) {
	if number := merges.NumberInURL(strings.TrimSpace(s.PullRequest)); number > 0 {
		return number
	}
	for _, commit := range s.Commits {
		switch next := merged.ByCommit(commit.SHA).Number; {
		case number == 0:
			number = next
		case next != 0 && next != number:
			return 0
		}
	}
	return number
}
