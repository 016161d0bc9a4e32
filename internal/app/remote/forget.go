package remote

import (
	"context"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
)

// OnlySent is what remotes hold from this store and the store itself does not, as after a prune.
type OnlySent struct {
	Rows []index.Row
	// Titles are those of the rows' sessions, as [index.Index.Titles] words them.
	Titles []index.Row
	// searched holds, by project and address, the commit that was read.
	searched map[string]map[string]string
}

// FindOnlySent reads the caches of a project's remotes, or of all projects'. It does not use the network.
func FindOnlySent(ctx context.Context, w *workspace.Workspace, here *ancestry.Project, everywhere bool) (OnlySent, error) {
	found := OnlySent{searched: map[string]map[string]string{}}
	unmigrated, err := w.Index.Bookmark(ctx, format2Bookmark(here.ID))
	if err == nil && (unmigrated != "" || workspace.Exists(folderOf(w))) {
		// This brings the list of remotes up to date.
		err = withTeamOf(ctx, w, here, func(*team) error { return nil })
	}
	if err != nil {
		return found, err
	}
	projects, err := w.Column(ctx, "SELECT DISTINCT project FROM sync_remotes WHERE project = ? OR ?", here.ID, everywhere)
	if err != nil {
		return found, err
	}
	for _, id := range projects {
		found.searched[id] = map[string]string{}
		if err := withTeamOf(ctx, w, ancestry.Named(w.Index.DB(), id), found.search); err != nil {
			return found, err
		}
	}
	return found, nil
}

func (found *OnlySent) search(t *team) error {
	for _, r := range t.Remotes {
		b, err := t.cachedBase(r)
		if err != nil {
			return err
		}
		found.searched[t.p.ID][r.URL] = b.commit
		err = t.eachSegment(b, func(s segment) error {
			absent, err := t.findAbsent(r, b, s.rows)
			found.Rows = append(found.Rows, absent.carried...)
			for _, row := range absent.carried {
				if title := s.sessions[row.Session].Title; title != "" {
					found.Titles = append(found.Titles, index.Row{
						ID: index.TitleKey(row.Session), Text: title, Session: row.Session, Project: row.Project, Time: row.Time,
					})
				}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// IsSynced reports whether any remote is set up.
func (found OnlySent) IsSynced() bool { return len(found.searched) > 0 }

// NoteForget records what a forget has searched. If a remote turns out to hold something else,
// the next sync takes back every older row there that the store lacks, since the user may have meant it.
func (found OnlySent) NoteForget(ctx context.Context, w *workspace.Workspace) error {
	for project, searched := range found.searched {
		err := withTeamOf(ctx, w, ancestry.Named(w.Index.DB(), project), func(t *team) error {
			for _, r := range t.Remotes {
				tip := searched[r.URL]
				if !r.ForgotAt.IsZero() && r.SearchedTip != tip {
					// An earlier forget has not seen this commit.
					tip = ""
				}
				r.ForgotAt, r.SearchedTip = time.Now(), tip
			}
			return t.save()
		})
		if err != nil {
			return err
		}
	}
	return nil
}
