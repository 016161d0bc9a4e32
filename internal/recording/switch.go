package recording

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// SetRecording turns recording on or off for this project and all that lies below its folder, and returns that folder.
func SetRecording(ctx context.Context, w *workspace.Workspace, on bool) (string, error) {
	p, err := w.Project(ctx)
	if err != nil {
		return "", err
	}
	if err := w.RetireRules(ctx); err != nil {
		return "", err
	}
	return p.Checkout.Root, errors.Join(setRules(w, on, workspace.FoldersOf(p.Checkout)...),
		w.Index.SetDisabled(ctx, p.ID, !on), w.Spool().SetOff(p.ID, p.Checkout.Root, !on))
}

// SetRecordingEverywhere says whether a folder that has no rule of its own is recorded.
func SetRecordingEverywhere(ctx context.Context, w *workspace.Workspace, on bool) error {
	if err := w.RetireRules(ctx); err != nil {
		return err
	}
	return setRules(w, on, workspace.Everywhere)
}

func setRules(w *workspace.Workspace, on bool, folders ...string) error {
	rules, err := w.Rules()
	if err != nil {
		return err
	}
	for _, folder := range folders {
		if wasOn, isRuled := rules[folder]; !on && (wasOn || !isRuled) {
			// Exceptions to an earlier rule are no exceptions to this one.
			maps.DeleteFunc(rules, func(below string, on bool) bool { return on && workspace.IsWithin(below, folder) })
		}
		delete(rules, folder)
		if !on || rules.IsOff(folder) {
			rules[folder] = on
		}
	}
	return w.SaveRules(rules)
}

// A Rule says whether a folder with all below it is recorded, or a project wherever it is checked out.
type Rule struct {
	Folder, Project string
	IsOn            bool
}

// Rules lists the rules, the widest first.
func Rules(ctx context.Context, w *workspace.Workspace) (list []Rule, err error) {
	rules, err := w.Rules()
	if err != nil {
		return nil, err
	}
	for _, folder := range slices.Sorted(maps.Keys(rules)) {
		list = append(list, Rule{Folder: folder, IsOn: rules[folder]})
	}
	projects, err := w.Index.DisabledProjects(ctx)
	for _, project := range projects {
		list = append(list, Rule{Project: project})
	}
	return list, err
}
