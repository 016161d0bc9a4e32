package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A step is one thing that a client does: the lines that it adds to its transcript, and the payload that it then sends.
type step struct{ lines, payload string }

// A voice makes up one client's session. It returns the first line of a transcript, and a way to make turns of four steps.
type voice func(e *events, transcript string) (header string, turn func(output string) [4]step)

var stepNames = [4]string{"prompt", "command", "edit", "end of turn"}

// timeClients times each client's hooks beside Claude Code's, with a new transcript and with a very large one.
func timeClients() {
	names := []string{"claude", "codex", "gemini", "opencode", "copilot", "pi", "cursor"}
	voices := []voice{claudeVoice, codexVoice, geminiVoice, opencodeVoice, copilotVoice, piVoice, cursorVoice}
	fmt.Println("| Client | Transcript, MB | Prompt, ms | Command, ms | Edit, ms | End of turn, ms | Worst ratio to Claude Code |\n|---|---|---|---|---|---|---|")
	for _, size := range []int64{0, 100e6} {
		var all []*series
		var places []place
		for i, name := range names {
			p := newPlace(fmt.Sprint(name, randomSeed()), func(p place) { p.history(p.dir, 3) })
			all, places = append(all, p.speaking(name, voices[i], size)...), append(places, p)
		}
		before := make([]int, len(places))
		for i, p := range places {
			before[i] = p.stats().Rows
		}
		interleave(*runs/3, all...)
		for i, name := range names {
			if added := places[i].stats().Rows - before[i]; added != 4*(*runs/3) {
				log.Panicf("%s: after %d turns, %d rows were added", name, *runs/3, added)
			}
			worst := 0.0
			fmt.Printf("| %s | %d |", name, size/1e6)
			for j, s := range all[4*i : 4*i+4] {
				worst = max(worst, s.median()/all[j].median())
				fmt.Printf(" %.1f |", s.median())
			}
			fmt.Printf(" %.2f |\n", worst)
		}
	}
}

// speaking returns the four hooks of a client's turns, after a transcript of some size has been imported.
func (p place) speaking(client string, speak voice, size int64) (all []*series) {
	e, path := newEvents(p.dir), p.Path("chats", "transcript.jsonl")
	// These two are known by their paths.
	switch client {
	case "copilot":
		path = p.Path(".copilot", "session-state", e.session, "events.jsonl")
	case "cursor":
		path = p.Path(".cursor", "projects", strings.ReplaceAll(p.dir[1:], "/", "-"), "agent-transcripts", e.session+".jsonl")
	}
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	file := must(os.Create(path))
	header, turn := speak(e, path)
	must(file.WriteString(header))
	source := e.lines(200, 300, e.code)
	for header != "" && must(file.Stat()).Size() <= size {
		for _, s := range turn(source) {
			must(file.WriteString(s.lines))
		}
	}
	p.run("", "import", path)
	var steps [4]step
	for i, name := range stepNames {
		all = append(all, &series{name: client + ", " + name, command: func(int) *exec.Cmd {
			if i == 0 {
				steps = turn(e.testOutput())
			}
			must(file.WriteString(steps[i].lines))
			cmd := p.Command(p.dir, *binary, "hook", "--client", client)
			cmd.Stdin = strings.NewReader(steps[i].payload)
			return cmd
		}})
	}
	return all
}
