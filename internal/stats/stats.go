package stats

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

const activityDays = 30

// Stats say what the store holds.
type Stats struct {
	Store     string `json:"store"`
	SizeBytes int64  `json:"size_bytes"`
	TextBytes int64  `json:"text_bytes"`
	Rows      int    `json:"rows"`
	Spooled   int    `json:"spooled"`
	Sessions  int    `json:"sessions"`
	// Guides counts the guides and briefings that hooks have given to an agent.
	Guides int `json:"guides"`
	// Files are those of this project with the most edits.
	Files    []Count `json:"files"`
	Kinds    []Count `json:"kinds"`
	Projects []Count `json:"projects"`
	// Activity has the last 30 days, oldest first.
	Activity []Count `json:"activity"`
}

// A Count is the rows of one kind, project, file or day.
type Count struct {
	Name string `json:"name"`
	Rows int    `json:"rows"`
}

// Measure counts the whole store.
func Measure(ctx context.Context, w *workspace.Workspace) (Stats, error) {
	s := Stats{Store: w.Store, SizeBytes: w.Size(), Spooled: len(w.Spool().Names())}
	all, today := query.Filter{Kinds: index.Kinds()}, time.Now()
	kinds, kindErr := query.Tally(ctx, w.Index, all, query.ByKind)
	projects, projectErr := query.Tally(ctx, w.Index, all, query.ByProject)
	all.Since = today.AddDate(0, 0, -activityDays)
	days, dayErr := query.Tally(ctx, w.Index, all, query.ByDay)
	for _, kind := range kinds {
		s.Rows, s.TextBytes = s.Rows+kind.Rows, s.TextBytes+kind.Bytes
	}
	s.Kinds, s.Projects = largestFirst(kinds), largestFirst(projects)
	for back := activityDays - 1; back >= 0; back-- {
		day := Count{Name: today.AddDate(0, 0, -back).Format(time.DateOnly)}
		if i := slices.IndexFunc(days, func(g query.Group) bool { return g.Key == day.Name }); i >= 0 {
			day.Rows = days[i].Rows
		}
		s.Activity = append(s.Activity, day)
	}
	return s, cmp.Or(kindErr, projectErr, dayErr, s.addWork(ctx, w))
}

// GuidesGiven names the bookmark that counts them.
const GuidesGiven = "guides given"

func (s *Stats) addWork(ctx context.Context, w *workspace.Workspace) error {
	const mostEdited = 10
	sessions, sessionErr := query.Tally(ctx, w.Index, query.Filter{InSession: true}, query.BySession)
	given, givenErr := w.Index.Bookmark(ctx, GuidesGiven)
	here, hereErr := w.ProjectFilter(ctx, false)
	here.Kinds = []index.Kind{index.Edit}
	files, err := query.Tally(ctx, w.Index, here, query.ByPath)
	s.Sessions, s.Files = len(sessions), largestFirst(files)[:min(len(files), mostEdited)]
	// Before the first guide there is no number.
	s.Guides, _ = strconv.Atoi(given)
	return cmp.Or(sessionErr, givenErr, hereErr, err)
}

func largestFirst(groups []query.Group) []Count {
	counts := make([]Count, len(groups))
	for i, g := range groups {
		counts[i] = Count{g.Key, g.Rows}
	}
	slices.SortFunc(counts, func(a, b Count) int { return cmp.Or(b.Rows-a.Rows, cmp.Compare(a.Name, b.Name)) })
	return counts
}
