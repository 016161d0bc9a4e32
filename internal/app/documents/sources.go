package documents

import (
	"context"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// Sources lists this project's documents, the newest first.
func Sources(ctx context.Context, w *workspace.Workspace) ([]Fetched, error) {
	filter, err := w.ProjectFilter(ctx, false)
	if err != nil {
		return nil, err
	}
	filter.Kinds = []index.Kind{index.Doc}
	groups, err := query.Tally(ctx, w.Index, filter, query.BySource)
	sources := []Fetched{}
	for _, g := range groups {
		source := Fetched{Source: g.Key, Chunks: g.Rows, Time: g.Last}
		if checked := storedState(ctx, w, filter.Project, g.Key).Checked; checked.After(source.Time) {
			source.Time = checked.UTC()
		}
		filter.Source = g.Key
		first, err := query.Oldest(ctx, w.Index, filter, 1)
		if err != nil {
			return nil, err
		}
		for _, chunk := range first {
			source.Title = titleOf(chunk)
		}
		sources = append(sources, source)
	}
	return sources, err
}

// Passages returns the chunks of sources that best match text.
func Passages(ctx context.Context, w *workspace.Workspace, sources []Fetched, text string, limit int) (best []query.Hit, err error) {
	filter, err := w.ProjectFilter(ctx, false)
	if err != nil {
		return nil, err
	}
	filter.Kinds = []index.Kind{index.Doc}
	wanted := limit
	if len(sources) == 1 {
		filter.Source = sources[0].Source
	} else {
		// One search ranks a folder's files against each other, and leaves room for other documents' hits.
		wanted = 200
	}
	found, err := query.Search(ctx, w.Index, text, filter, wanted)
	best = slices.DeleteFunc(found.Hits, func(hit query.Hit) bool {
		return !slices.ContainsFunc(sources, func(source Fetched) bool { return source.Source == hit.Source })
	})
	return best[:min(len(best), limit)], err
}
