package gitsync

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/state"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// OnlySent is what remotes hold from this store and the store itself does not, as after a prune.
type OnlySent struct {
	Rows []index.Row
	// Titles are those of the rows' sessions, as [index.Index.Titles] words them.
	Titles []index.Row
	// searched holds, by project and address, the commit that was read.
	searched map[string]map[string]string
	signs    []string
}

// FindOnlySent reads the caches of a project's remotes, or of all projects'. It does not use the network.
func FindOnlySent(ctx context.Context, w *workspace.Workspace, here *ancestry.Project, everywhere bool) (OnlySent, error) {
	found := OnlySent{searched: map[string]map[string]string{}}
	unmigrated, err := state.Format2Bookmark(ctx, w.Index, format2Bookmark(here.ID))
	if err == nil && (unmigrated != "" || paths.Exists(folderOf(w))) {
		// This brings the list of remotes up to date.
		err = withTeamOf(ctx, w, here, func(*team) error { return nil })
	}
	if err != nil {
		return found, err
	}
	projects, err := w.Index.Column(ctx, "SELECT DISTINCT project FROM sync_remotes WHERE project = ? OR ?", here.ID, everywhere)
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

// A forgetting is what forget has been asked since the last sync. The remote may turn out to hold rows that it could not
// search, as after a restore of the store. The words themselves must not be kept, so it has only signs of them.
type forgetting struct {
	At time.Time `json:",omitzero"`
	// Searched is the commit that every forget has searched, if there is one.
	Searched string `json:",omitempty"`
	// Signs are the beginnings of words or of sessions' ids.
	Signs []string `json:",omitempty"`
}

// anyRow is the sign of a forget that chose its rows in some other way.
const anyRow = ""

// mayMean reports whether a forget that could not look at a row may have meant it.
func (f forgetting) mayMean(b base, row index.Row) bool {
	if f.At.IsZero() || f.Searched == b.commit || !row.Time.Before(f.At) {
		return false
	}
	text := folded(row.Session + " " + row.Text)
	return slices.ContainsFunc(f.Signs, func(sign string) bool { return strings.Contains(text, sign) })
}

// folded drops case and accents, as search does.
func folded(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
}

// NoteWords says what a forget chooses its rows by: words, or a session's id. With none, it could be any row.
func (found *OnlySent) NoteWords(words string) {
	found.signs = nil
	for word := range strings.FieldsFuncSeq(folded(words), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		// Every form of a word begins with these.
		letters := []rune(word)
		found.signs = append(found.signs, string(letters[:min(len(letters), 3)]))
	}
	if len(found.signs) == 0 {
		found.signs = []string{anyRow}
	}
}

// NoteForget records for the next sync what a forget has searched, and for what.
func (found OnlySent) NoteForget(ctx context.Context, w *workspace.Workspace) error {
	for project, searched := range found.searched {
		err := withTeamOf(ctx, w, ancestry.Named(w.Index.DB(), project), func(t *team) error {
			for _, r := range t.Remotes {
				tip := searched[r.URL]
				if !r.Forgot.At.IsZero() && r.Forgot.Searched != tip {
					// An earlier forget has not seen this commit.
					tip = ""
				}
				r.Forgot = forgetting{time.Now(), tip, append(r.Forgot.Signs, found.signs...)}
			}
			return t.save()
		})
		if err != nil {
			return err
		}
	}
	return nil
}
