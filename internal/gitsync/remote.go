// Package gitsync carries a project's memory over git remotes.
//
// Each store is a member, and writes one ref: refs/backtrail/MEMBER. Its commit holds
//
//	member.json          the manifest, and on a second line its signature
//	withdrawn.txt        a keyed hash for each row that was sent and then forgotten
//	1/rows-N.jsonl       the shared ones among 256 consecutive rows, as export writes them
//	1/guides-N.jsonl     the same for snapshots
//	1/topic-ID.jsonl     the git work of a topic branch that some of those rows are on
//
// where 1 is the format. A sync adds a commit with the segments that changed, and the others
// read only those. If anything was taken back, it starts a new history in place of the old
// one, and the others then compare all that they hold from that member with all that it sends.
package gitsync

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/system"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// A Level says what a store sends.
type Level string

// The levels, each of which includes those before it.
const (
	None   Level = "none"
	Notes  Level = "notes"
	Pushed Level = "pushed"
	All    Level = "all"
)

func (l Level) rank() int { return slices.Index([]Level{None, Notes, Pushed, All}, l) }

// needsProof reports whether what goes out depends on the remote's branches.
func (l Level) needsProof() bool { return l == Notes || l == Pushed }

const (
	refPrefix = "refs/backtrail/"
	format    = 1
)

// A Remote is a row of the table sync_remotes; schema.sql says what the fields mean.
type Remote struct {
	Name, URL, Folder, ProofURL string
	Level                       Level
	IsAuto                      bool
	Synced                      time.Time

	Self, Tip string
	Sequence  int64
	Proof     string

	Dirty               map[string]bool
	IsStale, NeedsScrub bool

	Forgot forgetting
}

// Label is what to call a remote.
func (r *Remote) Label() string { return cmp.Or(r.Name, r.URL) }

// A Member is a row of the table sync_members: another store on a remote.
type Member struct {
	ID, URL      string
	Key          string
	Sequence     int64
	Name, Author string
	Level        Level
	Tip          string
	Read         time.Time
	// HasRows is set from before the first of its rows is stored.
	HasRows                      bool
	IsShadowed, IsApart, IsNewer bool
}

// A team is a project with its remotes, held under a lock.
type team struct {
	ctx context.Context
	w   *workspace.Workspace
	p   *ancestry.Project
	key key
	roster
	// saved is the state as the store has it, in JSON.
	saved string
}

func folderOf(w *workspace.Workspace) string { return w.Store + ".sync" }

// withTeam does work on the working folder's project while no other sync of the store runs.
func withTeam(ctx context.Context, w *workspace.Workspace, work func(*team) error) error {
	p, err := w.Project(ctx)
	if err != nil {
		return err
	}
	return withTeamOf(ctx, w, p, work)
}

func withTeamOf(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, work func(*team) error) error {
	if err := system.MakePrivateFolder(folderOf(w)); err != nil {
		return err
	}
	lock, err := os.OpenFile(paths.Join(folderOf(w), "lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := system.Lock(lock); err != nil {
		return err
	}
	t := &team{ctx: ctx, w: w, p: p}
	if err := t.followClones(); err != nil {
		return fmt.Errorf("give each remote to its project: %w", index.Classify(err))
	}
	if err := t.load(); err != nil {
		return fmt.Errorf("read the remotes: %w", index.Classify(err))
	}
	return work(t)
}

func (t *team) repo() git.Repo { return repoOf(t.p) }

func (t *team) cacheDir(r *Remote) string {
	return paths.Join(folderOf(t.w), index.Key(t.p.ID, r.URL)+".git")
}

// proofFile holds the proof of the last sync, which saves reading its commits again.
func (t *team) proofFile(r *Remote) string {
	return paths.Join(folderOf(t.w), index.Key(t.p.ID, r.URL)+".proof")
}

// forgetRemote stops syncing with a remote. Its members stay known, with their keys.
func (t *team) forgetRemote(r *Remote) error {
	t.Remotes = slices.DeleteFunc(t.Remotes, func(other *Remote) bool { return other == r })
	for _, m := range t.membersAt(r) {
		m.Tip = ""
	}
	os.Remove(t.proofFile(r))
	if err := system.RemoveAll(t.cacheDir(r)); err != nil {
		return err
	}
	return t.save()
}
