// Package disable turns recording off and on again.
package disable

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/recording"
	"github.com/backtrail-dev/backtrail/internal/spool"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// SetHere turns recording on or off for this project and all that lies below its folder, and returns that folder.
func SetHere(ctx context.Context, w *workspace.Workspace, isOn bool) (string, error) {
	p, err := w.Project(ctx)
	if err != nil {
		return "", err
	}
	if err := setRules(ctx, w, isOn, recording.FoldersOf(p.Checkout)...); err != nil {
		return "", err
	}
	// The rules cover folders. The store covers the project in any other clone, and the spool stands in while the store is down.
	if err := w.Index.SetDisabled(ctx, p.ID, !isOn); err != nil {
		return "", fmt.Errorf("store the project's setting: %w", err)
	}
	if err := spool.Beside(w.Store).SetOff(p.ID, p.Checkout.Root, !isOn); err != nil {
		return "", fmt.Errorf("store the setting beside the spool: %w", err)
	}
	return p.Checkout.Root, nil
}

// SetEverywhere says whether a folder that has no rule of its own is recorded.
func SetEverywhere(ctx context.Context, w *workspace.Workspace, isOn bool) error {
	return setRules(ctx, w, isOn, recording.Everywhere)
}

func setRules(ctx context.Context, w *workspace.Workspace, isOn bool, folders ...string) error {
	rules, projects, err := readRules(ctx, w)
	if err != nil {
		return err
	}
	if err := recording.Retire(w.Store, rules, projects); err != nil {
		return err
	}
	for _, folder := range folders {
		rules.Set(folder, isOn)
	}
	return rules.Save(w.Store)
}

// readRules returns the rules for folders, and the projects that are off.
func readRules(ctx context.Context, w *workspace.Workspace) (recording.Rules, []string, error) {
	rules, err := recording.ReadRules(w.Store)
	if err != nil {
		return nil, nil, err
	}
	projects, err := w.Index.DisabledProjects(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("list the projects that are off: %w", err)
	}
	return rules, projects, nil
}

// A Rule says whether a folder with all below it is recorded, or a project wherever it is checked out.
type Rule struct {
	Folder, Project string
	IsOn            bool
}

// List returns the rules, the widest first.
func List(ctx context.Context, w *workspace.Workspace) (list []Rule, err error) {
	rules, projects, err := readRules(ctx, w)
	for _, folder := range slices.Sorted(maps.Keys(rules)) {
		list = append(list, Rule{Folder: folder, IsOn: rules[folder]})
	}
	for _, project := range projects {
		list = append(list, Rule{Project: project})
	}
	return list, err
}
