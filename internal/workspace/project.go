package workspace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/recording"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/query"
)

// forCache bounds a call into ancestry whose writes only save time later.
func forCache(ctx context.Context) (context.Context, context.CancelFunc) {
	return timeouts.ForGit(timeouts.ShortLock(ctx, timeouts.Optional))
}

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

// ProjectOf returns the project of a checkout.
func (w *Workspace) ProjectOf(ctx context.Context, c ancestry.Checkout) (*ancestry.Project, error) {
	bounded, cancel := forCache(ctx)
	defer cancel()
	p, err := ancestry.Open(bounded, w.Index.DB(), c)
	if err != nil {
		return nil, fmt.Errorf("find the project: %w", index.Classify(err))
	}
	if err := w.finishSplits(ctx); err != nil {
		return nil, fmt.Errorf("split the rows of two projects: %w", index.Classify(err))
	}
	p.Report = func(err error) { w.Log(GitLog, err) }
	p.Edits = func(session, stamp string) []ancestry.Edit {
		return w.editsWith(context.WithoutCancel(ctx), session, stamp)
	}
	return p, nil
}

// editsWith returns nothing if the store fails. The turn then only waits longer for its final stamp.
func (w *Workspace) editsWith(ctx context.Context, session, stamp string) (edits []ancestry.Edit) {
	const maxEdits = 1000
	rows, _ := query.Newest(ctx, w.Index, query.Filter{Session: session, Stamp: stamp, Kinds: []index.Kind{index.Edit}}, maxEdits)
	for _, row := range slices.Backward(rows) {
		edits = append(edits, ancestry.Edit{Path: row.Path, Lines: []byte(row.Lines)})
	}
	return edits
}

// ProjectNamed returns a project by its ID or its folder's name, or the project of a folder. Only the last has a checkout.
func (w *Workspace) ProjectNamed(ctx context.Context, name string) (*ancestry.Project, error) {
	ids, err := ancestry.Lookup(w.Index.DB(), name)
	switch {
	case err != nil:
		return nil, fmt.Errorf("find the project %q: %w", name, err)
	case len(ids) == 1:
		return ancestry.Named(w.Index.DB(), ids[0]), nil
	case len(ids) > 1:
		return nil, hint.With(fmt.Errorf("more than one project is called %q", name), "give one of "+strings.Join(ids, ", "))
	case paths.Exists(w.Absolute(name)):
		return w.In(w.Absolute(name)).Project(ctx)
	}
	return nil, hint.With(fmt.Errorf("%q is neither a project nor a folder", name),
		"`backtrail session list --all-projects` names each session's project")
}

// RecordedProject returns the project of the working folder, or [recording.ErrOff].
func (w *Workspace) RecordedProject(ctx context.Context) (*ancestry.Project, error) {
	if recording.IsPaused() {
		return nil, recording.ErrOff
	}
	return w.RecordedProjectOf(ctx, w.Locate(ctx))
}

// RecordedProjectOf returns a checkout's project, or [recording.ErrOff].
func (w *Workspace) RecordedProjectOf(ctx context.Context, c ancestry.Checkout) (*ancestry.Project, error) {
	// This comes first, since finding the project would leave the folder's name in the store.
	if recording.RulesOf(w.Store).IsOffIn(c) {
		return nil, recording.ErrOff
	}
	p, err := w.ProjectOf(ctx, c)
	if err != nil {
		return nil, err
	}
	isDisabled, err := w.Index.Disabled(ctx, p.ID)
	if err != nil {
		return nil, fmt.Errorf("read the project's settings: %w", err)
	}
	if isDisabled {
		return nil, recording.ErrOff
	}
	return p, nil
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

// EmptyNotice says how to begin, if no session of a project is recorded. Otherwise it returns "".
func (w *Workspace) EmptyNotice(ctx context.Context, project string) string {
	rows, err := query.Newest(ctx, w.Index, query.Filter{Project: project, InSession: true}, 1)
	if err != nil || len(rows) > 0 {
		return ""
	}
	return "no session is recorded here yet; `backtrail init` records new ones, and `backtrail import` brings in past ones"
}
