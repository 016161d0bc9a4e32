package gitsync

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/system"
	"github.com/backtrail-dev/backtrail/query"
)

// followClones keeps each remote with the clone that it was set up in, when that has become a project of its own.
func (t *team) followClones() error {
	kin, err := t.p.RelatedClones()
	if err != nil || !slices.ContainsFunc(kin, func(p *ancestry.Project) bool { return p.ID != t.p.ID }) {
		return err
	}
	teams := map[string]*team{}
	for _, p := range kin {
		if teams[p.ID] == nil {
			teams[p.ID] = &team{ctx: t.ctx, w: t.w, p: p}
			if err := teams[p.ID].load(); err != nil {
				return err
			}
		}
	}
	for _, from := range teams {
		for _, r := range slices.Clone(from.Remotes) {
			at := slices.IndexFunc(kin, func(p *ancestry.Project) bool { return folderOfClone(p) == r.Folder })
			if at < 0 || kin[at].ID == from.p.ID {
				continue
			}
			if err := from.handOver(r, teams[kin[at].ID]); err != nil {
				return err
			}
		}
	}
	return nil
}

func repoOf(p *ancestry.Project) git.Repo {
	return git.Repo{Root: p.Checkout.Root, GitDir: p.Checkout.GitDir}
}

func folderOfClone(p *ancestry.Project) string {
	if p.Checkout.GitDir == "" {
		return p.Checkout.Root
	}
	return repoOf(p).Folder()
}

// handOver moves a remote to another project, with its members and what they sent. It may be repeated after a kill.
func (t *team) handOver(r *Remote, to *team) error {
	members := t.membersAt(r)
	for _, m := range members {
		rows, err := query.Oldest(t.ctx, t.w.Index, query.Filter{Project: t.p.ID, Origin: m.ID, Kinds: index.Kinds()}, math.MaxInt32)
		if err != nil {
			return err
		}
		if err := t.w.Index.Move(t.ctx, index.IDs(rows), to.p.ID); err != nil {
			return err
		}
		m.Tip = ""
	}
	t.Remotes = slices.DeleteFunc(t.Remotes, func(other *Remote) bool { return other == r })
	t.Members = slices.DeleteFunc(t.Members, func(m *Member) bool { return m.URL == r.URL })
	if !slices.ContainsFunc(to.Remotes, func(other *Remote) bool { return other.URL == r.URL }) {
		r.IsStale = true
		to.Remotes, to.Members = append(to.Remotes, r), append(to.Members, members...)
		// Without its cache, it is only fetched again.
		_ = system.Rename(t.cacheDir(r), to.cacheDir(r))
	}
	os.Remove(t.proofFile(r))
	if err := to.save(t.saveRemotes, func(tx *sql.Tx) error { return t.dropMembers(tx, r) }); err != nil {
		return fmt.Errorf("hand %s over to %s: %w", r.Label(), to.p.ID, err)
	}
	return errors.Join(system.RemoveAll(t.cacheDir(r)), t.noteAuto(), to.noteAuto())
}
