package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

// timeAccounts times usage, and pr on a branch of twenty commits, in the large store.
func timeAccounts() {
	p := store(*size)
	addRequests(p)
	branch := fmt.Sprint("accounts-", time.Now().Unix())
	p.git("switch", "-qc", branch)
	defer p.git("switch", "-q", "main")
	e := newEvents(p.dir)
	for range 20 {
		p.run(e.prompt().String(), "hook")
		edit := e.edit()
		edit.Input.FilePath, edit.Input.NewString = filepath.Join(p.dir, e.path()), e.lines(3, 6, e.code)
		p.write(must(filepath.Rel(p.dir, edit.Input.FilePath)), edit.Input.NewString)
		p.run(edit.String(), "hook")
		p.run(e.stop().String(), "hook")
		p.git("add", "-A")
		p.git("commit", "-qm", "work")
	}
	command := func(name, expect string) *series {
		return &series{name: name, expect: expect, command: func(int) *exec.Cmd { return p.Command(p.dir, *binary, name) }}
	}
	hook, usage, pr := p.hook("hook, command", e.command), command("usage", "In all"), command("pr", "20 commits, 1 session")
	interleave(*runs/10, hook, usage, pr)
	printTimes(hook, usage, pr)
	fmt.Printf("usage costs %.1f hooks, and pr %.1f.\n\n", usage.median()/hook.median(), pr.median()/hook.median())
}

// addRequests gives the project three requests for each four of its rows, as real sessions have.
func addRequests(p place) {
	const inTurn = 10
	p.load(*binary, func(out *json.Encoder) {
		for turn := range *size / projects * 3 / 4 / inTurn {
			line := struct {
				Kind    index.Kind    `json:"kind"`
				Text    string        `json:"text"`
				Session string        `json:"session_id"`
				Project string        `json:"project"`
				Time    time.Time     `json:"time"`
				Usage   []index.Usage `json:"usage"`
			}{index.Prompt, "go on", fmt.Sprint("counted-", turn/inTurn), p.dir, time.Unix(1.77e9+int64(turn)*3600, 0), nil}
			for i := range inTurn {
				line.Usage = append(line.Usage, index.Usage{
					ID: index.Key(fmt.Sprint(turn, " ", i)), Time: line.Time, Model: "claude-opus-4-6", Client: "claude",
					CacheRead: 80_000, Output: 300,
				})
			}
			check(out.Encode(line))
		}
	})
}
