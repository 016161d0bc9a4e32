package trace

import (
	"context"
	"slices"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// Carried returns the IDs of this store's own edits that some commits hold at least half of, by their sessions.
func Carried(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, commits []string) (map[string][]string, error) {
	t, edits := newTracer(ctx, w, p), map[string][]string{}
	held := map[*edit]lines.Set{}
	for some := range slices.Chunk(commits, 200) {
		credits, err := t.creditAll(some)
		if err != nil {
			return nil, err
		}
		for _, c := range credits {
			for line, holders := range c.holders {
				for _, e := range holders {
					if e.Author == "" && c.names(e.Session) {
						held[e] = append(held[e], line)
					}
				}
			}
		}
	}
	for e, found := range held {
		// A renamed file's lines differ from the edit's own, so they are counted and not compared.
		if slices.Sort(found); 2*len(slices.Compact(found)) >= len(e.added) {
			edits[e.Session] = append(edits[e.Session], e.ID)
		}
	}
	return edits, nil
}
