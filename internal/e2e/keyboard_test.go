//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

const typedPrompt = "Keep __init__.py and 2*3*4"

// shop returns a server and a browser on a history with a row of each kind, a merge and a long file.
func shop(t *testing.T) (browser, *sandbox.Site) {
	m := newMachine(t)
	m.sh("git switch -qc tax")
	m.write(m.repo+"/tax.go", codeOf("tax"))
	m.write(m.repo+"/long.txt", strings.Repeat("a line\n", 10_600))
	send := func(p sandbox.Payload) {
		p.Session, p.Dir = "s", m.repo
		_, err := m.Home.Run(m.repo, p.String(), binary, "hook")
		m.check(err)
	}
	send(sandbox.Payload{Event: "UserPromptSubmit", Prompt: typedPrompt})
	send(sandbox.Payload{Event: "PostToolUse", Tool: "Write", Input: &sandbox.ToolInput{FilePath: m.repo + "/tax.go", Content: codeOf("tax")}})
	send(sandbox.Payload{Event: "PostToolUseFailure", Tool: "Bash", Input: &sandbox.ToolInput{Command: "make"}, Error: "Exit code 1\nno rule"})
	const ending = "A walrus, in a [link](https://example.test).\n\n| a |\n|---|\n| b |"
	send(sandbox.Payload{Event: "Stop", Reply: strings.Repeat("More words.\n\n", 80) + ending})
	more := fmt.Sprintf(`{"kind":"prompt","session_id":"s","text":"Not like that.","status":"after_interruption","time":%q,`+
		`"usage":[{"id":"aaaaaaaaaaaa","time":%[1]q,"model":"claude-opus-4-6","input":5000,"branch":"tax"}]}`,
		time.Now().Add(time.Second).Format(time.RFC3339))
	_, err := m.Home.Run(m.repo, more, binary, "import", "-")
	m.check(err)
	m.sh(`git add -A && git commit -qm Tax && git switch -q main && git merge -q --no-ff tax -m "Merge pull request #7 from dev/tax"`)
	m.run(binary, "note", "--pin", typedPrompt)
	m.run(binary, "fetch", "test.sh")
	site, err := m.Serve(m.repo, binary)
	m.check(err)
	// The browser closes first, since it may still be asking for an icon.
	m.Cleanup(func() { m.check(site.Stop()) })
	b := m.browser()
	b.enter(site.Address, site.Origin+"/")
	return b, site
}

// press returns the text of what then has the focus.
func (b browser) press(keys string) string {
	b.Helper()
	b.check(chromedp.Do(b.ctx, chromedp.KeyEvent(keys)))
	return b.evaluate("(document.activeElement.closest('article') ?? document.activeElement).innerText")
}

func (b browser) tabTo(text string) {
	b.Helper()
	for range 60 {
		if strings.HasPrefix(b.press("\t"), text) {
			return
		}
	}
	b.Fatalf("Tab never reaches %q", text)
}

func (b browser) enterOn(text string) string {
	b.Helper()
	b.tabTo(text)
	return b.arrive(chromedp.KeyEvent("\r"))
}

// await returns once an expression is true.
func (b browser) await(expression string) {
	b.Helper()
	for range 200 {
		// Between two pages there is nothing to ask.
		if isTrue, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")")); isTrue {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	b.Fatalf("it never holds that %s", expression)
}

func inView(selector string) string {
	return fmt.Sprintf("(box => box.top >= 0 && box.bottom <= innerHeight)(document.querySelector(%q).getBoundingClientRect())", selector)
}

func TestByKeyboardAlone(t *testing.T) {
	b, site := shop(t)
	b.has(b.enterOn("Keep __init__"), typedPrompt)
	b.tabTo("Copy")
	b.press("\r")
	b.await("document.activeElement.innerText !== 'Copy'")
	b.has(b.press("r"), typedPrompt)
	b.has(b.press("f"), "no rule")
	b.has(b.evaluate("getComputedStyle(document.querySelector('.calls.failure > summary'), '::before').content"), "✗")
	b.has(b.evaluate("getComputedStyle(document.querySelector('.call pre')).userSelect"), "auto")
	b.has(b.press("r"), "Not like that.")
	b.has(b.press("R"), typedPrompt)
	b.press("?")
	b.has(b.evaluate("document.body.innerText"), "the previous failure")

	b.has(b.enterOn("Pull requests"), "#7")
	b.has(b.enterOn("#7"), typedPrompt, "6 of 6 lines kept")
	b.has(b.enterOn("tax.go"), "taxStep0")
	b.has(b.enterOn("Corrections"), "Not like that.")
	b.has(b.enterOn("Usage"), "claude-opus-4-6", "5.0k")
	b.evaluate("document.querySelector('[name=until]').focus()")
	b.has(b.arrive(chromedp.KeyEvent("3d\r")), "No tokens")
	b.has(b.evaluate("location"), "until=3d")

	b.tabTo("shop")
	b.press("\r")
	b.tabTo("Home")
	b.has(b.evaluate("document.querySelector('.places').open"), "false")
	b.tabTo("shop")
	b.press("\r")
	b.enterOn("tax")
	b.has(b.evaluate("location"), "/usage?checkout=tax", "until=3d")

	b.arrive(chromedp.KeyEvent("/walrus\r"))
	b.arrive(chromedp.KeyEvent("j\r"))
	b.await(inView(".prose mark"))

	b.evaluate("location = '" + site.Origin + "/file/long.txt#L10500'")
	b.await(inView("#L10500"))
	b.has(b.press("F"), "Previous")
}

func TestTheBrowserSaysWhatTheCommandsSay(t *testing.T) {
	b, site := shop(t)
	var sessions []struct{ Title, Branch, Status string }
	b.check(json.Unmarshal([]byte(b.run(binary, "log", "--json")), &sessions))
	b.arrive(chromedp.Navigate(site.Origin + b.evaluate("document.querySelector('svg a.merged').getAttribute('href')")))
	b.has(b.evaluate("document.querySelector('.about').innerText"), sessions[0].Title, sessions[0].Branch, sessions[0].Status)
	b.lacks(b.evaluate("document.querySelector('.about').innerText"), "not merged")

	var answers []struct {
		ID     string
		Commit string `json:"commit_sha"`
	}
	b.check(json.Unmarshal([]byte(b.run(binary, "why", "tax.go:1", "--json")), &answers))
	b.arrive(chromedp.Navigate(site.Origin + "/file/tax.go"))
	b.has(b.evaluate("document.querySelector('a.commit').outerHTML"), answers[0].ID, answers[0].Commit[:7])
}

func TestTheSharedFileByKeyboardAlone(t *testing.T) {
	b, _ := shop(t)
	b.write(b.Path("session.html"), b.run(binary, "session", "show", "s", "--html", "--full"))
	b.lacks(b.arrive(chromedp.Navigate("file://"+b.Path("session.html"))), "no rule")
	b.tabTo("edited tax.go")
	b.press("\r")
	b.await("document.body.innerText.includes('no rule')")
}

func TestABookmarkKeepsItsLine(t *testing.T) {
	first, site := shop(t)
	b := first.browser()
	b.mayBeRefused.Store(true)
	b.evaluate("location = '" + site.Origin + "/file/long.txt#L10500'")
	b.await("document.body.innerText.includes('let in')")
	b.evaluate("location = '" + site.Address + "'")
	b.await(inView("#L10500"))
}

func TestNothingSeriousKeepsAnyoneOut(t *testing.T) {
	b, site := shop(t)
	checker, err := os.ReadFile(os.Getenv("BACKTRAIL_E2E_AXE"))
	b.check(err)
	b.write(b.Path("session.html"), b.run(binary, "session", "show", "s", "--html", "--full"))
	addresses := []string{"file://" + b.Path("session.html")}
	for _, path := range []string{
		"/", "/session/s", "/search?q=walrus&branch=tax", "/file/", "/file/tax.go", "/file/gone?checkout=tax", "/pulls", "/pull?of=7", "/usage",
		"/corrections", "/notes", "/documents", "/document?source=test.sh", "/forget?session=s",
	} {
		addresses = append(addresses, site.Origin+path)
	}
	const check = `axe.run().then(found => { window.serious = "found:" + found.violations
		.filter(v => ["serious", "critical"].includes(v.impact)).map(v => v.id + " " + v.nodes[0].html) })`
	for _, scheme := range []string{"light", "dark"} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		b.check(err)
		for _, address := range addresses {
			b.arrive(chromedp.Navigate(address))
			b.evaluate("document.querySelectorAll('main details').forEach(fold => fold.open = true)")
			b.evaluate("(() => {" + string(checker) + "\n" + check + "})()")
			b.await("window.serious")
			if found := b.evaluate("window.serious"); found != "found:" {
				t.Errorf("%s, %s: %s", address, scheme, found)
			}
		}
	}
}
