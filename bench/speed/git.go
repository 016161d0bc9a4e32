package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
)

func (p place) write(name, text string) {
	path := filepath.Join(p.dir, name)
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(text), 0o600))
}

func (p place) gitSeries(args ...string) *series {
	return &series{name: "git " + args[0], command: func(int) *exec.Cmd { return p.Command(p.dir, "git", args...) }}
}

// timeLargeTree times the end of a turn that changed a file among 50,000.
func timeLargeTree() {
	p := newPlace("tree", func(p place) {
		for i := range 50_000 {
			p.write(fmt.Sprintf("pkg%d/file%d.go", i/50, i), fmt.Sprintf("package pkg // %d\n", i))
		}
		p.git("init", "-q", "-b", "main")
		p.git("add", "-A")
		p.git("-c", "gc.auto=0", "commit", "-qm", "start")
	})
	e := newEvents(p.dir)
	prompt, status := p.hook("hook, prompt", e.prompt), p.gitSeries("status")
	stop := &series{name: "hook, end of turn, 50,000 files", command: func(i int) *exec.Cmd {
		p.write(fmt.Sprintf("pkg0/file%d.go", i%5), e.code())
		return withInput(p.Command(p.dir, *binary, "hook"), e.stop())
	}}
	interleave(*runs/10, prompt, stop, status)
	printTimes(prompt, stop, status)
	fmt.Printf("The end of a turn costs %.2f git status calls more than a prompt.\n", (stop.median()-prompt.median())/status.median())
}

// timeAncestry times working out visibility among 200,000 commits, with no commit-graph and 5,000 stamps.
func timeAncestry() {
	p := newPlace("ancestry", func(p place) {
		commits := p.history(p.dir, 200_000)
		p.load(*binary, func(out *json.Encoder) {
			for i := range stamps {
				check(out.Encode(importLine{
					Kind: "reply", Text: fmt.Sprint("row ", i), Branch: "main", Commit: commits[i*len(commits)/stamps],
				}))
			}
		})
		p.git("config", "gc.auto", "0")
		p.git("branch", "older", "HEAD~40")
	})
	check(os.Setenv("HOME", string(p.Home)))
	ctx := context.Background()
	ix := must(index.Open(ctx, p.Store(), index.Options{}))
	defer ix.Close()
	view := func(s *series) {
		start := time.Now()
		project := must(ancestry.Open(ctx, ix.DB(), ancestry.Locate(ctx, p.dir)))
		must(project.BriefView(ctx))
		s.times = append(s.times, time.Since(start))
		if seen := must(project.View(ctx)); len(seen.Stamps) < stamps-1 {
			log.Panicf("%s: only %d stamps are visible", s.name, len(seen.Stamps))
		}
	}
	view(&series{name: "cold"})
	same, committed, switched := &series{name: "visibility, nothing changed"}, &series{name: "visibility, after a commit"},
		&series{name: "visibility, after a branch switch"}
	full, e := p.gitSeries("rev-list", "HEAD"), newEvents(p.dir)
	for i := range 15 {
		view(same)
		p.write("work.go", e.code())
		p.run(e.stop().String(), "hook")
		p.git("add", "-A")
		p.git("commit", "-qm", "work")
		view(committed)
		for _, branch := range []string{"older", "main"} {
			p.git("switch", "-q", branch)
			view(switched)
		}
		if i%3 == 0 {
			full.once(i)
		}
	}
	printTimes(full, same, committed, switched)
	fmt.Printf("The slowest of the three takes 1/%.0f of one git rev-list HEAD.\n",
		full.median()/max(same.median(), committed.median(), switched.median()))
}
