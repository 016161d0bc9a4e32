package main

import (
	"fmt"
	"os/exec"
	"strings"
)

// searches are a hook, a search for a rare word and a question, so that each search follows a write.
func searches(large place) []*series {
	search := func(name string, words func(i int) string) *series {
		return &series{name: name, expect: " ago ", command: func(i int) *exec.Cmd { return large.Command(large.dir, *binary, "search", words(i)) }}
	}
	return []*series{
		large.hook("hook, command, between searches", newEvents(large.dir).command),
		search("search, rare word, 1,000,000 rows", func(i int) string { return wordAt(8000 + i) }),
		search("search, six-word question, 1,000,000 rows", func(i int) string {
			return strings.Join([]string{"why", "is", wordAt(25 + i%20), wordAt(60 + i%50), wordAt(300 + i), wordAt(1500 + i)}, " ")
		}),
	}
}

// timeSearch needs no peer.
func timeSearch() {
	all := searches(store(1_000_000))
	interleave(*runs/3, all...)
	printTimes(all...)
	fmt.Printf("A rare word costs %.1f hooks, and a question %.1f.\n", all[1].median()/all[0].median(), all[2].median()/all[0].median())
}
