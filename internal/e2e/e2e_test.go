//go:build e2e

package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

const roundingRequest = "Make coupons round half up, and keep prices in cents."

func initialised(t *testing.T) *machine {
	m := newMachine(t, "claude")
	m.run(binary, "init")
	return m
}

func TestGuideAfterManualCompaction(t *testing.T) {
	m := initialised(t)
	m.sh("git switch -qc fix/rounding")
	s := m.start(m.repo)
	s.ask("Look around first.", reply{text: "It is a shop."})
	s.ask(roundingRequest, write(m.repo+"/coupon.go", "package shop\n"), bash("sh test.sh"), reply{text: "One test fails."})
	s.ask("/compact")
	guide := m.guideIn(s.ask("continue"))
	m.has(guide, roundingRequest, "`fix/rounding`", "undefined: roundHalfUp", "`coupon.go`")
	if s.compactions != 1 {
		t.Errorf("the client compacted %d times, want 1", s.compactions)
	}
	s.end()
	m.has(m.run(binary, "import"), "Imported 0 rows from", "1 file")
	m.has(m.run(binary, "doctor"), "registered in the user scope", "none in the last day")
}

func TestGuideAfterAutomaticCompaction(t *testing.T) {
	m := initialised(t)
	m.sh("git switch -qc fix/rounding")
	s := m.start(m.repo)
	s.ask("Look around first.", reply{text: "It is a shop."})
	full := bash("echo still going")
	full.tokens = 990_000
	request := s.ask(roundingRequest, bash("sh test.sh"), full, reply{text: "Carrying on."})
	m.has(m.guideIn(request), roundingRequest, "not answered yet", "`fix/rounding`", "undefined: roundHalfUp")
	if s.compactions != 1 {
		t.Errorf("the client compacted %d times, want 1", s.compactions)
	}
}

func TestBriefingHasMergedWorkAndNoSiblings(t *testing.T) {
	m := initialised(t)
	for _, topic := range []string{"invoices", "giftcards"} {
		s := m.start(m.repo)
		s.ask("Add "+topic+" to the shop.", bash("git switch -qc "+topic), write(m.repo+"/"+topic+".go", "func "+topic+"() {}\n"),
			bash("git add -A && git commit -qm work"), reply{text: "The " + topic + " are in."})
		s.end()
		m.sh("git switch -q main")
	}
	m.sh("git merge -q --squash invoices && git commit -qm squashed && git branch -qD invoices")
	briefing := m.guideIn(m.start(m.repo).ask("Where were we?"))
	m.has(briefing, "Add invoices to the shop.", "The invoices are in.")
	m.lacks(briefing, "giftcards")
}

func TestSeenBeforeReachesTheModel(t *testing.T) {
	m := initialised(t)
	s := m.start(m.repo)
	m.lacks(s.ask("Fix the test.", bash("sh test.sh"), write(m.repo+"/round.go", "package shop\n"), bash("sh test.sh"), reply{text: "Fixed."}), "Seen before")
	s.end()
	m.check(os.Remove(m.repo + "/round.go"))
	request := m.start(m.repo).ask("Run the test.", bash("sh test.sh"), bash("sh test.sh"), reply{text: "It fails."})
	m.has(request, "Its command passed after edits to `round.go`", "backtrail show ")
	if n := strings.Count(request, "Seen before"); n != 1 {
		t.Errorf("the model was told %d times, want once", n)
	}
}

const manual = "# Uploads\n\nPlain ones.\n\n## Retries\n\nA failed upload backs off for ninety seconds.\n"

func useTools(m *machine, prefix string) {
	m.run(binary, "note", "The warehouse API wants weights in grams.")
	m.check(os.WriteFile(m.repo+"/manual.md", []byte(manual), 0o600))
	private := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { m.Error("the guard let a request through") }))
	defer private.Close()
	request := m.start(m.repo).ask("Use your memory.",
		reply{tool: prefix + "search", input: sandbox.ToolInput{Query: "warehouse"}},
		reply{tool: prefix + "fetch", input: sandbox.ToolInput{URL: "manual.md", Query: "retry"}},
		reply{tool: prefix + "fetch", input: sandbox.ToolInput{URL: private.URL}},
		reply{text: "Grams."})
	m.has(request, "wants weights in grams", "backs off for ninety seconds", "outside content", "is a loopback or private address")
	m.lacks(m.run(binary, "search", "--kind", "failure,command"), "mcp__")
}

func TestToolsThroughTheRegisteredServer(t *testing.T) {
	m := initialised(t)
	useTools(m, "mcp__backtrail__")
	m.has(m.run(binary, "init"), "already has the hooks", "already has the MCP server")
	m.has(m.run(binary, "init", "--uninstall"), "Removed the MCP server")
	m.lacks(m.run("claude", "mcp", "list"), "backtrail")
}

func TestPlugin(t *testing.T) {
	m := newMachine(t, "claude")
	root, err := filepath.Abs("../..")
	m.check(err)
	m.check(m.Install("backtrail", binary))
	m.run("claude", "plugin", "marketplace", "add", root)
	m.run("claude", "plugin", "install", "backtrail@backtrail")
	m.has(m.run(binary, "init"), "plugin is enabled", "Nothing was changed")
	useTools(m, "mcp__plugin_backtrail_backtrail__")

	s := m.start(m.repo)
	s.ask("Look around first.", reply{text: "It is a shop."})
	s.ask(roundingRequest, bash("sh test.sh"), reply{text: "One test fails."})
	s.ask("/compact")
	m.has(m.guideIn(s.ask("continue")), roundingRequest, "undefined: roundHalfUp")
	m.has(m.run(binary, "doctor"), "plugin: it provides")
}

// TestAWorkingDay has two worktrees, a failing test, two compactions, a fetch, a squash merge and a search afterwards.
func TestAWorkingDay(t *testing.T) {
	m := initialised(t)
	docs := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, manual) }))
	defer docs.Close()
	m.sh("git worktree add -qb rounding ../rounding && git worktree add -qb banner ../banner")
	rounding, banner := m.start(m.Path("rounding")), m.start(m.Path("banner"))
	rounding.ask("Never touch the tax table.", reply{text: "Understood."})
	banner.ask("Add a holiday banner.", write(m.Path("banner", "banner.go"), "func holidayBanner() {}\n"), reply{text: "The banner is up."})
	rounding.ask(roundingRequest, bash("sh test.sh"), bash("'"+binary+"' fetch --allow-private "+docs.URL), reply{text: "One test fails."})
	rounding.ask("/compact")
	m.has(m.guideIn(rounding.ask("continue", write(m.Path("rounding", "round.go"), "func roundHalfUp() {}\n"), bash("sh test.sh"),
		bash("git add -A && git commit -qm round"), reply{text: "It passes now."})), "## Failures")
	rounding.ask("/compact")
	guide := m.guideIn(rounding.ask("Anything left?"))
	m.has(guide, "Never touch the tax table.", roundingRequest, "`round.go`")
	m.lacks(guide, "## Failures", "banner")
	rounding.end()
	banner.end()

	m.lacks(m.run(binary, "search", "coupons"), "coupons")
	m.sh("git merge -q --squash rounding && git commit -qm squashed && git worktree remove ../rounding && git branch -qD rounding")
	m.has(m.run(binary, "search", "coupons"), roundingRequest)
	m.has(m.run(binary, "search", "--file", "round.go"), "asked: "+roundingRequest)
	m.has(m.run(binary, "search", "upload", "retries"), "ninety seconds")
	m.lacks(m.run(binary, "search", "holiday"), "banner")
}
