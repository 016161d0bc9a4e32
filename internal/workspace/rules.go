package workspace

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/hint"
)

// Everywhere is the folder of the rule that holds where no other does.
const Everywhere = "/"

// Rules say for folders whether what lies in and below them is recorded. The nearest one holds.
// They are kept beside the store, so that they hold while it cannot be read.
type Rules map[string]bool

func (w *Workspace) rulesPath() string { return w.Store + ".recording" }

// Rules returns the rules. If their file cannot be read, nothing is recorded: it may have said so.
func (w *Workspace) Rules() (Rules, error) {
	rules := Rules{}
	data, err := os.ReadFile(w.rulesPath())
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return rules, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &rules)
	}
	if err != nil {
		return Rules{Everywhere: false}, hint.With(fmt.Errorf("%s cannot be read, so nothing is recorded: %w", w.rulesPath(), err), "correct or delete that file")
	}
	return rules, nil
}

// SaveRules replaces the rules, whole or not at all.
func (w *Workspace) SaveRules(rules Rules) error {
	data, err := json.MarshalIndent(rules, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(w.rulesPath(), append(data, '\n'), 0o600, renameio.WithTempDir(filepath.Dir(w.Store)))
}

// IsOff reports whether the nearest rule for any of folders is one that turns recording off.
func (r Rules) IsOff(folders ...string) bool {
	nearest, isOn := "", true
	for ruled, on := range r {
		covers := ruled == Everywhere || slices.ContainsFunc(folders, func(folder string) bool { return IsWithin(folder, ruled) })
		if covers && (len(ruled) > len(nearest) || len(ruled) == len(nearest) && !on) {
			nearest, isOn = ruled, on
		}
	}
	return !isOn
}

// IsWithin reports whether path is folder or lies below it.
func IsWithin(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

// FoldersOf returns where a checkout lies. A linked worktree goes with its clone too.
func FoldersOf(c ancestry.Checkout) []string {
	return slices.Compact([]string{c.Root, git.Repo{Root: c.Root, GitDir: c.GitDir}.MainWorktree()})
}

// IsOffIn reports whether a rule turns recording off in a checkout.
func (w *Workspace) IsOffIn(c ancestry.Checkout) bool {
	// doctor tells of rules that cannot be read.
	rules, _ := w.Rules()
	return len(rules) > 0 && rules.IsOff(FoldersOf(c)...)
}

// HasLeftOff reports whether a session that was launched where recording is off has moved to where it is on only by default.
func (w *Workspace) HasLeftOff(launch, now ancestry.Checkout) bool {
	rules, _ := w.Rules()
	isAskedFor := slices.ContainsFunc(FoldersOf(now), func(folder string) bool {
		for ruled, on := range rules {
			if on && IsWithin(folder, ruled) {
				return true
			}
		}
		return false
	})
	return rules.IsOff(FoldersOf(launch)...) && !isAskedFor
}
