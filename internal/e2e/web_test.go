//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

// hostile tries to become a tag, an attribute, a script link and a remote image. All that it makes has "pwned" in it.
const hostile = `<img src=x id=pwned onerror=pwned()> "'><script>pwned()</script></pre></title></svg><b class=pwned> ` +
	`[link](javascript:pwned()) ![image](http://127.0.0.1:1/remote.png) {{.Title}}`

// hostileName does the same where git allows no space, and a path no slash.
const hostileName = `"'><img%20src=x><i>&#pwned`

// A browser is Chromium, on one tab.
type browser struct {
	*machine
	ctx context.Context
	// mayBeRefused keeps the console's word of a refusal from failing the test.
	mayBeRefused *atomic.Bool
}

func (m *machine) browser() browser {
	path, err := exec.LookPath("chromium")
	m.check(err)
	// Its own temporary folder must be short enough for a socket.
	profile, err := os.MkdirTemp("", "chromium")
	m.check(err)
	m.Cleanup(func() { os.RemoveAll(profile) })
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.UserDataDir(profile),
		// A page from this cache would come back with no request to wait for.
		chromedp.Flag("disable-back-forward-cache", true),
		chromedp.NoInheritEnv, chromedp.Env("HOME="+string(m.Home), "PATH=/usr/bin:/bin"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout/3)
	m.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	m.Cleanup(cancel)
	ctx, closeTab := chromedp.NewContext(ctx)
	m.check(chromedp.Do(ctx, chromedp.EmulateViewport(390, 800)))
	var listening sync.WaitGroup
	mayBeRefused := new(atomic.Bool)
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range messages {
			if err == nil && (!mayBeRefused.Load() || !strings.Contains(fmt.Sprint(message), "403")) {
				m.Errorf("the console says: %+v", message)
			}
		}
	})
	m.Cleanup(func() {
		closeTab()
		listening.Wait()
	})
	return browser{m, ctx, mayBeRefused}
}

func (b browser) evaluate(expression string) string {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	b.check(err)
	return value
}

// arrive does something that loads a page, checks that it is harmless and fits, and returns its visible text.
func (b browser) arrive(step chromedp.Action[chromedp.Void]) string {
	b.Helper()
	_, err := chromedp.RunResponse(b.ctx, step)
	b.check(err)
	for what, expression := range map[string]string{
		"markup":   `document.querySelectorAll('#pwned, .pwned, i, [onerror], [href^="javascript"], img:not([src^="/static/"]), script:not([src])').length`,
		"overflow": "Math.max(0, document.documentElement.scrollWidth - 390)",
	} {
		if found := b.evaluate(expression); found != "0" {
			b.Errorf("%s has %s of %s", b.evaluate("location"), found, what)
		}
	}
	return b.evaluate("document.body.innerText")
}

// enter opens an address that leads on to another by script, and returns the text there.
func (b browser) enter(address, end string) string {
	b.Helper()
	b.evaluate("location = " + strconv.Quote(address))
	for b.ctx.Err() == nil {
		// Between two pages there is nothing to ask.
		state, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("location + ' ' + document.readyState"))
		if state == end+" complete" {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	return b.arrive(chromedp.Reload())
}

func (b browser) follow(selector string) string {
	b.Helper()
	return b.arrive(chromedp.Click(chromedp.CSS(selector)))
}

func (b browser) open(selector string) string {
	b.Helper()
	b.check(chromedp.Do(b.ctx, chromedp.Click(chromedp.CSS(selector))))
	return b.evaluate("document.body.innerText")
}

func (m *machine) hook(p sandbox.Payload, command ...string) {
	p.Session, p.Turn, p.Dir, p.Call, p.DurationMS = "s"+hostileName, "t", m.repo, p.Event+p.Tool, 900
	_, err := m.Home.Run(m.repo, p.String(), binary, command...)
	m.check(err)
}

func (m *machine) recordHostileHistory() {
	m.run("git", "switch", "-qc", hostileName)
	file := m.repo + "/" + hostileName + ".md"
	m.write(file, "# "+hostile+"\n\nzebra "+hostile+"\n")
	m.hook(sandbox.Payload{Event: "UserPromptSubmit", Prompt: "asked " + hostile}, "hook")
	m.hook(sandbox.Payload{Event: "PostToolUse", Tool: "Write", Input: &sandbox.ToolInput{FilePath: file, Content: "# " + hostile + "\n\nzebra " + hostile}}, "hook")
	m.hook(sandbox.Payload{Event: "PostToolUseFailure", Tool: "Bash", Input: &sandbox.ToolInput{Command: hostile}, Error: "Exit code 1\nwalrus " + hostile}, "hook")
	m.hook(sandbox.Payload{Event: "PreCompact"}, "session", "snapshot")
	m.hook(sandbox.Payload{Event: "Stop", Reply: "**replied** " + hostile}, "hook")
	m.run("git", "add", "-A")
	m.run("git", "commit", "-qm", "subject "+hostile)
	m.run(binary, "note", "noted "+hostile)
	m.run(binary, "fetch", file)
	everyField := strings.ReplaceAll(`{"kind":"command","text":H,"branch":H,"path":H,"client":H,"author":H,"status":H,"source":H}`, "H", strconv.Quote("yak "+hostile))
	_, err := m.Home.Run(m.repo, everyField, binary, "import", "-")
	m.check(err)
}

func TestEveryPageInABrowser(t *testing.T) {
	m := newMachine(t)
	m.recordHostileHistory()
	site, err := m.Serve(m.repo, binary)
	m.check(err)
	// The browser closes first, since it may still be asking for an icon.
	m.Cleanup(func() { m.check(site.Stop()) })
	b := m.browser()
	const shown = `<img src=x id=pwned`

	m.has(b.enter(site.Address, site.Origin+"/"), "asked "+shown, "not merged", hostileName)
	m.lacks(b.evaluate("location"), "key")
	session := b.follow(".list .title")
	m.has(session, "replied "+shown, "subject "+shown, "had 1 failure", "--resume")
	m.lacks(session, "walrus", "**replied")
	m.has(b.open(".calls summary"), "walrus "+shown)
	m.has(b.open(".compaction summary"), "The guide that was stored", "Last request")

	b.check(chromedp.Do(b.ctx, chromedp.KeyEvent("/walrus")))
	m.has(b.arrive(chromedp.KeyEvent("\r")), "walrus "+shown)
	m.has(b.evaluate("document.querySelector('mark').innerText"), "walrus")
	b.check(chromedp.Do(b.ctx, chromedp.KeyEvent("j")))
	b.arrive(chromedp.KeyEvent("\r"))
	m.has(b.evaluate("document.querySelector(':target').innerText"), "walrus "+shown)
	m.has(b.arrive(chromedp.Reload()), "walrus "+shown)
	m.has(b.arrive(chromedp.NavigateBack()), "Filters")
	m.has(b.arrive(chromedp.Navigate(site.Origin+"/search?all_branches=1&q=yak+"+url.QueryEscape(hostile)+"&author="+url.QueryEscape(hostile))), "Filters")
	b.arrive(chromedp.Navigate(site.Origin + "/search?q=yak"))
	m.has(b.follow(".snippet"), "yak "+shown)

	m.has(b.follow(`header nav a[href^="/file/"]`), hostileName)
	file := b.follow(".entries a")
	m.has(file, "zebra "+shown)
	m.lacks(file, "replied")
	m.has(b.open("button.gutter"), "asked "+shown, "replied "+shown)
	b.open(".turn button")

	b.follow(`header nav a[href^="/documents"]`)
	m.has(b.follow(".list .title"), "zebra "+shown)
	b.follow(`header nav a[href^="/notes"]`)
	m.has(b.follow("button[name=pinned]"), "Pinned.", "noted "+shown)
	m.has(b.follow("button[name=pinned]"), "Unpinned.")
	m.has(b.follow(`main a[href^="/forget"]`), "for good?")
	m.has(b.follow("button.danger"), "Forgotten", "There is no note here")

	m.run(binary, "note", "fresh words")
	b.evaluate("dispatchEvent(new Event('focus'))")
	m.has(b.follow("#news"), "fresh words")
	b.open(".places summary")
	m.lacks(b.follow(`.places a[href*="checkout=main"]`), "fresh words")
}

func TestABookmarkLeadsInAndANeighbourHearsNothing(t *testing.T) {
	m := newMachine(t)
	m.run(binary, "note", "the vault code")
	site, err := m.Serve(m.repo, binary)
	m.check(err)
	// The browser closes first, since it may still be asking for an icon.
	m.Cleanup(func() { m.check(site.Stop()) })
	heard := make(chan string, 10)
	neighbour := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		heard <- fmt.Sprint(r.Header)
		fmt.Fprint(w, "next door")
	}))
	m.Cleanup(neighbour.Close)

	b := m.browser()
	b.enter(site.Address, site.Origin+"/")
	plain := "http://127.0.0.1" + site.Origin[strings.LastIndex(site.Origin, ":"):]
	b.mayBeRefused.Store(true)
	m.has(b.enter(plain+"/notes?all_branches=1#top", site.Origin+"/notes?all_branches=1#top"), "the vault code")
	b.enter(neighbour.URL, neighbour.URL+"/")
	m.lacks(<-heard, "Cookie", "localhost")
}
