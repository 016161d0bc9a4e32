package main

import (
	"fmt"
	"os/exec"
	"strings"
)

// timeSearch times a search for a rare word and a question, each of which follows a write.
func timeSearch() {
	for _, rows := range []int{1_000_000, 10_000_000} {
		p := store(rows)
		search := func(name string, words func(i int) string) *series {
			return &series{name: name, expect: " ago ", command: func(i int) *exec.Cmd {
				return p.Command(p.dir, *binary, "search", words(i))
			}}
		}
		hook := p.hook("hook, command", newEvents(p.dir).command)
		rare := search("search, rare word", func(i int) string { return wordAt(8000 + i) })
		question := search("search, six-word question", func(i int) string {
			return strings.Join([]string{"why", "is", wordAt(25 + i%20), wordAt(60 + i%50), wordAt(300 + i), wordAt(1500 + i)}, " ")
		})
		interleave(*runs/3, hook, rare, question)
		printTimes(hook, rare, question)
		fmt.Printf("At %d rows a rare word costs %.1f hooks, and a question %.1f.\n\n", rows, rare.median()/hook.median(),
			question.median()/hook.median())
	}
}
