package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/offtime"
)

// PastRules are the rules that held before today's, oldest first.
type PastRules []pastRule

// A pastRule held from the end of the one before it.
type pastRule struct {
	Until time.Time `json:"until"`
	Rules Rules     `json:"rules"`
	// Projects were off wherever they were checked out.
	Projects []string `json:"projects"`
}

// OffTime returns the record of the sessions that went unrecorded.
func (c Config) OffTime() offtime.Folder {
	// Whoever writes to it has found the store's place already.
	store, _ := c.StorePath()
	return offtime.Beside(store)
}

func (w *Workspace) pastRulesPath() string { return filepath.Join(string(w.OffTime()), "rules.json") }

// PastRules reads them.
func (w *Workspace) PastRules() (past PastRules, err error) {
	data, err := os.ReadFile(w.pastRulesPath())
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &past)
	}
	if err != nil {
		return nil, hint.With(fmt.Errorf("%s, which says when recording was off, cannot be read: %w", w.pastRulesPath(), err),
			"correct that file, or delete it to let those times in")
	}
	return past, nil
}

// RetireRules notes that today's rules hold only until now. Call it before changing them.
func (w *Workspace) RetireRules(ctx context.Context) error {
	past, err := w.PastRules()
	if err != nil {
		return err
	}
	today := pastRule{Until: time.Now()}
	if today.Rules, err = w.Rules(); err != nil {
		return err
	}
	if today.Projects, err = w.Index.DisabledProjects(ctx); err != nil {
		return err
	}
	data, err := json.MarshalIndent(append(past, today), "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(w.OffTime()), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(w.pastRulesPath(), append(data, '\n'), 0o600, renameio.WithTempDir(string(w.OffTime())))
}

// WereOff reports whether recording was off at a time for a project in some folders.
func (past PastRules) WereOff(at time.Time, project string, folders ...string) bool {
	for _, rule := range past {
		if at.Before(rule.Until) {
			return slices.Contains(rule.Projects, project) || rule.Rules.IsOff(folders...)
		}
	}
	return false
}
