package search

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/fate"
	"github.com/backtrail-dev/backtrail/internal/history"
	"github.com/backtrail-dev/backtrail/internal/identity"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/remedy"
	"github.com/backtrail-dev/backtrail/internal/sessionid"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// annotate adds to each hit what a reader would ask next: whose it is, and what became of it.
func annotate(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, hits []Hit, filter query.Filter) error {
	rows := make([]index.Row, len(hits))
	for i, hit := range hits {
		rows[i] = hit.whole
	}
	// Fates mostly wait for git, so the rest is looked up meanwhile.
	fates := fate.Start(ctx, w, p, rows, filter.Visibility.Known)
	err := addFromStore(ctx, w, p.ID, p.Checkout.Root, hits, filter)
	fateOf := fates.Wait()
	for i := range hits {
		hits[i].Fate = fateOf[hits[i].ID]
	}
	return err
}

// addFromStore looks up what the store itself knows of each hit.
func addFromStore(ctx context.Context, w *workspace.Workspace, project, root string, hits []Hit, filter query.Filter) (err error) {
	first := map[string]*Hit{"": {}}
	for i := range hits {
		hit, row := &hits[i], hits[i].whole
		if known := first[row.Session]; known != nil {
			hit.Title, hit.ShortSession = known.Title, known.ShortSession
		} else {
			first[row.Session], hit.ShortSession = hit, sessionid.Short(ctx, w.Index, row.Session)
			if hit.Title, err = identity.Title(ctx, w.Index, row.Session); err != nil {
				return err
			}
		}
		hit.Changed = row.Project == project && root != "" && capture.ChangedSince(root, row)
		switch {
		case row.Kind == index.Doc:
			// A chunk's first line is its heading path.
			heading, _, _ := strings.Cut(row.Text, "\n")
			hit.Heading = plain.Cut(strings.TrimLeft(heading, "# "), 200)
		case row.Kind == index.Failure && row.Session != "":
			hit.FixedBy, err = fixOf(ctx, w, row, filter.Visibility)
		case filter.File != "":
			var turn history.Turn
			turn, err = history.TurnOf(ctx, w, row)
			hit.Request = turn.Request
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func fixOf(ctx context.Context, w *workspace.Workspace, failure index.Row, visible query.Visibility) (string, error) {
	following, err := query.Oldest(ctx, w.Index,
		query.Filter{Session: failure.Session, Since: failure.Time, Visibility: visible}, remedy.Reach)
	if found, ok := remedy.Find(failure, following); ok {
		return found.Steps(), err
	}
	return "", err
}

// withWriters puts first, if the query is a commit's id, an edit from each conversation that wrote the commit.
func withWriters(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, request Request, hits []query.Hit) []query.Hit {
	id := strings.ToLower(strings.TrimSpace(request.Query))
	anyFilter := cmp.Or(request.Since, request.Until, request.Session, request.File, request.Branch, request.Client, request.Author)
	isNarrowed := len(request.Kinds) > 0 || anyFilter != ""
	if len(id) < 7 || strings.Trim(id, "0123456789abcdef") != "" || isNarrowed || p.Checkout.Head == "" {
		return hits
	}
	// A word that only looks like an id is an error here, and still a word.
	explanation, _ := history.Why(ctx, w.In(p.Checkout.Root), id)
	var writers []query.Hit
	for _, answer := range explanation.Answers {
		if row, err := query.Get(ctx, w.Index, answer.ID); err == nil {
			hit := query.Hit{
				Row: row, Repeats: 1, Snippet: plain.Cut(cmp.Or(row.Path, "the commit")+", for: "+plain.Line(answer.Request), 240),
			}
			if len(hits) > 0 {
				hit.Score = hits[0].Score
			}
			writers = append(writers, hit)
		}
	}
	all := append(writers, slices.DeleteFunc(hits, func(hit query.Hit) bool {
		return slices.ContainsFunc(writers, func(c query.Hit) bool { return c.ID == hit.ID })
	})...)
	return all[:min(len(all), request.Limit)]
}
