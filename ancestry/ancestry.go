// Package ancestry makes memory follow git. It says which project a folder
// belongs to, how to stamp a row, and which stamps a checkout sees.
//
// Start with [Locate] and [Open]. Stamp rows with [Project.Settle], and pass
// the result of [Project.View] to a search.
//
// A stamp names a piece of work: a commit, or a draft that is not committed
// yet. Work is visible where a commit that carries it is an ancestor of HEAD.
// Each rule has a name, and a file:
//
//	Stamp, Turn        stamp.go, homes.go
//	Carry, Undo        carry.go
//	Overwrite          overwrite.go
//	Follow, Fall back  visible.go
//	Catch up           catchup.go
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
	"time"
)

// A Project is a repository, seen from one of its checkouts.
type Project struct {
	// ID is the same in every worktree and clone that shares a store.
	ID       string
	Checkout Checkout

	db        *sql.DB
	timelines map[string]*timeline
}

// Open finds the project that a checkout belongs to, or starts a new one.
// db must hold the tables of schema.sql. It may be read-only.
func Open(ctx context.Context, db *sql.DB, c Checkout) (*Project, error) {
	id, err := identify(ctx, db, c)
	if err != nil {
		return nil, err
	}
	p := &Project{ID: id, Checkout: c, db: db}
	if c.Topic == unknownTopic {
		p.Checkout.Topic, err = p.topicByName(c.Branch)
	}
	return p, err
}

// Commit returns the commit that a stamp is, or that its draft stands on.
func Commit(stamp string) string {
	commit, _, _ := strings.Cut(stamp, "+")
	return commit
}

func isCommitID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

func short(stamp string) string { return stamp[:min(len(stamp), 7)] }

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:6])
}

// share gives one step a part of the time that is left, so that the steps after it get some too.
func share(ctx context.Context, part float64) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Duration(float64(time.Until(deadline))*part))
}
