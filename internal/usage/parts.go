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
	"github.com/backtrail-dev/backtrail/internal/lists"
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
func byPullRequest(ctx context.Context, w *workspace.Workspace, parts map[part]identity.Session) (func(index.Usage) string, error) {
	p, err := w.Project(ctx)
	if err != nil {
		return nil, err
	}
	merged, err := merges.Of(ctx, p.Checkout)
	if err != nil {
		return nil, err
	}
	numbers, trunks := map[part]int{}, p.Checkout.Trunks(ctx)
	isTrunk := func(branch string) bool {
		return slices.ContainsFunc(trunks, func(t ancestry.Trunk) bool { return t.Name == branch })
	}
	for key, s := range parts {
		numbers[key] = onlyNumberOf(s, merged)
		// The link that a client made is for the whole session, so it fits a part only if no other could be meant.
		isOnly := s.Branches == nil || slices.Equal(lists.Without(s.Branches, isTrunk), []string{key.branch})
		if linked := merges.NumberInURL(strings.TrimSpace(s.PullRequest)); linked > 0 && isOnly {
			numbers[key] = linked
		}
	}
	nameSquashes(merged, numbers, isTrunk)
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
func nameSquashes(merged merges.List, numbers map[part]int, isTrunk func(string) bool) {
	branches := map[int][]string{}
	for p, number := range numbers {
		if number != 0 && !slices.Contains(branches[number], p.branch) {
			branches[number] = append(branches[number], p.branch)
		}
	}
	for i, m := range merged {
		of := branches[m.Number]
		if m.Branch == "" && len(of) == 1 && !isTrunk(of[0]) {
			merged[i].Branch = of[0]
		}
	}
}

func onlyNumberOf(s identity.Session, merged merges.List) (number int) {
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
