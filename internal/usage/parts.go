package usage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/identity"
	"github.com/backtrail-dev/backtrail/internal/merges"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A part is what a session did on one branch.
type part struct{ session, branch string }

func partOf(u index.Usage) part { return part{u.Session, u.Branch} }

// partsOf returns the identities of the parts that made some requests, and still have rows.
func partsOf(ctx context.Context, w *workspace.Workspace, project string, sums []index.Usage) (map[part]identity.Session, error) {
	parts := map[part]identity.Session{}
	for _, u := range sums {
		parts[partOf(u)] = identity.Session{}
	}
	var keys []identity.Key
	for p := range parts {
		last, err := query.Newest(ctx, w.Index, query.Filter{Project: project, Session: p.session}, 1)
		if err != nil {
			return nil, err
		}
		for _, row := range last {
			keys = append(keys, identity.Key{Session: p.session, Project: row.Project, Branch: p.branch})
		}
	}
	identities, err := identity.Of(ctx, w, keys)
	for i, s := range identities {
		parts[part{s.ID, keys[i].Branch}] = s
	}
	return parts, err
}

// byPullRequest goes by the request's branch if a merge is known to be of that. Otherwise it goes by the part, if that has only one.
func byPullRequest(ctx context.Context, w *workspace.Workspace, project string, sums []index.Usage) (func(index.Usage) string, error) {
	parts, err := partsOf(ctx, w, project, sums)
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
	numbers := map[part]int{}
	for key, s := range parts {
		numbers[key] = onlyNumberOf(s, merged)
	}
	nameSquashes(merged, numbers, p.Checkout.Trunks(ctx))
	return func(u index.Usage) string {
		project, number := parts[partOf(u)].Project, numbers[partOf(u)]
		if project == p.ID {
			number = cmp.Or(merged.NextOf(u.Branch, u.Time).Number, number)
		}
		switch {
		case number == 0:
			return ""
		case project != p.ID:
			return fmt.Sprint(project, "#", number)
		}
		return fmt.Sprint("#", number)
	}, nil
}

// nameSquashes gives a squash the branch on which all of its work was done, unless that is a trunk.
func nameSquashes(merged merges.List, numbers map[part]int, trunks []ancestry.Trunk) {
	branches := map[int][]string{}
	for p, number := range numbers {
		if number != 0 && !slices.Contains(branches[number], p.branch) {
			branches[number] = append(branches[number], p.branch)
		}
	}
	for i, m := range merged {
		of := branches[m.Number]
		if m.Branch == "" && len(of) == 1 && !slices.ContainsFunc(trunks, func(t ancestry.Trunk) bool { return t.Name == of[0] }) {
			merged[i].Branch = of[0]
		}
	}
}

func onlyNumberOf(s identity.Session, merged merges.List) (number int) {
	// The link that a client made is for the whole session.
	if number := merges.NumberInURL(strings.TrimSpace(s.PullRequest)); number > 0 && s.Branches == nil {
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
