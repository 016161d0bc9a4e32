// Package opencode reads the hooks and transcripts of OpenCode. The client has no hook commands and no
// transcript files, so a plugin and a reader of its database both write this package's own records.
package opencode

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
)

const name = "opencode"

// Client describes OpenCode.
func Client() *agent.Client {
	return &agent.Client{
		Name:         name,
		Title:        "OpenCode",
		Resume:       []string{"opencode", "--session"},
		Hooks:        hookReader{},
		Transcripts:  transcriptReader{},
		Installation: installation(),
	}
}

type (
	hookReader       struct{}
	transcriptReader struct{}
)

func (hookReader) Claims(fields agent.Fields) agent.Claim {
	if fields.Has("opencode") {
		return agent.Mine
	}
	return agent.NotMine
}

func (hookReader) Read(data []byte, now time.Time) (agent.Hook, error) {
	var r record
	if err := json.Unmarshal(data, &r); err != nil {
		return agent.Hook{}, err
	}
	events := r.events(now)
	h := agent.Hook{Name: r.Sort, Earlier: events[:len(events)-1], Event: events[len(events)-1]}
	h.EndsTurn = r.Sort == "reply" && r.Agent == ""
	// The plugin asks once for each compaction.
	h.Wants = agent.Wants{Briefing: h.Kind == index.Prompt, Snapshot: r.Sort == "compacting", Guide: r.Sort == "compacted"}
	return h, nil
}

func (hookReader) Output(hook agent.Hook, text string) string {
	if hook.Name == "tool" {
		// The plugin has no use for an answer to a call.
		return ""
	}
	return text
}

// folder returns the client's folder under an XDG variable, or else under its default in the home folder.
func folder(variable, usual string) (string, error) {
	if dir := os.Getenv(variable); dir != "" {
		return filepath.Join(dir, "opencode"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, usual, "opencode"), err
}

func (transcriptReader) Locations() (files []string, err error) {
	// Without a home folder the client has no history either.
	if dir, err := folder("XDG_DATA_HOME", ".local/share"); err == nil {
		files = append(files, filepath.Join(dir, "opencode.db"))
	}
	return files, nil
}

func (transcriptReader) Recognises(line []byte) bool {
	return agent.Decode[record](line).Sort == "session"
}

func (transcriptReader) Open(string, []byte) agent.Transcript { return &transcript{} }

func (transcriptReader) Version() int { return 1 }

// A transcript reads the records of one session from the database.
type transcript struct{ agent.Reading }

// State returns nil, since a database is always read whole.
func (*transcript) State() any { return nil }

func (t *transcript) Read(line []byte) ([]agent.Item, error) {
	var r record
	if err := json.Unmarshal(line, &r); err != nil {
		return nil, err
	}
	events := r.events(time.UnixMilli(r.Time))
	for i := range events {
		events[i].BranchIsUnsure = true
	}
	switch e := events[0]; {
	case r.Sort == "session":
		t.Note(agent.Item{Event: e, About: index.Session{Title: r.Title}})
	case e.Kind == index.Prompt:
		// A fork's copy has a new id, and the same time and words.
		t.EndTurn()
		t.Note(agent.Item{Event: e, Begins: &agent.Beginning{Record: index.Key(fmt.Sprint(r.Time), e.Text), DeletesUndone: true}})
	case r.Sort == "message":
		t.Say(e)
	case r.Sort == "reply":
		t.Say(e)
		t.EndTurn()
	case r.Sort != "prompt":
		t.Do(events...)
	}
	return t.Take(), nil
}
