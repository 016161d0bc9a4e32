package main

import (
	"fmt"
	"os/exec"
	"strings"
)

// timeSearch times searches in the large store, each of which follows a write.
func timeSearch() {
	p := store(*size)
	// A machine may soon empty its page cache, and the disk is not what is timed.
	check(exec.Command("cksum", p.Store()).Run())
	search := func(name, expect string, words func(i int) string) *series {
		return &series{name: name, expect: expect, command: func(i int) *exec.Cmd {
			return p.Command(p.dir, *binary, "search", words(i))
		}}
	}
	hook := p.hook("hook, command", newEvents(p.dir).command)
	rare := search("a rare word", " ago ", func(i int) string { return wordAt(8000 + i) })
	question := search("a six-word question", " ago ", func(i int) string {
		return strings.Join([]string{"why", "is", wordAt(25 + i%20), wordAt(60 + i%50), wordAt(300 + i), wordAt(1500 + i)}, " ")
	})
	// No generated word has an x.
	absent := search("a word that no row holds", "", func(i int) string { return wordAt(8000 + i)[:4] + "xx" + wordAt(i + 100)[:2] })
	unknown := &series{name: "an unknown session id", call: func() (string, error) {
		said, _ := p.Command(p.dir, *binary, "session", "show", "zzzzzz").CombinedOutput()
		if !strings.Contains(string(said), "no session") {
			return "", fmt.Errorf("it said %s", said)
		}
		return "", nil
	}}
	all := []*series{hook, rare, question, absent, unknown}
	interleave(*runs/3, all...)
	printInHooks(all...)
}
