package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// whyTurns is as many as fill a page of hits.
const whyTurns = 10

// timeWhy times why, and what fate adds to a search, on turns whose code was committed in the largest store.
func timeWhy() {
	p := store(*size)
	e := newEvents(p.dir)
	var files []string
	// Each word is in ten replies. Only the turns that say the first have edited, and one's lines are then removed.
	edited, talked := "w"+strings.ReplaceAll(e.uuid(), "-", ""), "w"+strings.ReplaceAll(e.uuid(), "-", "")
	question := strings.Join([]string{"why", "is", wordAt(35), wordAt(85), wordAt(350)}, " ")
	for range whyTurns {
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
			stop.Reply += " " + question + " " + word
			p.run(stop.String(), "hook")
		}
		p.git("add", "-A")
		p.git("commit", "-qm", "work")
	}
	p.write(files[0], "replaced\n")
	p.git("commit", "-qam", "replace")
	why := &series{name: "why FILE:LINE", expect: "asked", command: func(int) *exec.Cmd {
		return p.Command(p.dir, *binary, "why", files[5]+":2")
	}}
	reworded := reword(p, files[6])
	again := &series{name: "why, a reworded line", expect: "had another form", command: func(int) *exec.Cmd {
		return p.Command(p.dir, *binary, "why", reworded)
	}}
	blame, hook := p.gitSeries("blame", "-w", "-L1,5", "--", files[5]), p.hook("hook, command", e.command)
	interleave(*runs/3, why, again, blame, hook)
	printTimes(why, again, blame, hook)
	hooks := func(s *series) float64 { return (s.median() - blame.median()) / hook.median() }
	fmt.Printf("why costs one git blame and %.1f hooks, and %.1f for a reworded line.\n\n", hooks(why), hooks(again))
	timeFate(p, "one word", "", edited, talked)
	timeFate(p, "a six-word question", question, edited, talked)
}

// reword has a new session change the first line of a file a little, and returns that place.
func reword(p place, file string) string {
	e, full := newEvents(p.dir), filepath.Join(p.dir, file)
	first, rest, _ := strings.Cut(string(must(os.ReadFile(full))), "\n")
	p.run(e.prompt().String(), "hook")
	edit := e.edit()
	edit.Input.FilePath, edit.Input.OldString, edit.Input.NewString = full, first, first+".Err()"
	p.write(file, edit.Input.NewString+"\n"+rest)
	p.run(edit.String(), "hook")
	p.run(e.stop().String(), "hook")
	p.git("commit", "-qam", "reword")
	return file + ":1"
}

// timeFate times two searches that differ in their last word, which leads to turns that edited or to turns that talked.
func timeFate(p place, name, lead, edited, talked string) {
	search := func(hits, word, expect string) *series {
		return &series{name: name + ", " + hits, expect: expect, command: func(int) *exec.Cmd {
			return p.Command(p.dir, *binary, "search", lead, word)
		}}
	}
	with, without := search("with a fate", edited, "were removed by"), search("with none", talked, "reply")
	for word, wanted := range map[string]int{edited: whyTurns, talked: 0} {
		if fates := strings.Count(p.run("", "search", lead, word), "turn's lines"); fates != wanted {
			log.Panicf("%s: %d hits have a fate, and %d should", name, fates, wanted)
		}
	}
	idle := p.gitSeries("rev-parse", "HEAD")
	interleave(*runs, with, without, idle)
	printTimes(with, without, idle)
	added := with.median() - without.median()
	fmt.Printf("Fate adds %.0f%% to %s, or two idle git processes and %.0f%%.\n\n", 100*added/without.median(), name,
		100*(added-2*idle.median())/without.median())
}
