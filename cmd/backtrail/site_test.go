//go:build unix

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// A manual is a site on loopback. A page's text is its links, each "to:" a path, or "moved:" and a path, or a status.
type manual struct {
	*httptest.Server
	sync.Mutex
	pages map[string]string
	// asked lists the requests, with the status of each answer.
	asked []string
}

func newManual(t *testing.T, pages map[string]string) *manual {
	m := &manual{pages: pages}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.Lock()
		defer m.Unlock()
		text, isThere := m.pages[r.URL.Path]
		if n, err := strconv.Atoi(r.FormValue("n")); err == nil {
			text, isThere = fmt.Sprint("endless", n, " to:?n=", n+1, " to:?n=", 2*n+2), true
		}
		status, tag := http.StatusOK, strconv.Quote(text)
		switch target, isMoved := strings.CutPrefix(text, "moved:"); {
		case !isThere:
			status = http.StatusNotFound
		case isMoved:
			status = http.StatusFound
			w.Header().Set("Location", target)
		case text == "500":
			status = http.StatusInternalServerError
		case text == "429":
			status = http.StatusTooManyRequests
		case strings.HasPrefix(text, "negotiated") && strings.HasPrefix(r.Header.Get("Accept"), "text/markdown"):
			text = "the markdown has no menu"
		case r.Header.Get("If-None-Match") == tag:
			status = http.StatusNotModified
		case path.Ext(r.URL.Path) == "" || path.Ext(r.URL.Path) == ".html":
			text = "<html><p>" + regexp.MustCompile(`to:(\S+)`).ReplaceAllString(text, `<a href="$1">link</a>`)
		}
		m.asked = append(m.asked, fmt.Sprint(r.URL, " ", status))
		w.Header().Set("ETag", tag)
		w.WriteHeader(status)
		fmt.Fprint(w, text)
	}))
	t.Cleanup(m.Close)
	return m
}

// fetch returns the command's output and exit code, and the requests that it made.
func (m *manual) fetch(u user, path string, flags ...string) (output, asked string) {
	out, code := u.try("", append([]string{"fetch", "--site", "--allow-private", m.URL + path}, flags...)...)
	m.Lock()
	defer m.Unlock()
	if asked = strings.Join(m.asked, "\n"); len(slices.Compact(slices.Sorted(slices.Values(m.asked)))) != len(m.asked) {
		u.t.Errorf("a page was asked for twice:\n%s", asked)
	}
	m.asked = nil
	return fmt.Sprint(out, "exit ", code), asked
}

func TestASiteIsFetchedAndKeptUpToDate(t *testing.T) {
	u, other := newUser(t), newManual(t, map[string]string{"/docs/x": "foreign"})
	m := newManual(t, map[string]string{
		"/robots.txt": "User-agent: *\nDisallow: /docs/secret", "/docs": "moved:/docs/", "/blog": "outside", "/docs/secret": "forbidden",
		"/docs/":  "start to:a#part to:a to:index.html to:../blog to:%2e%2e/blog to:secret to:broken to:away to:old to:hop to:logo.png to:copy to:" + other.URL + "/docs/x",
		"/docs/a": "apple to:b to:c", "/docs/copy": "apple to:b to:c", "/docs/b": "banana to:/docs/", "/docs/c": "cherry to:d", "/docs/d": "damson", "/docs/lone": "lonely",
		"/docs/away": "moved:" + other.URL + "/docs/x", "/docs/old": "moved:b", "/docs/hop": "moved:secret", "/docs/broken": "500",
		"/sitemap.xml": "<sitemapindex><sitemap><loc>/more.xml</loc></sitemap></sitemapindex>",
		"/more.xml":    "<urlset><url><loc>/docs/lone</loc></url><url><loc>/blog</loc></url></urlset>",
	})
	out, asked := m.fetch(u, "/docs")
	has(t, out, "6 pages", "broken: the server answered HTTP 500", "away: it redirects out of the site", "robots.txt keeps out 1 page", "!limit", "exit 0")
	has(t, asked+fmt.Sprint(other.asked), "!blog", "!secret", "!logo", "!index.html", "!/docs/x")
	has(t, u.texts(), "start", "apple", "banana", "cherry", "damson", "lonely")
	has(t, u.run("", "fetch", "--list", "--json"), `"pages":6`, "!/docs/a")

	m.Lock()
	delete(m.pages, "/docs/b")
	m.pages["/docs/c"], m.pages["/docs/d"] = "500", "date"
	m.Unlock()
	out, asked = m.fetch(u, "/docs/")
	has(t, out+asked, "1 indexed, 4 unchanged, 1 dropped", "/docs/a 304")
	has(t, u.texts(), "apple", "!banana", "cherry", "!damson", "date")
	has(t, u.run("", "forget", "--source", m.URL+"/docs/", "--yes"), "5 rows")
	has(t, regexp.MustCompile(`.{0,60}/docs/.{0,40}`).FindAllString(readFile(t, u.Store()), -1), "!docs")
}

func TestAMenuIsFoundThoughTheSiteOffersMarkdown(t *testing.T) {
	u, m := newUser(t), newManual(t, map[string]string{"/d/": "negotiated to:a", "/d/a": "apple"})
	m.fetch(u, "/d/")
	has(t, u.texts(), "apple")
}

func TestACrawlStopsWhenItIsAskedTo(t *testing.T) {
	pages := map[string]string{"/": "start"}
	for i := range 20 {
		pages["/"] += fmt.Sprint(" to:p", i)
		pages[fmt.Sprint("/p", i)] = fmt.Sprint("page", i)
	}
	u, m := newUser(t), newManual(t, pages)
	m.fetch(u, "/")
	m.Lock()
	m.pages["/p0"] = "429"
	m.Unlock()
	out, asked := m.fetch(u, "/")
	has(t, out+asked, "21 pages", "not read: the server answered HTTP 429", "!/p4", "!dropped")
	has(t, u.texts(), "page0", "page19")
}

func TestAPageStaysWhileAnySiteListsIt(t *testing.T) {
	for _, leaving := range [][2]string{{"/py", "/js"}, {"/js", "/py"}} {
		u := newUser(t)
		m := newManual(t, map[string]string{"/py/llms.txt": "pip [a](/a) [b](/b)", "/js/llms.txt": "npm [a](/a) [b](/b)", "/a": "apple", "/b": "banana"})
		m.fetch(u, "/py/llms.txt")
		m.fetch(u, "/js/llms.txt")
		first, second := leaving[0]+"/llms.txt", leaving[1]+"/llms.txt"
		has(t, fmt.Sprint(strings.Count(u.run("", "fetch", "--list"), "3 pages")), "2")
		m.Lock()
		m.pages[first] = "only [b](/b)"
		m.Unlock()
		m.fetch(u, first)
		has(t, u.run("", "forget", "--yes", "--source", m.URL+first), "Removed 1 row", "Kept 1 row")
		has(t, fmt.Sprint(u.texts(), u.run("", "fetch", "--list")), "apple", "banana", "3 pages", "!"+first)
		has(t, u.run("", "forget", "--yes", "--source", m.URL+second), "Removed 3 rows", "!Kept")
	}
}

func TestASignInPageNeverTakesASitesPlace(t *testing.T) {
	for _, login := range []string{"/login", "/account/login"} {
		u := newUser(t)
		m := newManual(t, map[string]string{
			"/d/": "start to:a", "/d/a": "apple", login: "to:x to:y to:z", "/x": "outside", "/account/x": "one", "/account/y": "two", "/account/z": "three",
		})
		m.fetch(u, "/d/")
		m.Lock()
		m.pages["/d/"], m.pages["/d/a"] = "moved:"+login, "moved:"+login
		m.Unlock()
		u.run("", "fetch", "--site", "--allow-private", m.URL+"/d/")
		has(t, u.texts(), "start", "apple", "!outside")
	}
}

func TestAnEndlessSiteStopsAtTheLimit(t *testing.T) {
	u, m := newUser(t), newManual(t, map[string]string{"/": "to:?n=1"})
	out, asked := m.fetch(u, "/", "--max-pages", "7")
	has(t, fmt.Sprint(out, " ", strings.Count(asked, "?n=")), "7 pages", "stopped at the limit of 7 pages", "exit 0 6")
	// Pages that are not sent again still lead on.
	out, _ = m.fetch(u, "/")
	has(t, out, "200 pages", "193 indexed, 7 unchanged", "stopped at the limit")
}

func TestASiteThatCannotGiveItsRulesIsLeftAlone(t *testing.T) {
	u, m := newUser(t), newManual(t, map[string]string{"/robots.txt": "500", "/": "to:a", "/a": "apple"})
	out, asked := m.fetch(u, "/")
	has(t, out+asked, "its robots.txt cannot be read", "exit 1", "!/a ")
}

func TestTheEntriesOfAnLLMsList(t *testing.T) {
	u, other := newUser(t), newManual(t, map[string]string{"/x.md": "# Elsewhere\n\n[deeper](y.md)", "/y.md": "too deep"})
	m := newManual(t, map[string]string{"/docs/llms.txt": "# Tool\n\n- [A](/a.md): first\n- [X](" + other.URL + "/x.md)\n", "/a.md": "moved:/b.md", "/b.md": "# Alpha\n\nwords"})
	out, _ := m.fetch(u, "/docs/llms.txt")
	has(t, fmt.Sprint(out, u.texts()), "Tool  3 pages", "Alpha", "Elsewhere", "!too deep")
	m.Lock()
	m.pages["/docs/llms.txt"] = "# Tool\n\n- [A](/a.md)"
	m.Unlock()
	out, _ = m.fetch(u, "/docs/llms.txt")
	has(t, fmt.Sprint(out, u.texts()), "1 indexed, 1 unchanged, 1 dropped", "Alpha", "!Elsewhere")
}

func TestASitesLinkToAPrivateAddressIsRefused(t *testing.T) {
	u, private := newUser(t), newManual(t, map[string]string{"/admin.md": "inside"})
	// The site stands behind a proxy, under a name that Go never looks up.
	proxy := newManual(t, map[string]string{"/llms.txt": "[A](a.md) [B](" + private.URL + "/admin.md) [C](c.md)", "/a.md": "public", "/c.md": "moved:" + private.URL + "/admin.md?moved"})
	cmd := u.Command(u.repo, binary, "fetch", "--site", "http://manual.onion/llms.txt")
	cmd.Env = append(cmd.Env, "HTTP_PROXY="+proxy.URL, "GODEBUG=netdns=go")
	out, err := cmd.CombinedOutput()
	check(t, err)
	has(t, string(out), "2 pages", "admin.md: 127.0.0.1 is a loopback or private address", "?moved: 127.0.0.1 is a loopback")
	refused, code := u.try("", "fetch", "--site", private.URL)
	has(t, fmt.Sprint(refused, code, private.asked), "--allow-private", "1 []")
}

func TestASiteThatIsAwayKeepsItsPages(t *testing.T) {
	u, m := newUser(t), newManual(t, map[string]string{"/d/": "to:a to:b to:c", "/d/a": "apple", "/d/b": "banana", "/d/c": "cherry", "/in/": "sign in"})
	m.fetch(u, "/d/")
	for _, answer := range []string{"down for maintenance", "moved:/in/"} {
		m.Lock()
		m.pages["/d/"], m.pages["/d/a"], m.pages["/d/b"], m.pages["/d/c"] = answer, answer, answer, answer
		m.Unlock()
		out, _ := m.fetch(u, "/d/")
		has(t, fmt.Sprint(out, u.texts()), "kept the old copies", "apple", "banana", "cherry")
	}
}
