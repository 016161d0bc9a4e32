package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// timeWeb times each page in the largest store, from the request to the last byte.
func timeWeb() {
	p := store(*size)
	e := newEvents(p.dir)
	// A file that ten turns wrote, each in a commit of its own.
	name, content := e.path(), ""
	for range 10 {
		edit := e.edit()
		edit.Input.FilePath, edit.Input.NewString = filepath.Join(p.dir, name), e.lines(2, 4, e.code)
		content += edit.Input.NewString + "\n"
		p.run(e.prompt().String(), "hook")
		p.write(name, content)
		p.run(edit.String(), "hook")
		p.run(e.stop().String(), "hook")
		p.run("", "note", e.prose(5, 30))
		p.git("add", "-A")
		p.git("commit", "-qm", "work")
	}
	p.run("", "fetch", name)
	site := must(p.Serve(p.dir, *binary))
	defer func() { check(site.Stop()) }()
	page := func(name, path, expect string) *series {
		return &series{name: name, expect: expect, call: func() (string, error) {
			_, body, err := site.Get(path)
			return body, err
		}}
	}
	_, home, err := site.Get("/")
	check(err)
	sessions := regexp.MustCompile(`/session/[\w-]+`).FindAllString(home, -1)
	hook, blame := p.hook("hook, command", e.command), p.gitSeries("blame", "-w", "--", name)
	file := page("a file", "/file/"+name, "popover")
	pages := []*series{
		page("home", "/", "Older"), page("home, further back", "/"+regexp.MustCompile(`\?after=\w+`).FindString(home), "Newest"),
		page("a session", sessions[len(sessions)-1], "To resume"),
		page("search, a question", "/search?q="+strings.Join([]string{"why", "is", wordAt(30), wordAt(80), wordAt(350),
			wordAt(1550)}, "+"), "<mark>"),
		page("a folder", "/file/", "internal/"), page("notes", "/notes", "Pin"), page("documents", "/documents", "chunk"),
		page("a document", "/document?source="+name, `class="typed"`),
	}
	all := append([]*series{hook, blame, file}, pages...)
	interleave(*runs/6, all...)
	printTimes(all...)
	slowest := slices.MaxFunc(pages, func(a, b *series) int { return cmp.Compare(a.median(), b.median()) })
	fmt.Printf("The slowest page, %s, costs %.1f hooks. A file costs one git blame and %.1f.\n",
		slowest.name, slowest.median()/hook.median(), (file.median()-blame.median())/hook.median())
}
