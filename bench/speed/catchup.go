package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"time"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

// timeCatchUp times the end of a turn beside a small transcript and a very large one.
func timeCatchUp() {
	small, large := catchingUp("small", 0), catchingUp("200 MB", 200e6)
	interleave(*runs/3, small, large)
	printTimes(small, large)
	fmt.Printf("The large transcript costs %.2f times the small one.\n", large.median()/small.median())
}

// catchingUp adds a turn to the transcript before each hook, with a message that only the transcript holds.
func catchingUp(label string, size int64) *series {
	p := newPlace(fmt.Sprint("catchup", randomSeed()), func(p place) { p.history(p.dir, 3) })
	e := newEvents(p.dir)
	path := p.Path("transcript.jsonl")
	file := must(os.Create(path))
	r := record{Dir: p.dir, Session: e.session, Version: "2.1.328", Branch: "main"}
	emit := func(role string, b block) {
		r.Parent, r.UUID, r.Time, r.Turn = r.UUID, e.uuid(), time.Now().Format(time.RFC3339Nano), e.turn
		r.Type, r.Message = role, message{role, []block{b}}
		check(json.NewEncoder(file).Encode(r))
	}
	turn := func(prompt, source string) sandbox.Payload {
		stop, call := e.stop(), e.uuid()
		emit("user", block{Type: "text", Text: prompt})
		emit("assistant", block{Type: "text", Text: e.prose(10, 40)})
		emit("assistant", block{Type: "tool_use", ID: call, Name: "Read", Input: map[string]string{"file_path": e.name()}})
		emit("user", block{Type: "tool_result", Call: call, Content: source})
		emit("assistant", block{Type: "text", Text: stop.Reply})
		stop.Transcript = path
		return stop
	}
	source := e.lines(100, 200, e.code)
	for must(file.Stat()).Size() <= size {
		turn(e.prompt().Prompt, source)
	}
	p.run("", "import", path)
	before := p.stats().Rows
	return &series{name: "hook, end of turn, " + label + " transcript", command: func(i int) *exec.Cmd {
		if added := p.stats().Rows - before; added != 4*i {
			log.Panicf("after %d turns, %d rows were added", i, added)
		}
		prompt := e.prompt()
		p.run(prompt.String(), "hook")
		return withInput(p.Command(p.dir, *binary, "hook"), turn(prompt.Prompt, e.code()))
	}}
}
