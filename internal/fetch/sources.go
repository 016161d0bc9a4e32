package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/chunk"
	"github.com/backtrail-dev/backtrail/internal/download"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// Sources lists this project's documents, the newest first, with each site as one. Given a site, it lists that one's pages.
func Sources(ctx context.Context, w *workspace.Workspace, site string) ([]Fetched, error) {
	filter, err := w.ProjectFilter(ctx, false)
	if err != nil {
		return nil, err
	}
	filter.Kinds = []index.Kind{index.Doc}
	groups, err := query.Tally(ctx, w.Index, filter, query.BySource)
	sources, placeOfSite := []Fetched{}, map[string]int{}
	for _, g := range groups {
		filter.Source = g.Key
		first, err := query.Oldest(ctx, w.Index, filter, 1)
		if err == nil && len(first) > 0 && first[0].Session != "" {
			first, err = query.Oldest(ctx, w.Index, filter, math.MaxInt32)
			first = oneCopy(first, "")
			g.Rows = len(first)
		}
		if err != nil {
			return nil, err
		}
		page := storedCopy{first, storedState(ctx, w, filter.Project, g.Key)}
		source := Fetched{Source: g.Key, Title: page.title(), Chunks: g.Rows, Time: g.Last, isShared: len(page.OtherHolders) > 0}
		if page.Checked.After(source.Time) {
			source.Time = page.Checked.UTC()
		}
		for _, holder := range page.holders() {
			if holder == site {
				sources = append(sources, source)
			}
			if holder == "" || site != "" {
				continue
			}
			if _, isListed := placeOfSite[holder]; !isListed {
				placeOfSite[holder], sources = len(sources), append(sources, Fetched{Source: holder})
			}
			sources[placeOfSite[holder]].addPage(source)
		}
	}
	return sources, err
}

// oneCopy returns the chunks of one fetch: that with an ID, or else the newest.
// What the agent's own fetch tool said of a page counts only if there is no copy of the page itself.
func oneCopy(rows []index.Row, id string) []index.Row {
	if own := lists.Keep(rows, func(row index.Row) bool { return row.Session == "" }); len(own) > 0 {
		rows = own
	}
	if len(rows) == 0 {
		return nil
	}
	chosen := rows[len(rows)-1]
	if at := slices.Index(index.IDs(rows), id); at >= 0 {
		chosen = rows[at]
	}
	return lists.Keep(rows, func(row index.Row) bool {
		isSameCall := row.Session == "" || row.Time.Equal(chosen.Time)
		return row.Session == chosen.Session && row.Origin == chosen.Origin && row.Stamp == chosen.Stamp && isSameCall
	})
}

// addPage counts a page into its site, which is titled after its own page, or else the one with the shortest address.
func (site *Fetched) addPage(page Fetched) {
	if site.Pages == 0 || page.Source == site.Source || site.top != site.Source && len(page.Source) < len(site.top) {
		site.Title, site.top = page.Title, page.Source
	}
	if page.Time.After(site.Time) {
		site.Time = page.Time
	}
	site.Pages, site.Chunks = site.Pages+1, site.Chunks+page.Chunks
}

// A Chunk is a passage of a document, with the headings above it.
type Chunk struct {
	ID, Heading, Text string
	Format            download.Format
}

// Read returns the copy of a document that the checkout sees, or else the copy that has the chunk with an ID.
func Read(ctx context.Context, w *workspace.Workspace, source, id string) (title string, chunks []Chunk, err error) {
	p, err := w.Project(ctx)
	if err != nil {
		return "", nil, err
	}
	// If git fails, the filter shows everything.
	filter, _ := workspace.Visible(ctx, p)
	filter.Source, filter.Kinds = source, []index.Kind{index.Doc}
	rows, err := query.Oldest(ctx, w.Index, filter, math.MaxInt32)
	if err == nil && (len(rows) == 0 || id != "" && !slices.Contains(index.IDs(rows), id)) {
		filter.Visibility = query.Visibility{}
		rows, err = query.Oldest(ctx, w.Index, filter, math.MaxInt32)
	}
	if err != nil {
		return "", nil, fmt.Errorf("read %s: %w", source, err)
	}
	if source == "" || len(rows) == 0 {
		return "", nil, fmt.Errorf("%q: %w", source, ErrUnknown)
	}
	rows = oneCopy(rows, id)
	format := cmp.Or(storedState(ctx, w, p.ID, source).Format, download.FormatOf(source))
	if rows[0].Session != "" {
		format = download.Markdown
	}
	previous := ""
	for _, row := range rows {
		heading, text, _ := strings.Cut(row.Text, "\n")
		if text = strings.TrimLeft(text, "\n"); format != download.Text {
			text = chunk.WithTableHead(previous, text)
		}
		chunks, previous = append(chunks, Chunk{row.ID, heading, text, format}), text
	}
	return titleOf(rows[0]), chunks, nil
}

// ErrUnknown is returned for a source that was never fetched.
var ErrUnknown = errors.New("no such document is stored")

// Passages returns the chunks of sources that best match text.
func Passages(ctx context.Context, w *workspace.Workspace, sources []Fetched, text string, limit int) (best []query.Hit, err error) {
	filter, err := w.ProjectFilter(ctx, false)
	if err != nil {
		return nil, err
	}
	filter.Kinds = []index.Kind{index.Doc}
	wanted := limit
	if len(sources) == 1 && sources[0].Pages == 0 {
		filter.Source = sources[0].Source
	} else {
		// One search ranks the files of a folder or a site against each other, and leaves room for other documents' hits.
		wanted = 200
	}
	found, err := query.Search(ctx, w.Index, text, filter, wanted)
	best = slices.DeleteFunc(found.Hits, func(hit query.Hit) bool {
		names := append(holdersOf(ctx, w, hit.Row), hit.Source)
		return !slices.ContainsFunc(sources, func(source Fetched) bool { return slices.Contains(names, source.Source) })
	})
	return best[:min(len(best), limit)], err
}
