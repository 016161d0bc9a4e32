// Package remote carries a project's memory over git remotes.
//
// Each store is a member, and writes one ref: refs/backtrail/MEMBER. Its commit holds
//
//	member.json          the author, the level and the project's marks
//	1/rows-N.jsonl       the shared ones among 256 consecutive rows, as export writes them
//	1/guides-N.jsonl     the same for snapshots
//	1/topic-ID.jsonl     the git work of a topic branch that some of those rows are on
//
// where 1 is the format. A sync adds a commit with the segments that changed, and the others
// read only those. If anything was taken back, it starts a new history in place of the old
// one, and the others then compare all that they hold from that member with all that it sends.
package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/internal/git"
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

const (
	refPrefix = "refs/backtrail/"
	format    = 1
)

// A Remote is what a store remembers of one remote of a project.
type Remote struct {
	// Name is the clone's own name for it, if it was given by one. URL has no password.
	Name, URL string
	Level     Level
	IsAuto    bool
	Synced    time.Time
	Members   map[string]*Member

	// Self is this store's name as a member. Tip is what it last pushed, and Attempts what it may have pushed since.
	Self, Tip string
	Attempts  []string
	// SentLevel is the level of what it last pushed.
	SentLevel Level
	// Dirty are the segments that may have changed since. After IsStale, any may have.
	Dirty   map[string]bool
	IsStale bool
	// NeedsScrub is set while the cache may hold text that was taken back.
	NeedsScrub bool
}

// Label is what to call a remote.
func (r *Remote) Label() string { return cmp.Or(r.Name, r.URL) }

// A Member is another store on a remote.
type Member struct {
	Author string
	Level  Level
	// Tip is the last of its commits that was read in full, and Read when that was.
	Tip  string
	Read time.Time
	// HasRows is set from before the first of its rows is stored.
	HasRows bool
	// IsShadowed is set if some of its rows were left out because another member had sent them.
	IsShadowed bool
	// IsApart is set if it belongs to another project.
	IsApart bool
	// IsNewer is set if it has segments that a later version can read.
	IsNewer bool
}

func newMemberName() string { return strings.ToLower(rand.Text()[:16]) }

// A team is a project with its remotes, held under a lock.
type team struct {
	ctx context.Context
	w   *workspace.Workspace
	p   *ancestry.Project
	state
	// saved is the state as the store has it.
	saved string
}

type state struct {
	Remotes []*Remote
	// Searched says how far the pushed commits have been searched for edits.
	Searched struct {
		Tips []string
		Row  int64
	}
}

func folderOf(w *workspace.Workspace) string { return w.Store + ".sync" }

// withTeam does work while no other sync of the store runs.
func withTeam(ctx context.Context, w *workspace.Workspace, work func(*team) error) error {
	p, err := w.Project(ctx)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folderOf(w), 0o700); err != nil {
		return err
	}
	lock, err := os.OpenFile(filepath.Join(folderOf(w), "lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	t := &team{ctx: ctx, w: w, p: p}
	t.saved, err = w.Index.Bookmark(ctx, t.stateName())
	if err == nil && t.saved != "" {
		err = json.Unmarshal([]byte(t.saved), &t.state)
	}
	if err != nil {
		return fmt.Errorf("read the remotes: %w", err)
	}
	return work(t)
}

func (t *team) stateName() string { return "sync " + t.p.ID }

func (t *team) repo() git.Repo { return git.At(t.p.Checkout.Root) }

// save stores the state, together with any further steps.
func (t *team) save(steps ...func(*sql.Tx) error) error {
	value, err := json.Marshal(t.state)
	if err != nil || string(value) == t.saved && len(steps) == 0 {
		return err
	}
	t.saved = string(value)
	return t.w.Transact(t.ctx, func(tx *sql.Tx) error {
		for _, step := range steps {
			if err := step(tx); err != nil {
				return err
			}
		}
		return index.SetBookmark(tx, t.stateName(), t.saved)
	})
}

func (t *team) cacheDir(r *Remote) string {
	return filepath.Join(folderOf(t.w), index.Key(t.p.ID, r.URL)+".git")
}
