// Package opencode reads the hooks and transcripts of OpenCode. The client has no hook commands and no
// transcript files, so a plugin and a reader of its database both write this package's own records.
package opencode

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/jsonl"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

const name = "opencode"

// Client describes OpenCode.
func Client() *agent.Client {
	return &agent.Client{
		Name:         name,
		Title:        "OpenCode",
		Resume:       []string{"opencode", "--session"},
		Start:        []string{"opencode", "--prompt"},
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
	for _, m := range r.Requests {
		u := *m.usage()
		u.Session, u.Time = r.Session, time.UnixMilli(m.Time.Created)
		h.Usage = append(h.Usage, u)
	}
	h.EndsTurn = r.Sort == "reply" && r.Agent == ""
	h.Unread = agent.SkippedIfKnown("hook event", r.Sort, "prompt message reply summary tool compacting compacted").Unread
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
		return paths.Join(dir, "opencode"), nil
	}
	home, err := paths.Home()
	return paths.Join(home, usual, "opencode"), err
}

// Locations returns the database of each release channel, and the one that OPENCODE_DB names.
func (transcriptReader) Locations() (files []string, err error) {
	// Without a home folder the client has no history either.
	dir, _ := folder("XDG_DATA_HOME", ".local/share")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if paths.IsAbs(dir) && hasNameOfDatabase(entry.Name()) {
			files = append(files, paths.Join(dir, entry.Name()))
		}
	}
	if chosen := agent.Within(dir, os.Getenv("OPENCODE_DB")); chosen != dir && !slices.Contains(files, chosen) {
		files = append(files, chosen)
	}
	return files, nil
}

func hasNameOfDatabase(name string) bool {
	return strings.HasPrefix(name, "opencode") && strings.HasSuffix(name, ".db")
}

func (transcriptReader) IsPacked(path string, head []byte) bool {
	return hasNameOfDatabase(filepath.Base(path)) || isExport(head) || bytes.HasPrefix(head, []byte("SQLite format 3")) && isDatabase(path)
}

func (transcriptReader) Unpack(ctx context.Context, path string, content io.Reader, visit func(agent.Packed) error) error {
	source := bufio.NewReader(jsonl.Decoded(content))
	if head, _ := source.Peek(maxExportHead); isExport(head) {
		return unpackExport(source, visit)
	}
	return unpackDatabase(ctx, path, visit)
}

func (transcriptReader) Recognises(line []byte) bool {
	return agent.Decode[record](line).Sort == "session"
}

func (transcriptReader) Open(string, []byte) agent.Transcript { return &transcript{} }

func (transcriptReader) Version() int { return 3 }

// A transcript reads the records of one session from the database.
type transcript struct{ agent.Reading }

// State returns nil, since a session that has changed is read whole.
func (*transcript) State() any { return nil }

func (t *transcript) Read(line []byte) (agent.Result, error) {
	var r record
	if err := json.Unmarshal(line, &r); err != nil {
		return agent.Result{}, err
	}
	events := r.events(time.UnixMilli(r.Time))
	for i := range events {
		events[i].BranchIsUnsure = true
	}
	switch e := events[0]; {
	case r.Usage != nil:
		t.Note(agent.Item{Event: e, Usage: *r.Usage})
	case r.Sort == "interrupted":
		t.Interrupt(e)
	case r.Sort == "other":
	case r.Sort == "session":
		t.Note(agent.Item{Event: e, About: index.Session{Title: r.Title}})
	case e.Kind == index.Prompt:
		// A fork's copy has a new id, and the same time and words.
		t.EndTurn()
		record := index.Key(fmt.Sprint(r.Time), cmp.Or(e.ReportedAs, e.Text))
		t.Note(agent.Item{Event: e, Begins: &agent.Beginning{Record: record, DeletesUndone: true}})
	case r.Sort == "message":
		t.Say(e)
	case r.Sort == "reply":
		t.Say(e)
		t.EndTurn()
	case e.Source == index.UserSource:
		t.EndTurn()
		t.Do(e)
	case r.Sort != "prompt":
		t.Do(events...)
	}
	return t.Result(agent.Verdict{IsSkipped: r.Unread == "" && r.Sort != "session" && events[0].IsEmpty(), Unread: r.Unread},
		r.Version), nil
}
