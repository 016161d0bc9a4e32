// Package recording says where and when recording is off.
// Its rules are files beside the store, so that they apply even while the store cannot be read.
package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"syscall"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/system"
)

// ErrOff is returned where nothing may be recorded.
var ErrOff = hint.With(errors.New("recording is off here"), "run `backtrail enable`, and unset BACKTRAIL_DISABLE if it is set")

// IsPaused reports whether the environment asks for nothing to be recorded.
func IsPaused() bool {
	value := os.Getenv("BACKTRAIL_DISABLE")
	return value != "" && value != "0" && value != "false"
}

// Everywhere is the folder of the rule that applies where no other does.
const Everywhere = "/"

// Rules say for folders whether what lies in and below them is recorded. The nearest rule applies.
type Rules map[string]bool

func rulesPath(store string) string { return store + ".recording" }

// ReadRules returns a store's rules. If their file cannot be read, it returns an error and rules that record nothing.
func ReadRules(store string) (Rules, error) {
	rules := Rules{}
	data, err := os.ReadFile(rulesPath(store))
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return rules, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &rules)
	}
	if err != nil {
		err = fmt.Errorf("%s cannot be read, so nothing is recorded: %w", rulesPath(store), err)
		return Rules{Everywhere: false}, hint.With(err, "correct or delete that file")
	}
	return rules.spelled(), nil
}

// spelled returns the rules with their folders as the disk spells them now. Of two for one folder, off wins.
func (r Rules) spelled() Rules {
	rules := Rules{}
	for folder, isOn := range r {
		folder = paths.Spelled(paths.Native(folder))
		wasOn, isRuled := rules[folder]
		rules[folder] = isOn && (wasOn || !isRuled)
	}
	return rules
}

// RulesOf is [ReadRules] for a caller that only obeys them. doctor reports a file that cannot be read.
func RulesOf(store string) Rules {
	rules, _ := ReadRules(store)
	return rules
}

// Save replaces a store's rules.
func (r Rules) Save(store string) error { return writeJSON(rulesPath(store), r) }

// writeJSON replaces a file whole or not at all.
func writeJSON[T any](path string, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	if err := system.MakePrivateFolder(paths.Dir(path)); err != nil {
		return err
	}
	if err := system.WriteFile(path, append(data, '\n'), 0o600); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

// IsOff reports whether the nearest rule for any of folders turns recording off. Of two that are as near, that one wins.
func (r Rules) IsOff(folders ...string) bool {
	nearest, isOff := -1, false
	for ruled, isOn := range r {
		if !covers(ruled, folders) || len(ruled) < nearest {
			continue
		}
		if len(ruled) > nearest || !isOn {
			nearest, isOff = len(ruled), !isOn
		}
	}
	return isOff
}

func covers(ruled string, folders []string) bool {
	return ruled == Everywhere || slices.ContainsFunc(folders, func(folder string) bool { return paths.IsWithin(folder, ruled) })
}

// IsOffIn reports whether a rule turns recording off in a checkout.
func (r Rules) IsOffIn(c ancestry.Checkout) bool { return len(r) > 0 && r.IsOff(FoldersOf(c)...) }

// IsOffBelowAFolder is [Rules.IsOff] without the rule for everywhere, which would cover the system's own files.
func (r Rules) IsOffBelowAFolder(path string) bool {
	others := maps.Clone(r)
	delete(others, Everywhere)
	return others.IsOff(path)
}

// FollowsSession reports whether a session that was launched where recording is off stays unrecorded where it is now.
// It does unless a rule turns recording on there.
func (r Rules) FollowsSession(launch, now ancestry.Checkout) bool {
	for ruled, isOn := range r {
		if isOn && covers(ruled, FoldersOf(now)) {
			return false
		}
	}
	return r.IsOffIn(launch)
}

// Set turns recording on or off in a folder and all that lies below it.
func (r Rules) Set(folder string, isOn bool) {
	if wasOn, hasRule := r[folder]; !isOn && (wasOn || !hasRule) {
		// The exceptions to an earlier rule are no exceptions to this one.
		for below, isException := range r {
			if isException && paths.IsWithin(below, folder) {
				delete(r, below)
			}
		}
	}
	delete(r, folder)
	if !isOn || r.IsOff(folder) {
		r[folder] = isOn
	}
}

// FoldersOf returns the folders whose rules apply to a checkout. A linked worktree goes with its clone too.
func FoldersOf(c ancestry.Checkout) []string {
	return slices.Compact([]string{c.Root, git.Repo{Root: c.Root, GitDir: c.GitDir}.MainWorktree()})
}
