package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/offtime"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

// PastRules are the rules that applied before today's, oldest first.
type PastRules []pastRule

// A pastRule applied from the end of the one before it.
type pastRule struct {
	Until time.Time `json:"until"`
	Rules Rules     `json:"rules"`
	// Projects were off wherever they were checked out.
	Projects []string `json:"projects"`
}

func pastRulesPath(store string) string {
	return paths.Join(string(offtime.Beside(store)), "rules.json")
}

// ReadPastRules returns those of a store.
func ReadPastRules(store string) (past PastRules, err error) {
	data, err := os.ReadFile(pastRulesPath(store))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &past)
	}
	if err != nil {
		err = fmt.Errorf("%s, which says when recording was off, cannot be read: %w", pastRulesPath(store), err)
		return nil, hint.With(err, "correct that file, or delete it to let those times in")
	}
	for i := range past {
		past[i].Rules = past[i].Rules.spelled()
	}
	return past, nil
}

// Retire records that some rules, and the list of projects that are off, apply only until now. Call it before changing them.
func Retire(store string, rules Rules, projects []string) error {
	past, err := ReadPastRules(store)
	if err != nil {
		return err
	}
	return writeJSON(pastRulesPath(store), append(past, pastRule{time.Now(), rules, projects}))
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

// WereEverOff is [PastRules.WereOff] for any time in a period.
func (past PastRules) WereEverOff(from, until time.Time, project string, folders ...string) bool {
	for _, rule := range past {
		if rule.Until.After(from) && !rule.Until.After(until) && past.WereOff(rule.Until.Add(-1), project, folders...) {
			return true
		}
	}
	return past.WereOff(until, project, folders...)
}
