//go:build unix

package main

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

// A talk plays a session as the client does: it writes the transcript and, if live, calls the hooks too.
type talk struct {
	user
	id, turn, parent, branch string
	isLive, isPaused         bool
	lines                    []string
}

func (u user) talk(isLive bool) *talk {
	return &talk{user: u, id: rand.Text(), branch: "main", isLive: isLive}
}

func (c *talk) file() string { return c.Path(".claude", "projects", "shop", c.id+".jsonl") }

func quoted(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

func (c *talk) append(text string) {
	check(c.t, os.MkdirAll(filepath.Dir(c.file()), 0o700))
	file, err := os.OpenFile(c.file(), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	check(c.t, err)
	_, err = file.WriteString(text)
	check(c.t, errors.Join(err, file.Close()))
}

// record appends a line with the given fields.
func (c *talk) record(fields string) {
	line := fmt.Sprintf(`{"sessionId":%q,"timestamp":%q,%s}`+"\n", c.id, time.Now().UTC().Format("2006-01-02T15:04:05.000Z"), fields)
	c.lines = append(c.lines, line)
	c.append(line)
}

func (c *talk) message(role, content, more string) {
	id, parent := rand.Text(), "null"
	if c.parent != "" {
		parent = quoted(c.parent)
	}
	c.record(fmt.Sprintf(`"type":%q,"uuid":%q,"parentUuid":%s,"cwd":%q,"gitBranch":%q,"version":"2.1.328","message":{"id":%[2]q,"content":%[6]s}%s`,
		role, id, parent, c.repo, c.branch, content, more))
	c.parent = id
}

func (c *talk) hook(p sandbox.Payload, args ...string) string {
	p.Session, p.Dir, p.Turn, p.Transcript = c.id, c.repo, c.turn, c.file()
	if c.isPaused {
		out, err := c.Run(c.repo, p.String(), "env", append([]string{"BACKTRAIL_DISABLE=1", binary}, args...)...)
		check(c.t, err)
		return out
	}
	return c.run(p.String(), args...)
}

func (c *talk) ask(text string) {
	c.turn = rand.Text()
	if c.isLive {
		c.hook(sandbox.Payload{Event: "UserPromptSubmit", Prompt: text}, "hook")
	}
	c.message("user", quoted(text), `,"promptId":`+quoted(c.turn))
}

func (c *talk) say(text string) { c.message("assistant", quoted(text), "") }

func (c *talk) finish(text string) {
	c.say(text)
	if c.isLive {
		c.hook(sandbox.Payload{Event: "Stop", Reply: text}, "hook")
	}
	// Times are kept to the millisecond, and they alone order the turns of two sessions.
	time.Sleep(3 * time.Millisecond)
}

// call writes a tool call and its result to the transcript alone.
func (c *talk) call(tool, input, result string, isError bool) {
	id := rand.Text()
	c.message("assistant", fmt.Sprintf(`[{"type":"tool_use","id":%q,"name":%q,"input":%s}]`, id, tool, input), "")
	c.message("user", fmt.Sprintf(`[{"type":"tool_result","tool_use_id":%q,"content":%s,"is_error":%t}]`, id, quoted(result), isError), "")
}

// pad makes the file long enough to be known by its beginning, so that it is read from its bookmark.
func (c *talk) pad() { c.record(`"type":"progress","padding":"` + strings.Repeat(".", 2000) + `"`) }

func (c *talk) queue(operation, text string) {
	c.record(fmt.Sprintf(`"type":"queue-operation","operation":%q,"content":%q`, operation, text))
}

// fork copies the transcript as the client does: each uuid stays, and the session and prompt ids change.
func (c *talk) fork() *talk {
	f := c.talk(c.isLive)
	f.parent = c.parent
	f.queue("dequeue", "")
	copied := strings.ReplaceAll(strings.Join(c.lines, ""), c.id, f.id)
	f.append(regexp.MustCompile(`"promptId":"\w+"`).ReplaceAllString(copied, `"promptId":"rewritten"`))
	return f
}

func (c *talk) guide() string {
	c.hook(sandbox.Payload{Event: "PreCompact"}, "session", "snapshot")
	return c.hook(sandbox.Payload{Event: "SessionStart", Source: "compact"}, "session", "resume", "--if-snapshot")
}

// stored lists the rows, without snapshots, in the order of their times.
func (u user) stored() string {
	type row struct {
		Kind, Text string
		Time       time.Time
	}
	var rows []row
	for line := range strings.Lines(u.run("", "export")) {
		var r row
		check(u.t, json.Unmarshal([]byte(line), &r))
		rows = append(rows, r)
	}
	slices.SortStableFunc(rows, func(a, b row) int { return a.Time.Compare(b.Time) })
	var all []string
	for _, r := range rows {
		if r.Kind != "snapshot" {
			all = append(all, r.Kind+": "+strings.ReplaceAll(r.Text, "\n", " "))
		}
	}
	return strings.Join(all, "; ")
}

func (u user) wantStored(want string) {
	u.t.Helper()
	if got := u.stored(); got != want {
		u.t.Errorf("stored\n%s\nwant\n%s", got, want)
	}
}

func (u user) log() string {
	data, _ := os.ReadFile(u.Store() + ".log")
	return string(data)
}
