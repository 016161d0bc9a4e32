package main

import (
	"fmt"
	"html"
	"os"
	"os/exec"
	"regexp"
	"strings"
)

// realFile has some 300 lines, and many of the real sessions edited it.
const realFile = "cmd/entire/cli/hooks.go"

// timeRealHistory times the commands and pages on the real sessions in their repository, and the commands on ten times as many.
func timeRealHistory() {
	if *data == "" {
		fmt.Println("The real history needs -data.")
		return
	}
	p := realHistory()
	check(os.RemoveAll(p.Path("data")))
	stores := []string{p.Store(), p.Path("data", "tenfold.db")}
	p.run("", "import", p.Path("beside"))
	p.run("", "--db", stores[1], "import", p.Path("tenfold"))
	// The hook has a store of its own, so that the history stays as it was imported.
	small := store(10_000)
	hook := small.hook("hook, command", newEvents(small.dir).command)
	lines := []string{
		"log", "log --json --all-branches", "session list", "search checkpoint", "search how is the transcript truncated",
		"why " + realFile, "why " + realFile + ":100", "pr HEAD~5..HEAD", "usage", "corrections", "session resume", "stats", "export",
	}
	all := []*series{hook, p.gitSeries("blame", "-w", "--", realFile)}
	var memory []float64
	for _, line := range lines {
		for _, db := range stores {
			args := append(strings.Fields(line), "--db", db)
			// The first run stores each session's status.
			p.run("", args...)
			memory = append(memory, p.peakMB("", args...))
			all = append(all, &series{name: line, command: func(int) *exec.Cmd { return p.Command(p.dir, *binary, args...) }})
		}
	}
	interleave(*runs/100+2, all...)
	printInHooks(all[:2]...)
	fmt.Println("| Real history | Median, ms | Hooks | MB | Ten times over: time | memory |\n|---|---|---|---|---|---|")
	for i, line := range lines {
		once, tenfold := all[2+2*i], all[3+2*i]
		fmt.Printf("| %s | %.0f | %.1f | %.0f | %.1f | %.1f |\n", line, once.median(), once.median()/hook.median(), memory[2*i],
			tenfold.median()/once.median(), memory[2*i+1]/memory[2*i])
	}
	fmt.Println()
	timeRealPages(p, small.hook("hook, command", newEvents(small.dir).command))
}

func timeRealPages(p place, hook *series) {
	site := must(p.Serve(p.dir, *binary))
	defer func() { check(site.Stop()) }()
	get := func(path string) (string, error) {
		status, body, err := site.Get(path)
		if err == nil && status != 200 {
			err = fmt.Errorf("status %d", status)
		}
		return body, err
	}
	firstLink := func(on, to string) string {
		return html.UnescapeString(regexp.MustCompile(regexp.QuoteMeta(to) + `[^"]+`).FindString(must(get(on))))
	}
	all := []*series{hook}
	for _, path := range []string{
		"/", firstLink("/", "/session/"), "/search?q=checkpoint", "/file/" + realFile, "/file/cmd/entire/cli/paths",
		"/pulls", firstLink("/pulls", "/pull?"), "/usage", "/corrections",
	} {
		all = append(all, &series{name: path, call: func() (string, error) { return get(path) }})
	}
	interleave(*runs/30, all...)
	printInHooks(all...)
}
