package workspace

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/query"
)

// forCache bounds a call into ancestry whose writes only save time later.
func forCache(ctx context.Context) (context.Context, context.CancelFunc) {
	return timeouts.ForGit(timeouts.ShortLock(ctx, cacheWait))
}

// ProjectOf returns the project of a checkout.
func (w *Workspace) ProjectOf(ctx context.Context, c ancestry.Checkout) (*ancestry.Project, error) {
	if w.Broken != nil {
		return nil, w.Broken
	}
	bounded, cancel := forCache(ctx)
	defer cancel()
	p, err := ancestry.Open(bounded, w.Index.DB(), c)
	if err != nil {
		return nil, fmt.Errorf("find the project: %w", index.Classify(err))
	}
	if err := w.finishPartings(ctx); err != nil {
		return nil, fmt.Errorf("part the rows of two projects: %w", index.Classify(err))
	}
	p.Report = func(err error) { w.Log(GitLog, err) }
	p.Edits = func(session, stamp string) (edits []ancestry.Edit) {
		// Without the edits, the turn only waits longer.
		rows, _ := query.Newest(context.WithoutCancel(ctx), w.Index, query.Filter{Session: session, Stamp: stamp, Kinds: []index.Kind{index.Edit}}, 1000)
		for _, row := range slices.Backward(rows) {
			edits = append(edits, ancestry.Edit{Path: row.Path, Lines: []byte(row.Lines)})
		}
		return edits
	}
	return p, nil
}

// GitLog names git's failures in the log. They cost no event, and what failed is tried again.
const GitLog = "git"

// SyncLog names the failures of a sync in the background.
const SyncLog = "sync"

// Project returns the project of the working folder.
func (w *Workspace) Project(ctx context.Context) (*ancestry.Project, error) {
	if w.folderless != "" {
		return ancestry.Named(w.Index.DB(), w.folderless), nil
	}
	p, err := w.ProjectOf(ctx, w.Locate(ctx))
	if err != nil || w.Branch == "" {
		return p, err
	}
	return p.OnBranch(w.Branch)
}

// ProjectFilter selects this project's rows on every branch, or all rows.
func (w *Workspace) ProjectFilter(ctx context.Context, allProjects bool) (query.Filter, error) {
	if allProjects {
		return query.Filter{}, nil
	}
	p, err := w.Project(ctx)
	if err != nil {
		return query.Filter{}, err
	}
	return query.Filter{Project: p.ID}, nil
}

// Visible selects what a checkout sees. With an error the filter is still of use:
// it shows everything if git failed, and what is known so far if time ran out.
func Visible(ctx context.Context, p *ancestry.Project) (query.Filter, error) {
	ctx, cancel := forCache(ctx)
	defer cancel()
	view, err := p.BriefView(ctx)
	return query.Filter{Project: p.ID, Visibility: query.Visibility(view)}, err
}

// Explainer returns a function that says whether a checkout sees a stamp, and why.
func Explainer(ctx context.Context, p *ancestry.Project) func(stamp string) (visible bool, why string) {
	ctx, cancel := forCache(ctx)
	defer cancel()
	return p.Explainer(ctx)
}

// Settle returns the stamp for the worktree as it stands, and ends the session's turn if there is one.
func Settle(ctx context.Context, p *ancestry.Project, session string) (string, error) {
	ctx, cancel := timeouts.ForGit(ctx)
	defer cancel()
	stamp, err := p.Settle(ctx, session, index.Restamp)
	if err != nil {
		return "", fmt.Errorf("settle the turn: %w", index.Classify(err))
	}
	return stamp, nil
}

// PresentStamp stamps a row that belongs to no turn. If git fails, the row goes with its branch and HEAD.
func (w *Workspace) PresentStamp(ctx context.Context, p *ancestry.Project) (string, error) {
	stamp, err := Settle(ctx, p, "")
	if err == nil || errors.Is(err, index.ErrBusy) {
		return stamp, err
	}
	turn := ancestry.Turn{Time: time.Now()}
	return p.Checkout.Provisional(turn), w.Transact(ctx, func(tx *sql.Tx) error { return p.Begin(tx, turn) })
}

// ProjectNamed returns a project by its ID or its folder's name, or the project of a folder. Only the last has a checkout.
func (w *Workspace) ProjectNamed(ctx context.Context, name string) (*ancestry.Project, error) {
	if w.Broken != nil {
		return nil, w.Broken
	}
	ids, err := ancestry.Lookup(w.Index.DB(), name)
	switch {
	case err != nil:
		return nil, err
	case len(ids) == 1:
		return ancestry.Named(w.Index.DB(), ids[0]), nil
	case len(ids) > 1:
		return nil, hint.With(fmt.Errorf("more than one project is called %q", name), "give one of "+strings.Join(ids, ", "))
	case Exists(w.Absolute(name)):
		return w.In(w.Absolute(name)).Project(ctx)
	}
	return nil, hint.With(fmt.Errorf("%q is neither a project nor a folder", name), "`backtrail session list --all-projects` names each session's project")
}
