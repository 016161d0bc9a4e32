//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"testing"

	"github.com/chromedp/chromedp"
)

// TestAWeek has two agents, two worktrees, a compaction, a squash and a teammate. It runs
// from nothing, and from the store and the hooks of the first release.
func TestAWeek(t *testing.T) {
	for name, first := range map[string]string{"new": binary, "upgraded": os.Getenv("BACKTRAIL_E2E_RELEASE")} {
		t.Run(name, func(t *testing.T) {
			if _, err := os.Stat(first); err != nil {
				t.Skip("this clone lacks the commit of the first release")
			}
			m := newMachine(t, "claude", "codex")
			m.sh("git clone -q --bare . ../origin.git && git remote add origin ../origin.git && git fetch -q")
			m.beginWith(first)
			m.workInTwoWorktrees()
			m.meetATeammate()
		})
	}
}

// install puts a binary where `make install` would, in place of the last.
func (m *machine) install(from string) {
	program, err := os.ReadFile(from)
	m.check(err)
	os.Remove(m.Path("bin", "backtrail"))
	m.check(os.WriteFile(m.Path("bin", "backtrail"), program, 0o700))
}

// beginWith has a day before backtrail, a day with one binary, and then today's.
func (m *machine) beginWith(first string) {
	s := m.start(m.repo)
	s.ask("Never touch the tax table.", reply{text: "Understood."})
	s.end()
	m.install(first)
	m.run("backtrail", "init")
	s = m.start(m.repo)
	s.ask("Add invoices.", write(m.repo+"/invoice.go", codeOf("invoice")), bash("git add -A && git commit -qm Invoices"), reply{text: "Invoices are in."})
	s.end()
	if first != binary {
		m.install(binary)
		said, _ := m.Home.Run(m.repo, "", "backtrail", "doctor")
		m.has(said, "backtrail init")
		m.has(m.guideIn(m.start(m.repo).ask("Where were we?")), "Invoices are in.")
	}
	m.has(m.run("backtrail", "init", "--import"), "Imported")
	m.has(m.run("backtrail", "search", "tax", "table"), "Never touch")
	m.countIs(1, m.run("backtrail", "export"), `"text":"Add invoices."`)
	m.has(m.run("backtrail", "why", "invoice.go:2"), "Add invoices.", "Invoices are in.")
}

func codeOf(name string) (code string) {
	for i := range 6 {
		code += fmt.Sprintf("func %sStep%d(cents int) int { return cents + %[2]d }\n", name, i)
	}
	return code
}

func (m *machine) workInTwoWorktrees() {
	m.sh("git worktree add -qb rounding ../rounding && git switch -qc banner")
	claude, codex := m.start(m.Path("rounding")), startCodex(m)
	codex.ask("Add a holiday banner.", write(m.repo+"/banner.go", codeOf("banner")), reply{text: "The banner is up."})
	claude.ask("Look around first.", reply{text: "It is a shop."})
	claude.ask(roundingRequest, bash("sh test.sh"), reply{text: "One test fails."})
	claude.compact()
	guide := m.guideIn(claude.ask("continue", write(m.Path("rounding", "round.go"), codeOf("round")), bash("sh test.sh"),
		bash("git add -A && git commit -qm Round"), reply{text: "It passes now."}))
	m.has(guide, roundingRequest, "undefined: roundHalfUp")
	m.lacks(guide, "holiday")
	claude.end()
	codex.end()
	m.sh(`git add -A && git commit -qm Banner && git switch -q main && git merge -q --squash rounding && git commit -qm Squashed &&
		git worktree remove ../rounding && git branch -qD rounding && git push -q origin main`)
	m.lacks(m.run("backtrail", "doctor"), "backtrail init")
}

func (m *machine) meetATeammate() {
	m.run("backtrail", "sync", "--remote", "origin", "--share", "pushed", "--yes")
	mate := newMachine(m.T, "claude")
	mate.repo = mate.Path("clone")
	mate.check(os.Mkdir(mate.repo, 0o700))
	mate.run("git", "clone", "-q", "-c", "user.name=teammate", m.Path("origin.git"), ".")
	mate.run(binary, "init")
	mate.run(binary, "sync", "--remote", "origin", "--share", "pushed", "--yes")
	mate.has(mate.run(binary, "why", "round.go:3"), "by dev", roundingRequest)
	mate.lacks(mate.run(binary, "export"), "holiday", "undefined: roundHalfUp")
	s := mate.start(mate.repo)
	s.ask("Ship by weight.", write(mate.repo+"/ship.go", codeOf("ship")), bash("git add -A && git commit -qm Shipping && git push -q"), reply{text: "Rates go by grams."})
	s.end()
	mate.run(binary, "sync")

	m.run("backtrail", "sync")
	m.lacks(m.run("backtrail", "log"), "by weight")
	m.sh("git pull -q origin main")
	log := m.run("backtrail", "log", "--all-branches")
	m.Log(log)
	m.has(m.run("backtrail", "why", "ship.go:2"), "by teammate", "Ship by weight.", "Rates go by grams.")
	m.has(log, "by teammate", "Squashed", "holiday banner.  not merged")
	site, err := m.Serve(m.repo, binary)
	m.check(err)
	m.Cleanup(func() { m.check(site.Stop()) })
	b := m.browser()
	home := b.enter(site.Address, site.Origin+"/")
	m.has(home, "banner", "Ship by weight.", "by teammate", "It passes now.")
	m.lacks(home, "holiday")
	b.arrive(chromedp.Navigate(site.Origin + "/file/ship.go"))
	m.has(b.open("button.gutter"), "Rates go by grams.", "by teammate")
}
