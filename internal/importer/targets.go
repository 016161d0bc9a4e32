package importer

import (
	"context"
	"fmt"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/recording"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// A target is a project that rows are going to.
type target struct {
	project    *ancestry.Project
	isDisabled bool
	// folders are those whose recording rules apply to it. It is nil until they are needed.
	folders []string
	// stamps are those that ancestry knows or is about to. unsaved has the records of the latter, which saveWork stores.
	stamps   map[string]bool
	unsaved  []ancestry.Record
	saveWork func(context.Context, []ancestry.Record) error
}

func newTarget(p *ancestry.Project) *target {
	return &target{project: p, stamps: map[string]bool{}, saveWork: p.Import}
}

// targets finds the project of each checkout, or of each name, once.
type targets struct {
	w     *workspace.Workspace
	known map[targetKey]*target
}

// A targetKey has either a checkout's root, or a project's name and fingerprints.
type targetKey struct{ root, name, fingerprints string }

func newTargets(w *workspace.Workspace) *targets { return &targets{w, map[targetKey]*target{}} }

func (ts *targets) ofCheckout(ctx context.Context, c ancestry.Checkout) (*target, error) {
	return ts.find(ctx, targetKey{root: c.Root}, func() (*ancestry.Project, error) {
		if recording.RulesOf(ts.w.Store).IsOffIn(c) {
			// Finding the project would leave the folder's name in the store.
			return &ancestry.Project{Checkout: c}, nil
		}
		return ts.w.ProjectOf(ctx, c)
	})
}

// named finds the project that a row names by its ID, its folder's name or its path. No name means the working folder's.
func (ts *targets) named(ctx context.Context, name string, fingerprints []string) (*target, error) {
	return ts.find(ctx, targetKey{name: name, fingerprints: strings.Join(fingerprints, " ")}, func() (*ancestry.Project, error) {
		if paths.IsAbs(name) {
			return ts.w.ProjectOf(ctx, ancestry.Locate(ctx, name))
		}
		if name == "" || len(fingerprints) == 0 {
			// This also makes the working folder's project known by its name.
			here, err := ts.w.Project(ctx)
			if err != nil || name == "" || name == here.ID {
				return here, err
			}
		}
		return ancestry.Find(ts.w.Index.DB(), name, fingerprints)
	})
}

func (ts *targets) find(ctx context.Context, key targetKey, open func() (*ancestry.Project, error)) (*target, error) {
	if t := ts.known[key]; t != nil {
		return t, nil
	}
	p, err := open()
	if err != nil {
		return nil, err
	}
	isDisabled, err := ts.w.Index.Disabled(ctx, p.ID)
	if err != nil {
		return nil, fmt.Errorf("read the project's settings: %w", err)
	}
	t := newTarget(p)
	t.isDisabled = isDisabled || recording.RulesOf(ts.w.Store).IsOffIn(p.Checkout)
	ts.known[key] = t
	return t, nil
}

// scanHistory looks for the imported work in git now, so that no hook has to.
func (ts *targets) scanHistory(ctx context.Context) {
	scanned := map[string]bool{}
	for _, t := range ts.known {
		if t.project.Checkout.GitDir == "" || len(t.stamps) == 0 || scanned[t.project.ID] {
			continue
		}
		scanned[t.project.ID] = true
		if p, err := ts.w.ProjectOf(ctx, ancestry.Locate(ctx, t.project.Checkout.Root)); err == nil {
			// A failure is logged, and the next call carries on.
			_, _ = p.BriefView(ctx)
		}
	}
}
