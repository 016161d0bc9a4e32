package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	_ "github.com/mattn/go-sqlite3"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

// events makes up one session's hook payloads, none of them a repeat.
type events struct {
	writer
	session, turn, dir string
}

func newEvents(dir string) *events {
	w := newWriter(randomSeed())
	return &events{writer: w, session: w.uuid(), turn: w.uuid(), dir: dir}
}

func (e *events) payload(event string) sandbox.Payload {
	return sandbox.Payload{Event: event, Session: e.session, Turn: e.turn, Dir: e.dir}
}

func (e *events) prompt() sandbox.Payload {
	e.turn = e.uuid()
	p := e.payload("UserPromptSubmit")
	p.Prompt = e.prose(10, 40)
	return p
}

func (e *events) command() sandbox.Payload {
	p := e.payload("PostToolUse")
	p.Tool, p.Call, p.DurationMS = "Bash", e.uuid(), 900
	p.Input, p.Response = &sandbox.ToolInput{Command: "git diff --stat && go test ./" + e.name()}, &sandbox.Output{Stdout: e.testOutput()}
	return p
}

func (e *events) edit() sandbox.Payload {
	p := e.payload("PostToolUse")
	p.Tool, p.Call, p.Response = "Edit", e.uuid(), &sandbox.Output{}
	p.Input = &sandbox.ToolInput{FilePath: filepath.Join(e.dir, "internal", e.name()+".go"), NewString: e.code()}
	return p
}

func (e *events) stop() sandbox.Payload {
	p := e.payload("Stop")
	p.Reply = e.prose(30, 120)
	return p
}

func (e *events) compacted() sandbox.Payload {
	p := e.payload("SessionStart")
	p.Source = "compact"
	return p
}

func (p place) hook(name string, payload func() sandbox.Payload) *series {
	return &series{name: name, command: func(int) *exec.Cmd { return withInput(p.Command(p.dir, *binary, "hook"), payload()) }}
}

// turn returns the four hooks of a turn.
func (p place) turn(label string) []*series {
	e := newEvents(p.dir)
	return []*series{
		p.hook("hook, prompt, "+label, e.prompt), p.hook("hook, command, "+label, e.command),
		p.hook("hook, edit, "+label, e.edit), p.hook("hook, end of turn, "+label, e.stop),
	}
}

// peer runs one of context-mode's hooks.
func (p place) peer(script string, payload sandbox.Payload) *exec.Cmd {
	modules := filepath.Join(work, "peer", "node_modules")
	bun := must(filepath.Glob(filepath.Join(modules, "@oven", "bun-"+runtime.GOOS+"-*", "bin", "bun")))
	cmd := p.Command(filepath.Join(modules, "context-mode"), bun[0], "--no-install", "hooks/"+script)
	cmd.Env = append(cmd.Env, "CLAUDE_PROJECT_DIR="+p.dir)
	return withInput(cmd, payload)
}

func (p place) peerEvents() (count int) {
	for _, path := range must(filepath.Glob(p.Path(".claude", "context-mode", "sessions", "*.db"))) {
		db := must(sql.Open("sqlite3", path))
		var n int
		check(db.QueryRow("SELECT count(*) FROM session_events").Scan(&n))
		check(db.Close())
		count += n
	}
	return count
}

type stats struct {
	Rows int     `json:"rows"`
	Size float64 `json:"size_bytes"`
	Text float64 `json:"text_bytes"`
}

func (p place) stats() (s stats) {
	check(json.Unmarshal([]byte(p.run("", "stats", "--json")), &s))
	return s
}

func timeHooks() {
	small, large := store(10_000), store(*size)
	before := large.stats()
	atSmall, atLarge := small.turn("10000 rows"), large.turn(fmt.Sprint(*size, " rows"))
	other := newPlace(fmt.Sprint("other", randomSeed()), func(p place) { p.history(p.dir, 3) })
	theirs := newEvents(other.dir)
	bare := &series{name: "bare program that closes", command: func(int) *exec.Cmd {
		return withInput(other.Command(other.dir, filepath.Join(work, "bare"), other.Path("bare.db")), theirs.command())
	}}
	peer := &series{name: "context-mode, edit", command: func(int) *exec.Cmd { return other.peer("posttooluse.mjs", theirs.edit()) }}
	all := slices.Concat([]*series{bare, peer}, atSmall, atLarge)
	interleave(*runs, all...)
	// The peer now and then records no event for a call, which does not spoil its median.
	if added := large.stats().Rows - before.Rows; added != 4**runs || other.peerEvents() < *runs*9/10 {
		log.Panicf("after %d turns, backtrail added %d rows and context-mode %d", *runs, added, other.peerEvents())
	}

	resume, peerResume := timeResume(large)
	printTimes(append(all, resume, peerResume)...)
	slowest, growth := 0.0, 0.0
	for i := range 3 {
		slowest, growth = max(slowest, atSmall[i].median(), atLarge[i].median()), max(growth, atLarge[i].median()/atSmall[i].median())
	}
	fmt.Println("| Ratio | Measured |\n|---|---|")
	fmt.Printf("| slowest of the three hooks / bare program | %.2f |\n", slowest/bare.median())
	fmt.Printf("| context-mode's capture / that hook | %.1f |\n", peer.median()/slowest)
	fmt.Printf("| hook's peak memory, MB | %.0f |\n", large.peakMB(newEvents(large.dir).command().String(), "hook"))
	fmt.Printf("| hook in the large store / in the small, worst | %.2f |\n", growth)
	fmt.Printf("| context-mode's resume / resume | %.1f |\n", peerResume.median()/resume.median())
}

// timeResume times the guide of a 60-event session.
func timeResume(large place) (resume, peerResume *series) {
	other := newPlace(fmt.Sprint("other", randomSeed()), func(p place) { p.history(p.dir, 3) })
	ours, theirs := newEvents(large.dir), newEvents(other.dir)
	for range 15 {
		for _, payload := range []sandbox.Payload{ours.prompt(), ours.edit(), ours.command(), ours.stop()} {
			large.run(payload.String(), "hook")
		}
		check(other.peer("posttooluse.mjs", theirs.edit()).Run())
	}
	large.run(ours.payload("PreCompact").String(), "session", "snapshot")
	check(other.peer("precompact.mjs", theirs.payload("PreCompact")).Run())
	reads := []*series{
		{name: "session resume, large store", expect: "## Last request", command: func(int) *exec.Cmd {
			return withInput(large.Command(large.dir, *binary, "session", "resume", "--if-snapshot"), ours.compacted())
		}},
		{name: "context-mode, resume", expect: "session_knowledge", command: func(int) *exec.Cmd {
			return other.peer("sessionstart.mjs", theirs.compacted())
		}},
	}
	interleave(*runs/3, reads...)
	return reads[0], reads[1]
}
