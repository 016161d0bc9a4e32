//go:build unix

package main

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

func (u user) onDisk(text string) bool {
	found := false
	check(u.t, filepath.WalkDir(filepath.Dir(u.Store()), func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		found = found || bytes.Contains(data, []byte(text))
		return err
	}))
	return found
}

func (u user) sql(statement string) {
	db, err := sql.Open("sqlite3", u.Store())
	check(u.t, err)
	_, err = db.Exec(statement)
	check(u.t, errors.Join(err, db.Close()))
}

func TestEveryRowThatCanBeReadIsSaved(t *testing.T) {
	const rows, page = 1500, 8192
	marker := func(i int) string { return fmt.Sprintf("marker%05dx ordinary", i) }
	lost := 0
	wipe := func(places ...int) func([]byte) []byte {
		return func(data []byte) []byte {
			for _, i := range places {
				if at := bytes.LastIndex(data, []byte(marker(i))); at >= 0 {
					lost += bytes.Count(data[at/page*page:][:page], []byte("x ordinary"))
					clear(data[at/page*page:][:page])
				}
			}
			return data
		}
	}
	for name, damage := range map[string]func([]byte) []byte{
		"a cut end":          func(data []byte) []byte { return data[:len(data)-page] },
		"pages in the midst": wipe(200, 260, 1300),
		"both ends":          wipe(0, 749, 750, rows-1),
	} {
		u, lines := newUser(t), ""
		for i := range rows {
			lines += fmt.Sprintf(`{"project":"p%d","text":"%s%s"}`+"\n", 2*i/rows, marker(i), strings.Repeat(" words", 40))
		}
		u.run(lines, "import", "-")
		u.run("", "prune")
		data, err := os.ReadFile(u.Store())
		check(t, err)
		lost = 0
		data = damage(data)
		check(t, os.WriteFile(u.Store(), data, 0o600))
		left := rows - lost
		report, _ := u.try("", "doctor", "--fix")
		has(t, name+report, fmt.Sprintf("the %d rows that could be read; %d rows lost", left, rows-left))
		if saved := strings.Count(u.run("", "export", "--all-projects"), "\n"); saved != left {
			t.Errorf("%s: saved %d of %d", name, saved, left)
		}
	}
}

func TestDoctorRedactsWhatOlderRulesLetThrough(t *testing.T) {
	c := newUser(t).talk(true)
	c.ask("Use **Password:** placeholder")
	c.sql("UPDATE observations SET text = 'Use **Password:** hunter22'; INSERT INTO observations_fts (observations_fts) VALUES ('rebuild')")
	c.record(`"type":"ai-title","aiTitle":"Trying hunter22"`)
	c.finish("Done.")
	c.guide()
	c.sql("UPDATE session_snapshots SET snapshot_md = 'hunter22'; INSERT INTO snapshots_fts (snapshots_fts) VALUES ('rebuild')")
	before, _ := c.try("", "doctor")
	has(t, before, "would redact 1 row")
	c.try("", "doctor", "--fix")
	after, _ := c.try("", "doctor")
	has(t, after, "no row holds", "intact")
	if c.onDisk("hunter22") {
		t.Error("the secret is still in the file")
	}
	c.run("", "import")
	c.wantStored("prompt: Use **Password:** [redacted]; reply: Done.")
}

func TestForgettingLeavesNoTrace(t *testing.T) {
	u := newUser(t)
	u.run(u.prompt("Something else"), "hook")
	_, err := u.Run(u.repo, "", "sh", "-c", "git switch -qc falcon-branch && echo some words > falcon.txt && git init -q ../library")
	check(t, err)
	c := u.talk(true)
	c.pad()
	c.ask("The codename is falcon")
	c.record(`"type":"ai-title","aiTitle":"About falcon"`)
	c.record(`"type":"progress","gitBranch":"falcon-branch"`)
	c.finish("Noted.")
	c.guide()
	fork := c.fork()
	fork.repo = u.Path("library")
	fork.ask("Now the library")
	fork.record(`"type":"ai-title","aiTitle":"More on falcon"`)
	has(t, fork.guide(), "falcon")
	_, err = u.Run(u.repo, "", "git", "switch", "-q", "main")
	check(t, err)
	u.run("", "forget", "--yes", "--session", c.id)
	if u.onDisk("falcon") {
		t.Error("the word is still in the store")
	}
	has(t, u.run("", "export", "--all-projects"), "Something else", "Now the library")
}

func TestForgetMatchingListsAndAsks(t *testing.T) {
	u := newUser(t)
	u.run(`{"text":"falcon launches in May"}`+"\n"+`{"text":"a falcon is a bird"}`, "import", "-")
	out, code := u.try("n\n", "forget", "--matching", "falcon launch")
	has(t, fmt.Sprint(out, code), "launches in May", "!a bird", "nothing was removed")
	u.run("y\n", "forget", "--matching", "falcon launch")
	u.wantStored("note: a falcon is a bird")
}

func TestAKilledForgetIsFinishedByTheNextCall(t *testing.T) {
	u := newUser(t)
	id := strings.Fields(u.run("", "note", "the falcon"))[2]
	check(t, os.WriteFile(u.Store()+".forgetting", fmt.Appendf(nil, `{"IDs":[%q]}`, id), 0o600))
	has(t, u.run("", "search", "falcon"), "!the falcon")
	if u.onDisk("falcon") || u.onDisk(`"IDs"`) {
		t.Error("the forget was not finished")
	}
}

func TestForgetAndPruneSucceedWhileHooksRun(t *testing.T) {
	u := newUser(t)
	var hooks sync.WaitGroup
	const sessions, each = 4, 25
	for i := range sessions {
		hooks.Go(func() {
			for j := range each {
				u.try(u.prompt(fmt.Sprint("request ", i, " ", j)), "hook")
			}
		})
	}
	for i := range 10 {
		u.run("", "forget", "--yes", strings.Fields(u.run("", "note", fmt.Sprint("note ", i)))[2])
		u.run("", "prune")
	}
	hooks.Wait()
	if got := len(u.texts()); got != sessions*each {
		t.Errorf("%d of %d events are stored", got, sessions*each)
	}
}

func TestTheSpoolGetsPastARemovedWorktreeAndABadEntry(t *testing.T) {
	u := newUser(t)
	u.run("", "note", "first")
	_, err := u.Run(u.repo, "", "git", "worktree", "add", "../side")
	check(t, err)
	u.sql("PRAGMA user_version = 99")
	u.run(u.prompt("refused"), "hook")
	u.run(sandbox.Payload{Event: "UserPromptSubmit", Session: "s", Dir: u.Path("side"), Prompt: "from the side"}.String(), "hook")
	u.sql("PRAGMA user_version = 3; CREATE TRIGGER refuse BEFORE INSERT ON observations WHEN new.text = 'refused' BEGIN SELECT raise(ABORT, 'no'); END")
	_, err = u.Run(u.repo, "", "git", "worktree", "remove", "../side")
	check(t, err)
	u.wantStored("note: first; prompt: from the side")
	report, _ := u.try("", "doctor")
	has(t, report, "1 event could not be read")
}

func TestAStoreBehindALinkTrimsItsWAL(t *testing.T) {
	u := newUser(t)
	u.run("", "--db", u.Path("real.db"), "note", "first")
	check(t, errors.Join(os.MkdirAll(filepath.Dir(u.Store()), 0o700), os.Symlink(u.Path("real.db"), u.Store())))
	for i := range 30 {
		u.run(u.prompt(fmt.Sprint("request ", i)), "hook")
	}
	if wal, err := os.Stat(u.Path("real.db-wal")); err != nil || wal.Size() > 1<<20 {
		t.Errorf("the WAL is %+v, %v", wal, err)
	}
}

func TestPruneLeavesNoPartOfADocument(t *testing.T) {
	u := newUser(t)
	var text strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&text, "## Part %d\n\n%s\n\n", i, strings.Repeat(fmt.Sprint("word", i, " "), 40))
	}
	u.run("", "fetch", u.put(text.String(), "manual.md"))
	var stats struct {
		Size int `json:"size_bytes"`
	}
	check(t, json.Unmarshal([]byte(u.run("", "stats", "--json")), &stats))
	u.run("", "prune", "--max-size", fmt.Sprint(stats.Size*9/10))
	has(t, u.run("", "export", "--kind", "doc"), "!word")
}
