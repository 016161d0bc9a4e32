//go:build unix

package main

import (
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

type site struct {
	*sandbox.Site
	t *testing.T
}

func (u user) serve(dir string) site {
	s, err := u.Serve(dir, binary)
	check(u.t, err)
	u.t.Cleanup(func() { check(u.t, s.Stop()) })
	return site{s, u.t}
}

// page returns a page's status, and then its body.
func (s site) page(path string) string {
	s.t.Helper()
	status, body, err := s.Get(path)
	check(s.t, err)
	return fmt.Sprint("status ", status, " ", body)
}

// link returns where the first link that matches a pattern leads, or "".
func link(page, pattern string) string {
	for _, found := range regexp.MustCompile(`(?s)<a [^>]*?href="([^"]*)".*?</a>`).FindAllStringSubmatch(page, -1) {
		if regexp.MustCompile(pattern).MatchString(found[0]) {
			return html.UnescapeString(found[1])
		}
	}
	return ""
}

func (u user) shell(script string) {
	u.t.Helper()
	_, err := u.Run(u.repo, "", "sh", "-ec", script)
	check(u.t, err)
}

// writeFile records a session of one turn that writes a file.
func (u user) writeFile(session, request, name string) {
	var content strings.Builder
	for i := range 6 {
		fmt.Fprintf(&content, "%s_value_%d = compute(%d)\n", session, i, i)
	}
	check(u.t, os.WriteFile(u.repo+"/"+name, []byte(content.String()), 0o600))
	for _, p := range []sandbox.Payload{
		{Event: "UserPromptSubmit", Prompt: request},
		{Event: "PostToolUse", Tool: "Write", Call: name, Input: &sandbox.ToolInput{FilePath: u.repo + "/" + name, Content: content.String()}},
		{Event: "Stop", Reply: "Wrote " + name},
	} {
		p.Session, p.Turn, p.Dir = session, name, u.repo
		u.run(p.String(), "hook")
	}
}

func TestWebServesOnlyItsOwner(t *testing.T) {
	u := newUser(t)
	id := strings.Fields(u.run("", "note", "the vault code"))[2]
	s := u.serve(u.repo)
	ask := func(method, path string, change func(*http.Request)) string {
		request, err := http.NewRequest(method, s.Origin+path, strings.NewReader("pinned=true&id="+id))
		check(t, err)
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		change(request)
		status, body, err := s.Do(request)
		check(t, err)
		return fmt.Sprint("status ", status, " ", body)
	}
	header := func(name, value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, value) }
	}
	stranger := site{&sandbox.Site{Origin: s.Origin, Client: sandbox.LoopbackClient(nil)}, t}
	for _, path := range []string{"/notes", "/notes?key=", "/notes?key=WRONG", "/static/style.css"} {
		has(t, stranger.page(path), "status 403", "backtrail web", "!vault")
	}
	_, key, _ := strings.Cut(s.Address, "?")
	has(t, ask("GET", "/notes?"+key, func(r *http.Request) { r.Host = "rebound.test" }), "status 403", "only at the address")
	for _, change := range []func(*http.Request){
		func(*http.Request) {}, header("Origin", "null"), header("Origin", "http://127.0.0.1:1"), header("Sec-Fetch-Site", "same-site"),
	} {
		has(t, ask("POST", "/pin", change)+ask("POST", "/forget", change), "status 403", "!status 200")
	}
	has(t, s.page("/pin?pinned=true&id="+id)+s.page("/forget?id="+id), "status 404", "for good?")
	has(t, u.run("", "note", "--list"), "vault", "!pinned")
	has(t, ask("POST", "/pin", header("Origin", s.Origin)), "Pinned.", "Unpin")
	has(t, ask("POST", "/forget", header("Origin", s.Origin)), "Forgotten", "!vault")

	response, err := s.Client.Get(s.Address)
	check(t, err)
	defer response.Body.Close()
	has(t, fmt.Sprint(response.Header.Get("Content-Security-Policy"), response.Request.URL), "default-src 'none'", "!unsafe", "!key=")
	out, code := u.try("", "web", "--no-open", "--port", response.Request.URL.Port())
	has(t, fmt.Sprint(out, code), "is already in use", "--port", "\n1")
}

func TestWebGivesItsKeyAndItsNameToNoOtherServer(t *testing.T) {
	u := newUser(t)
	s := u.serve(u.repo)
	address, err := url.Parse(s.Address)
	check(t, err)
	for _, host := range []string{"127.0.0.1:1", "localhost:1", "other.localhost:1"} {
		if cookies := s.Client.Jar.Cookies(&url.URL{Scheme: "http", Host: host}); len(cookies) > 0 {
			t.Errorf("%s is sent %v", host, cookies)
		}
	}
	plain := site{&sandbox.Site{Origin: "http://127.0.0.1:" + address.Port(), Client: s.Client}, t}
	has(t, plain.page("/notes")+plain.page("/notes?served_as=guess"), "status 403", "!status 200", "!"+address.Hostname())
	has(t, plain.page("/notes?"+address.RawQuery), "status 200", "Notes")
	// A bookmark outlasts the run.
	has(t, u.serve(u.repo).Address, address.Hostname(), "!"+address.RawQuery)
}

func TestWebStartsTheBrowserOnAPrivateFile(t *testing.T) {
	u := newUser(t)
	for _, opener := range []string{"xdg-open", "open"} {
		check(t, os.Chmod(u.put("#!/bin/sh\necho \"$@\" > ~/argument\n", "bin", opener), 0o700))
	}
	cmd := u.Command(u.repo, binary, "web", "--port", "0")
	check(t, cmd.Start())
	argument, err := u.Run(u.repo, "", "sh", "-c", "until test -s ~/argument; do sleep 0.05; done; cat ~/argument")
	check(t, err)
	page := strings.TrimSpace(argument)
	info, err := os.Stat(page)
	check(t, err)
	has(t, fmt.Sprint(argument, info.Mode()), "-rw-------", "!key=", "!localhost")
	has(t, readFile(t, page), ".localhost:", "key=")
	check(t, errors.Join(cmd.Process.Signal(os.Interrupt), cmd.Wait()))
	if _, err := os.Stat(page); err == nil {
		t.Error("the file is left behind")
	}
}

func TestWebShowsOnlyFilesThatAreSafe(t *testing.T) {
	u := newUser(t)
	for _, tool := range []string{"ln", "mkdir", "rm"} {
		check(t, u.InstallFromPath(tool))
	}
	u.shell(`mkdir ../outside dir; echo HIDDEN > ../outside/a; echo HIDDEN > .env; echo plain > 'a b#?.txt'; echo fine > dir/a
		ln -s ../outside/a out; ln -s .env in; printf 'HIDDEN\0' > blob; git add -A; git commit -qm files; git branch other
		echo HIDDEN > untracked; rm -r dir; ln -s ../outside dir`)
	s := u.serve(u.repo)
	for path, want := range map[string]string{
		".env": "file of secrets", ".env?checkout=other": "file of secrets", "out": "symbolic link", "in": "symbolic link", "dir/a": "symbolic link", "blob": "binary",
		"untracked": "status 404", ".git/config": "status 404", "..%2Foutside%2Fa": "status 404", "%2Fetc": "status 404", "a%00": "status 404", "*": "status 404",
		"a?checkout=" + u.Path("outside"): "status 404", "a?project=" + u.Path("outside"): "status 404", "dir/a?checkout=other": "fine",
	} {
		has(t, path+" "+s.page("/file/"+path), want, "!HIDDEN")
	}
	has(t, s.page(link(s.page("/file/?find=B+txt"), "a b#")), "plain")
}

func TestWebSeesWhatEachCheckoutSees(t *testing.T) {
	u := newUser(t)
	s := u.serve(u.repo)
	has(t, s.page("/"), "backtrail init", "backtrail import")
	for _, topic := range []string{"invoices", "giftcards"} {
		u.shell("git switch -qc " + topic + " main")
		u.writeFile(topic, "Please add "+topic, topic+".py")
		u.shell("git add -A; git commit -qm " + topic + "; git switch -q main")
	}
	u.shell("git merge -q --squash invoices; git commit -qm squashed; git worktree add -q ../tree invoices")
	logOf := func(path string) string {
		_, log, _ := strings.Cut(s.page(path), `id="log"`)
		return log
	}
	has(t, s.page("/"), `href="/session/invoices" class="merged"`, `href="/session/giftcards" class="unmerged"`)
	has(t, s.page("/"), "<title>Please add invoices (", "<title>Please add giftcards (")
	has(t, logOf("/"), "add invoices", "!giftcards")
	has(t, logOf("/?all_branches=1"), "add invoices", "add giftcards", "not merged")
	has(t, logOf(link(s.page("/"), ">giftcards<")), "add giftcards", "!invoices", "checkout=giftcards")
	has(t, logOf(link(s.page("/"), "tree</small>")), "What invoices sees", "add invoices", "!giftcards")
	has(t, logOf("/"), "add invoices", "!giftcards")
	has(t, s.page("/search?q=giftcards"), "No hits", "on other branches")
	has(t, s.page("/search?q=giftcards&checkout=giftcards"), "<mark>giftcards</mark>", "in HEAD")
	has(t, s.page("/search?q=x&since=soon"), "status 400", "soon")
	has(t, s.page("/session/invoices"), "squashed", "lines are in HEAD", "claude --resume invoices")
	has(t, s.page("/session/giftcards"), "never merged")
	has(t, s.page("/file/invoices.py"), "Please add invoices", "Wrote invoices.py")
	has(t, s.page("/file/giftcards.py"), "status 200", "git tracks no such file", "giftcards_value_0")
	has(t, s.page("/file/giftcards.py?checkout=giftcards"), "Wrote giftcards.py")
	has(t, s.page("/session/nobody")+s.page("/row/000000000000")+s.page("/?checkout=gone"), "Look for it on Home", "!status 200", "!status 500")

	outside := u.serve(u.Path("bin"))
	has(t, outside.page("/")+outside.page("/file/"), "not in a git repository", "!status 500")
	has(t, outside.page(link(outside.page("/"), ">shop-")), "What main sees", "add invoices")
}

func TestWebPagesLongLists(t *testing.T) {
	u := newUser(t)
	var rows strings.Builder
	// All have the same time, so only their order tells them apart.
	const line = `{"kind":"prompt","text":"request %s.","session_id":"%s","time":"2026-01-01T00:00:00Z"}` + "\n"
	for i := range 60 {
		fmt.Fprintf(&rows, line+line, fmt.Sprint("first", i), fmt.Sprint("s", i), fmt.Sprint("again", i), fmt.Sprint("s", i/2))
	}
	for i := range 1000 {
		fmt.Fprintf(&rows, line, fmt.Sprint("long", i), "a/long one")
	}
	u.run(rows.String(), "import", "-")
	s := u.serve(u.repo)
	walk := func(path, pattern string) (found []string, pages int) {
		for ; path != ""; pages++ {
			page := s.page(path)
			found, path = append(found, regexp.MustCompile(pattern).FindAllString(page, -1)...), link(page, `rel="next"`)
		}
		slices.Sort(found)
		return found, pages
	}
	for _, c := range []struct {
		path, pattern string
		count         int
	}{{"/", `title item" href="/session/[^"]+`, 61}, {"/session/a%2Flong%20one", `"typed">request long\d+`, 1000}} {
		if found, pages := walk(c.path, c.pattern); len(found) != c.count || len(slices.Compact(found)) != c.count || pages != 3 {
			t.Errorf("%s has %d items on %d pages", c.path, len(found), pages)
		}
	}
	hit := link(s.page("/search?q=long777"), "snippet")
	_, id, _ := strings.Cut(hit, "#")
	has(t, s.page(hit), `id="`+id+`"`, "<mark>long777</mark>.", "Page 2 of 3")
	second := s.page(link(s.page("/"), `rel="next"`))
	third := s.page(link(second, `rel="next"`))
	titles := func(page string) string {
		return fmt.Sprint(regexp.MustCompile(`title item" href="[^"]+`).FindAllString(page, -1))
	}
	if back := s.page(link(third, `rel="prev"`)); titles(back) != titles(second) || titles(s.page(link(back, `rel="prev"`))) != titles(s.page("/")) {
		t.Errorf("the way back has:\n%s", titles(back))
	}
	// A longer list of hits begins with the shorter one.
	shown := ""
	for path := "/search?q=request"; path != ""; {
		page := s.page(path)
		hits := strings.Join(regexp.MustCompile(`<li id="\w+"`).FindAllString(page, -1), "")
		if !strings.HasPrefix(hits, shown) || hits == shown {
			t.Errorf("%s does not add to the list before it", path)
		}
		if shown, path = hits, link(page, `rel="next"`); path == "" {
			has(t, page, "The list ends at these 200 hits")
		}
	}
	has(t, s.page("/row/"+id), "long777.")
}

func TestWebForgetsTheDocumentThatWasChosen(t *testing.T) {
	u := newUser(t)
	check(t, os.Mkdir(u.repo+"/sub", 0o700))
	u.shell("echo outer > a.md; echo inner > sub/a.md; backtrail fetch a.md sub/a.md")
	s := u.serve(u.repo + "/sub")
	has(t, s.page(link(s.page("/documents"), `forget\?source=a.md`)), "1 row", "outer", "!inner")
}
