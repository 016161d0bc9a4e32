//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/creack/pty"

	"github.com/backtrail-dev/backtrail/internal/plain"
)

// A gemini is Gemini CLI on a terminal, since only there can it be told to compress.
type gemini struct {
	*machine
	*model
	cmd      *exec.Cmd
	terminal *os.File

	screenLock sync.Mutex
	// screen is what was drawn since the last key, and title says whether the client is busy.
	screen, title string
	drawn         time.Time
}

const geminiSettings = `{
  // Signed in, and quiet.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false},
  "ui": {"dynamicWindowTitle": true, "hideWindowTitle": false}
}
`

func startGemini(m *machine) client {
	g := onTerminal(m, m.command("gemini", "--yolo"))
	g.awaitInput()
	return g
}

// onTerminal starts a command that is, or becomes, the client.
func onTerminal(m *machine, cmd *exec.Cmd) *gemini {
	g := &gemini{machine: m, model: &model{}, cmd: cmd}
	g.cmd.Env = append(g.cmd.Env, "TERM=xterm-256color", "GEMINI_API_KEY=none", "GOOGLE_GEMINI_BASE_URL="+m.serve(g.api),
		"GEMINI_CLI_SYSTEM_SETTINGS_PATH="+m.Path("none.json"), "GEMINI_FORCE_FILE_STORAGE=true", "GEMINI_CLI_NO_RELAUNCH=true")
	m.write(m.Path(".gemini", "trustedFolders.json"), `{`+encode(m.repo)+`: "TRUST_FOLDER"}`)
	var err error
	g.terminal, err = pty.StartWithSize(g.cmd, &pty.Winsize{Rows: 50, Cols: 160})
	m.check(err)
	go g.watch()
	return g
}

func (g *gemini) awaitInput() {
	g.await(func() bool { return g.shows("Type your message") })
	// The input box is drawn before it takes keys.
	g.await(func() bool {
		if g.shows("zzz") {
			return true
		}
		g.press("zzz")
		return false
	})
	g.press("\x15")
	g.await(func() bool { return g.shows("Type your message") })
}

var (
	windowTitle = regexp.MustCompile(`\x1b\]0;([^\a]*)\a`)
	escapeCode  = regexp.MustCompile(`\x1b\[[0-9;?]*[a-zA-Z]`)
)

func (g *gemini) watch() {
	var unread string
	for buffer := make([]byte, 1<<16); ; {
		n, err := g.terminal.Read(buffer)
		if err != nil {
			return
		}
		g.screenLock.Lock()
		g.screen, g.drawn, unread = g.screen+string(buffer[:n]), time.Now(), unread+string(buffer[:n])
		for _, title := range windowTitle.FindAllStringSubmatch(unread, -1) {
			g.title = title[1]
		}
		// A title may be cut in two by a read.
		unread = unread[max(len(unread)-200, 0):]
		g.screenLock.Unlock()
	}
}

func (g *gemini) shows(text string) bool {
	g.screenLock.Lock()
	defer g.screenLock.Unlock()
	return strings.Contains(escapeCode.ReplaceAllString(g.screen, ""), text)
}

func (g *gemini) press(keys string) {
	g.screenLock.Lock()
	defer g.screenLock.Unlock()
	g.screen, g.drawn = "", time.Now()
	_, err := g.terminal.WriteString(keys)
	g.check(err)
}

// await returns once the client is idle, the screen has settled and a condition holds.
func (g *gemini) await(holds func() bool) {
	g.Helper()
	for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		g.screenLock.Lock()
		isIdle, screen := strings.Contains(g.title, "Ready") && time.Since(g.drawn) > 700*time.Millisecond, g.screen
		g.screenLock.Unlock()
		if isIdle && holds() {
			return
		}
		if time.Since(start) > timeout/4 {
			g.Fatalf("gemini is stuck, with the title %q, at:\n%s", g.title, plain.Ending(escapeCode.ReplaceAllString(screen, ""), 4000))
		}
	}
}

func (g *gemini) submit(prompt string) {
	g.press("\x1b[200~" + prompt + "\x1b[201~")
	// An Enter straight after a paste would be part of it.
	g.await(func() bool { return g.shows(prompt[:min(len(prompt), 20)]) })
	g.press("\r")
}

func (g *gemini) ask(prompt string, replies ...reply) string {
	g.load(replies)
	g.submit(prompt)
	g.await(g.hasReplied)
	return g.finish(g.machine, "")
}

func (g *gemini) compact() {
	g.submit("/compress")
	g.await(func() bool { return g.shows("history compressed") })
}

func (g *gemini) end() {
	g.submit("/quit")
	g.check(g.cmd.Wait())
	g.check(g.terminal.Close())
}

// api is the generateContent API.
func (g *gemini) api(w http.ResponseWriter, r *http.Request) {
	var body struct{ Contents, Tools, SystemInstruction, GenerationConfig json.RawMessage }
	if json.NewDecoder(r.Body).Decode(&body) != nil {
		http.NotFound(w, r)
		return
	}
	answer := reply{text: "OK"}
	switch {
	case strings.HasSuffix(r.URL.Path, ":countTokens"):
		fmt.Fprintf(w, `{"totalTokens":%d}`, len(body.Contents)/4)
		return
	case strings.Contains(string(body.Tools), "run_shell_command"):
		answer = g.play(textOf(body.Contents))
	case strings.Contains(textOf(body.SystemInstruction), "<state_snapshot>"):
		answer.text = "<state_snapshot>" + g.summarise() + "</state_snapshot>"
	case strings.Contains(string(body.GenerationConfig), "application/json"):
		// The client asks which model to use.
		answer.text = `{"complexity_reasoning":"","complexity_score":90,"reasoning":"","model_choice":"pro"}`
	}
	if answer.isRefused {
		refuse(w)
		return
	}
	// The client drops a summary that seems larger than this count.
	tokens := max(answer.tokens, 50_000)
	response := fmt.Sprintf(`{"candidates":[{"index":0,"finishReason":"STOP","content":{"role":"model","parts":[%s]}}],`+
		`"usageMetadata":{"promptTokenCount":%d,"candidatesTokenCount":10,"totalTokenCount":%d}}`, geminiParts(answer), tokens, tokens+10)
	w.Header().Set("Content-Type", "application/json")
	if strings.HasSuffix(r.URL.Path, ":streamGenerateContent") {
		w.Header().Set("Content-Type", "text/event-stream")
		response = "data: " + response + "\n\n"
	}
	_, _ = io.WriteString(w, response)
}

func geminiParts(r reply) string {
	if r.tool == "" {
		return `{"text":` + encode(r.text) + `}`
	}
	names := map[string]string{"Bash": "run_shell_command", "Write": "write_file"}
	call := fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, cmp.Or(names[r.tool], strings.ReplaceAll(r.tool, "__", "_")), encode(r.input))
	if r.aside != "" {
		return `{"text":` + encode(r.aside) + `},` + call
	}
	return call
}
