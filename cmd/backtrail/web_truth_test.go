//go:build unix

package main

import (
	"fmt"
	"html"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

// text returns a page as it reads.
func (s site) text(path string) string {
	return html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(s.page(path), ""))
}

func TestWebShowsADocumentAsItWasWritten(t *testing.T) {
	u := newUser(t)
	lines := []string{"# of retries is 2*3*4", "Keep __init__.py", `Mount \\files\shop\*`, "[staging]: https://example.test", "- run `make` &amp; wait"}
	page, table := "<title>Setup</title>", "| Name | Size |\n|---|---|\n"
	for _, line := range lines {
		page += "<p>" + html.EscapeString(line) + "</p>"
	}
	for i := range 900 {
		table += fmt.Sprintf("| item%d | %d |\n", i, i)
	}
	u.run("", "fetch", u.put(page+"<p><b>Bold</b> <code>a*b</code></p>", "shop", "a.html"),
		u.put(strings.Join(lines, "\n"), "shop", "a.txt"),
		u.put("**Bold** [see][r]\n\n"+table+"| `x\\|y` | 0 |\n\n[r]: https://example.test/r", "shop", "a.md"))
	for _, session := range []string{"one", "two"} {
		u.run(fmt.Sprintf(`{"hook_event_name":"PostToolUse","session_id":%q,"cwd":%q,"tool_name":"WebFetch","tool_use_id":%[1]q,`+
			`"tool_input":{"url":"https://example.test/"},"tool_response":{"result":"The answer for %[1]s."}}`, session, u.repo), "hook")
	}
	s := u.serve(u.repo)
	has(t, s.text("/document?source=a.txt"), lines...)
	has(t, s.text("/document?source=a.html"), append(lines, "Bold a*b")...)
	has(t, s.page("/document?source=a.md"), "<strong>Bold", "<td>item899</td>", "!| item", "<code>x|y</code>", `href="https://example.test/r"`)
	has(t, s.text("/document?source=https://example.test/"), "answer for two", "!answer for one")
}

func TestWebOpensThePartThatAMarkStandsFor(t *testing.T) {
	u := newUser(t)
	u.shell("git switch -qc tax")
	u.writeFile("s", "Add the tax", "tax.py")
	u.shell(`git add -A; git commit -qm Tax; git switch -q main; git merge -q --squash tax; git commit -qm "Tax (#1)"; git switch -qc ship`)
	u.writeFile("s", "Add the shipping", "ship.py")
	u.shell("git add -A; git commit -qm Ship; git switch -qc idle main")
	s := u.serve(u.repo)
	home := s.page("/")
	has(t, home, `part=ship" class="unmerged"`, `part=tax" class="merged"`, `title="idle">idle</a>`)
	has(t, s.text(link(home, "part=ship")), "not merged: 0 of 6", "its part on ship", "Wrote ship.py", "!Wrote tax.py")
	has(t, s.text("/session/s"), "spans 2 branches", "Wrote ship.py", "Wrote tax.py")
	has(t, link(s.page("/session/s?part=tax"), ">ship<"), "/session/s?checkout=ship&part=tax")
	has(t, s.text(link(s.page("/pulls"), "#1 Tax")), "Add the tax", "6 of 6 lines kept", "!Add the shipping")
	has(t, s.text("/file/"), "6 of 6 lines traced")
}

func TestWebNamesWhatCannotMatch(t *testing.T) {
	u := newUser(t)
	u.writeFile("s", "Add the tax", "tax.py")
	s, today := u.serve(u.repo), url.QueryEscape(time.Now().Format("Mon 2 Jan"))
	for path, want := range map[string]string{
		"/search?branch=nowhere": `on a branch "nowhere"`, "/search?session=nobody": `no session "nobody"`,
		"/search?since=1d&until=3d": "since is after until", "/?since=1d&until=3d": "since is after until", "/usage?since=soon": `"soon"`,
		"/search?since=" + today + "&until=" + today: "Add the tax", "/?until=3d": "no session in this period",
	} {
		has(t, s.text(path), want)
	}
	has(t, u.run("", "search", "--kind", "edit", "compute"), "tax.py")
}

func TestWebSaysWhichGuidesHaveAPin(t *testing.T) {
	u := newUser(t)
	u.shell("git switch -qc other; git commit -q --allow-empty -m Other")
	other := strings.Fields(u.run("", "note", "On another branch."))[2]
	u.shell("git switch -q main")
	long := strings.Fields(u.run("", "note", "--all-branches", strings.Repeat("A long note. ", 300)))[2]
	s := u.serve(u.repo)
	has(t, s.page("/notes"), "1 more note")
	post := func(path, form string) string {
		request, err := http.NewRequest(http.MethodPost, s.Origin+path, strings.NewReader(form))
		check(t, err)
		request.Header = http.Header{"Origin": {s.Origin}, "Content-Type": {"application/x-www-form-urlencoded"}}
		status, body, err := s.Do(request)
		check(t, err)
		return fmt.Sprint("status ", status, body)
	}
	has(t, post("/pin", "pinned=true&id="+other), "from another branch", "!in every guide from")
	has(t, post("/pin", "pinned=true&id="+long), "in every guide from", "a full guide may cut them")
	for range 2 {
		has(t, post("/forget?id="+long, "back=/notes"), "status 200", "Forgotten", "<h1>Notes")
	}
}

func TestWebGoesOnToABookmarkOnceItIsLetIn(t *testing.T) {
	u := newUser(t)
	s := u.serve(u.repo)
	jar, err := cookiejar.New(nil)
	check(t, err)
	stranger := site{&sandbox.Site{Origin: s.Origin, Client: sandbox.LoopbackClient(jar)}, t}
	has(t, stranger.page("/search?q=walrus"), "status 403", "backtrail web", "!walrus")
	key := strings.TrimPrefix(s.Address, s.Origin)
	has(t, stranger.page(key), "<title>walrus")
	has(t, stranger.page(key), "<title>Home")
}

func TestASessionAsOneFile(t *testing.T) {
	u := newUser(t)
	at := time.Now().Add(-49 * time.Hour)
	var rows strings.Builder
	for _, row := range []string{
		`"kind":"command","text":"ls\nthe output"`,
		`"kind":"prompt","text":"Read ` + u.Path("notes.txt") + ` and use hunter2-walrus-99"`,
		`"kind":"failure","command":"make test","text":"make test\nthe output","exit_code":2`,
		`"kind":"prompt","text":"A wrong turn.","rewound":true`, `"kind":"summary","text":"They took a wrong turn."`,
		`"kind":"reply","text":"**Done** ![a](https://example.test/a.png) <script>x</script>"`,
	} {
		at = at.Add(8 * time.Hour)
		fmt.Fprintf(&rows, `{"session_id":"s","time":%q,%s}`+"\n", at.Format(time.RFC3339), row)
	}
	u.run(rows.String(), "import", "-")
	u.put("DB_PASSWORD=hunter2-walrus-99\n", "shop", ".env")
	file := u.run("", "session", "show", "s", "--html")
	has(t, file, "Read ~/notes.txt", "make test", "<strong>Done", `class="newday"`, "default-src 'none'",
		"!"+string(u.Home), "!hunter2", "!the output<", "!wrong turn", "!<script", "!<img", "!<link", `!href="/`)
	has(t, u.run("", "session", "show", "s", "--html", "--full"), "the output<", "!hunter2", "!wrong turn")
	s := u.serve(u.repo)
	has(t, s.page(link(s.page("/session/s"), "Download")), file)
}

func TestASharedFileHasNoHalfOfAPathAndNoRewoundCommit(t *testing.T) {
	u := newUser(t)
	u.writeFile("cut", strings.Repeat("w", 70)+" "+u.Path("notes.txt")+" and more", "cut.py")
	has(t, u.run("", "session", "show", "cut", "--html"), "~/notes.txt", "!"+string(u.Home)[:10])

	u.writeFile("undone", "Add the tax", "tax.py")
	u.shell("git add tax.py; git commit -qm Taxes")
	has(t, u.run("", "session", "show", "undone", "--html"), "Taxes")
	u.run(`{"session_id":"undone","kind":"edit","path":"tax.py","text":"tax.py","rewound":true}`, "import", "-")
	has(t, u.run("", "session", "show", "undone", "--html"), "!Taxes")
}

func TestWebGivesAMergeOneTitle(t *testing.T) {
	u := newUser(t)
	u.shell("git switch -qc tax; git commit -q --allow-empty -m First; git switch -q main; git merge -q --no-ff -m 'All of the tax' tax")
	s := u.serve(u.repo)
	has(t, s.page(link(s.page("/pulls"), "All of the tax")), "All of the tax · backtrail</title>")
}
