package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// timeWhy times why, and what fate adds to a search, on turns whose code was committed in the largest store.
func timeWhy() {
	p := store(1_000_000)
	e := newEvents(p.dir)
	const turns = 10
	var files []string
	// Each word is in ten replies. Only the turns that say the first have edited, and one's lines are then removed.
	edited, talked := "w"+strings.ReplaceAll(e.uuid(), "-", ""), "w"+strings.ReplaceAll(e.uuid(), "-", "")
	for range turns {
		for _, word := range []string{edited, talked} {
			e = newEvents(p.dir)
			p.run(e.prompt().String(), "hook")
			if word == edited {
				edit := e.edit()
				edit.Input.FilePath, edit.Input.NewString = filepath.Join(p.dir, e.path()), e.lines(3, 6, e.code)
				files = append(files, must(filepath.Rel(p.dir, edit.Input.FilePath)))
				p.write(files[len(files)-1], edit.Input.NewString)
				p.run(edit.String(), "hook")
			}
			stop := e.stop()
			stop.Reply += " " + word
			p.run(stop.String(), "hook")
		}
		p.git("add", "-A")
		p.git("commit", "-qm", "work")
	}
	p.write(files[0], "replaced\n")
	p.git("commit", "-qam", "replace")
	search := func(name, word, expect string) *series {
		return &series{name: name, expect: expect, command: func(int) *exec.Cmd { return p.Command(p.dir, *binary, "search", word) }}
	}
	why := &series{name: "why FILE:LINE", expect: "asked", command: func(int) *exec.Cmd { return p.Command(p.dir, *binary, "why", files[5]+":2") }}
	blame, hook := p.gitSeries("blame", "-w", "-L1,5", "--", files[5]), p.hook("hook, command", e.command)
	with, without := search("search, ten hits with a fate", edited, "were removed by"), search("search, ten hits with none", talked, "reply")
	interleave(*runs/3, why, blame, hook, with, without)
	printTimes(why, blame, hook, with, without)
	fmt.Printf("why costs one git blame and %.1f hooks. Fate adds %.0f%% to a search.\n",
		(why.median()-blame.median())/hook.median(), 100*(with.median()/without.median()-1))
}
