//go:build unix

package main

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const openCodeTables = `
CREATE TABLE session (id, parent_id, directory, title, version, time_created);
CREATE TABLE message (id, session_id, time_created, time_updated, data);
CREATE TABLE part (id, message_id, session_id, time_updated, data);
CREATE TABLE session_v2 (id, parent_id, directory, title, version, time_created);
CREATE TABLE session_message (id, session_id, type, seq, time_created, time_updated, data);
CREATE TABLE session_part (message_id, session_id, ordinal, time_updated, data);`

// openCode makes a database, and returns a function that runs SQL on it. REPO stands for the user's folder.
func (u user) openCode(path ...string) func(string) {
	db, err := sql.Open("sqlite3", u.put("", path...))
	check(u.t, err)
	u.t.Cleanup(func() { check(u.t, db.Close()) })
	run := func(statements string) {
		_, err := db.Exec(strings.ReplaceAll(statements, "REPO", u.repo))
		check(u.t, err)
	}
	run(openCodeTables)
	return run
}

func TestAnOpenCodeSessionThatWentOnInVersionTwo(t *testing.T) {
	u := newUser(t)
	run := u.openCode("data", "opencode", "opencode-next.db")
	run(`INSERT INTO session VALUES ('ses_a', NULL, 'REPO', 'Old', '1.19.5', 1e12), ('ses_b', 'ses_gone', 'REPO', '', '1.19.5', 1e12);
	INSERT INTO message VALUES ('m1', 'ses_a', 1000000001000, 1, '{"role":"user"}'), ('m0', 'ses_b', 1000000001000, 1, '{"role":"user"}');
	INSERT INTO part VALUES ('p1', 'm1', 'ses_a', 1, '{"type":"text","text":"Sort them"}'),
		('p2', 'm1', 'ses_a', 1, '{"type":"text","text":"A PLUGIN says so","ignored":true}'), ('p0', 'm0', 'ses_b', 1, '{"type":"text","text":"Count them"}');
	INSERT INTO session_v2 VALUES ('ses_a', NULL, 'REPO', NULL, '2.2.5', 1000000000000);
	UPDATE session SET time_created = 1000000000000;
	INSERT INTO session_message VALUES ('m1', 'ses_a', 'user', 1, 1000000001000, 1, '{"text":"Sort them [Attachment unavailable]"}'),
		('m2', 'ses_a', 'user', 2, 1000000002000, 1, '{"text":"Group them\n\n<file name=\"a\">\nPLUGIN\n</file>"}'),
		('m3', 'ses_a', 'assistant', 3, 1000000003000, 1, '{"finish":"tool-calls","content":[
			{"type":"tool","id":"c1","name":"shell","state":{"status":"completed","input":{"command":"make"},"content":[{"text":"no rule"}],"metadata":{"exit":2}}},
			{"type":"tool","id":"c2","name":"edit","state":{"status":"completed","input":{"path":"a.py","newString":"x"},"metadata":{"files":[{"patch":"@@\n+x"}]}}},
			{"type":"tool","id":"c3","name":"question","state":{"status":"completed","input":{"questions":[{"question":"By?"}]},"metadata":{"answers":[["date"]]}}},
			{"type":"tool","id":"c4","name":"shell","state":{"status":"error","error":{"type":"aborted","message":"DECLINED"}}},
			{"type":"tool","id":"c5","name":"shell","state":{"status":"completed","input":{"command":"serve"},"metadata":{"status":"running","shellID":"s1"}}}]}'),
		('m4', 'ses_a', 'synthetic', 4, 1000000004000, 1, '{"text":"stopped","metadata":{"source":"shell","shellID":"s1","exit":9}}'),
		('m5', 'ses_a', 'assistant', 5, 1000000005000, 1, '{"finish":"stop","content":[]}'),
		('m6', 'ses_a', 'shell', 6, 1000000006000, 1, '{"command":"date","exit":0,"output":{"output":"today"}}'),
		('m7', 'ses_a', 'hologram', 7, 1000000007000, 1, '{}');
	INSERT INTO session_part VALUES ('m5', 'ses_a', 0, 1, '{"type":"text","text":"Grouped."}')`)
	has(t, u.run("", "import"), `1 record of OpenCode 2.2.5: unknown message type "hologram"`)
	u.hasOnce("prompt Sort them", "prompt Group them", "failure 2 make", "edit a.py", "answer By? → date", "failure 9 serve", "reply Grouped.",
		"command 0 date", "(subagent) Count them")
	has(t, fmt.Sprint(u.texts()), "!PLUGIN", "!Attachment", "!DECLINED")
	has(t, u.run("", "export"), `"source":"user"`)

	// Only the session that has changed is read again.
	run(`INSERT INTO part VALUES ('p9', 'm0', 'ses_b', 1, '{"type":"text","text":"And add them up"}')`)
	has(t, u.run("", "import"), "Imported 1 row from 1 session")
}

func TestOpenCodesDatabaseIsFoundUnderAnyName(t *testing.T) {
	u := newUser(t)
	u.openCode("data", "opencode", "work.sqlite")(`INSERT INTO session_v2 VALUES ('ses_a', NULL, 'REPO', NULL, '2.2.5', 1000000000000);
		INSERT INTO session_message VALUES ('m', 'ses_a', 'user', 1, 1000000001000, 1, '{"text":"Number them"}')`)
	has(t, u.run("", "import"), "0 files")
	cmd := u.Command(u.repo, binary, "import")
	cmd.Env = append(cmd.Env, "OPENCODE_DB=work.sqlite")
	check(t, cmd.Run())
	u.hasOnce("prompt Number them")
}

func TestWhatOpenCodeExports(t *testing.T) {
	const first = `Exporting session: ses_a{
  "info": {"id": "ses_a", "directory": "/shop", "title": "Sorting", "time": {"created": 1000000000000}},
  "messages": [{"info": {"id": "m", "role": "user", "time": {"created": 1000000001000}}, "parts": [{"type": "text", "text": "Sort them"}]}]
}`
	const second = `{"info": {"id": "ses_b", "location": {"directory": "/shop"}},
  "messages": [{"id": "n", "type": "user", "time": {"created": 1000000002000}, "text": "Group them"}]}`
	u := newUser(t)
	// This is how Windows PowerShell saves what a command prints.
	saved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(first, "\n", "\r\n"))
	check(t, err)
	u.put(saved, "exports", "session-1.json")
	u.put(`{"name": "no history"}`, "exports", "package.json")
	u.run("", "import", u.Path("exports"))
	u.run(second, "import", "-")
	u.hasOnce("opencode prompt Sort them", "opencode prompt Group them")
	out, code := u.try(first[:len(first)-20], "import", "-")
	has(t, fmt.Sprint(out, "exit ", code), "not a whole export", "line 3", "exit 1")
}
