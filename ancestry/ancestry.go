// Package ancestry makes memory follow git. It says which project a folder
// belongs to, how to stamp a row, and which stamps a checkout sees.
//
// A row's stamp names a piece of work: a commit, or a draft of uncommitted lines. Commit ids do not survive a rewrite,
// so the hashes of each work's lines are kept too. A later commit that has those lines carries the work.
// A trunk is a branch that others start from, and any other branch is a topic.
//
// A checkout sees HEAD's ancestors, its topic, its uncommitted drafts, and all work that is linked to those (view.go).
// The rules, which docs/visibility.md explains to users, are in these files:
//
//	Stamp             stamp.go      New uncommitted lines make a draft. Otherwise the work is HEAD.
//	Turn              assign.go     A turn's stamp is provisional while it runs, and final once it ends (finalize.go).
//	Catch up          catchup.go    Commits that a topic gained between two calls become its work.
//	Carry, Undo       carry.go      Work links to a later commit that has half of its lines.
//	Overwrite         overwrite.go  Work links to later work that removes half of its lines.
//	Follow, Fall back follow.go     Work with no link goes with its neighbour on a topic, and with its HEAD on a trunk.
//	Reset             reset.go      A reset drops work from its topic.
//	Arrive            past.go       Work from an old transcript is seen where its lines are.
//
// Start with [Locate] and [Open]. Stamp rows with [Project.Settle], and pass
// the result of [Project.View] to a search.
//
// The package only reads the repository. A context's deadline bounds its git
// processes, and progress made before the deadline is kept for the next call.
package ancestry

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git"
)

// A Project is a repository, seen from one of its checkouts.
type Project struct {
	// ID is the same in every worktree and clone that shares a store.
	ID       string
	Checkout Checkout

	// Report, if set, is called with git's failures that only put something off until the next call.
	Report func(error)
	// Edits, if set, returns the edits among a session's rows with a stamp, oldest first.
	// They stand in for the worktree when git cannot compare it.
	Edits func(session, stamp string) []Edit

	// actual is the checkout itself, in a project from OnBranch.
	actual *Project
	db     *sql.DB
	// These are read once for all of an import.
	onTrunk   git.CommitSet
	questions int
	trunks    []string
	headLog   []git.Move
	timelines map[string]*timeline
}

// An Edit is one change to a file, with eight bytes for each line as a row keeps them.
type Edit struct {
	Path  string
	Lines []byte
}

func (p *Project) report(err error) {
	if err != nil && p.Report != nil {
		p.Report(err)
	}
}

// Open finds the project that a checkout belongs to, or starts a new one.
// db must hold the tables of schema.sql. It may be read-only.
func Open(ctx context.Context, db *sql.DB, c Checkout) (*Project, error) {
	id, err := identify(ctx, db, c)
	if err != nil {
		return nil, err
	}
	p := &Project{ID: id, Checkout: c, db: db}
	return p, p.nameTopic()
}

func (p *Project) nameTopic() (err error) {
	if p.Checkout.Topic == unknownTopic {
		p.Checkout.Topic, err = p.topicByName(p.Checkout.Branch)
	}
	return err
}

// Commit returns the commit that a stamp is, or that its draft stands on. A draft's stamp is that commit, a plus and a hash.
func Commit(stamp string) string {
	commit, _, _ := strings.Cut(stamp, "+")
	return commit
}

func short(stamp string) string { return stamp[:min(len(stamp), 7)] }

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:6])
}
