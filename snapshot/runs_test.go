package snapshot

import (
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/tasklist"
)

func TestAFailureIsJudgedByWhatRan(t *testing.T) {
	const (
		goFailed, cartOK, mailOK = "--- FAIL: TestCent (0.0s)\nFAIL\nFAIL\tshop/cart\t0.1s", "ok  \tshop/cart\t0.1s\n", "ok  \tshop/mail\t(cached)\n"
		pyFailed                 = "FAILED tests/test_cart.py::test_cent - assert 1 == 2"
		stands, fixed, probably  = "failed with exit 1", "failed, since fixed", "failed, probably fixed since"
	)
	for _, c := range []struct {
		command, output string
		later           index.Row
		want            string
	}{
		{"go test ./cart", goFailed, ran("make test", 0, mailOK+"[test] "+cartOK), fixed},
		{"go test ./cart", goFailed, ran("make test", 2, cartOK+"FAIL\tshop/mail\t0.1s"), fixed},
		{"go test ./cart", goFailed, ran("make test", 0, mailOK), stands},
		{"go test ./cart", goFailed, ran("make test | tail -1", 0, mailOK), probably},
		{"go test ./cart", goFailed, ran("make test", 0, "[… 9 lines]\n"+mailOK), probably},
		{"go test ./cart", goFailed, ran("make test", 0, ""), probably},
		{"go test ./cart", goFailed, ran("make test-unit", 0, ""), stands},
		{"go test ./cart", goFailed, ran("make lint", 0, ""), stands},
		{"go test ./cart", goFailed, ran("go build ./...", 0, ""), stands},
		{"go test ./cart", goFailed, ran("go test ./cart -run TestOther", 0, cartOK), stands},
		{"make test", goFailed, ran("go test ./cart -run Cent", 0, cartOK), fixed},
		{"go test -tags db ./cart", goFailed, ran("go test ./...", 0, cartOK), stands},
		{"go test -tags db ./cart", goFailed, ran("make test", 0, ""), stands},
		{"go test -tags db ./cart", goFailed, ran("make ci", 0, ""), probably},
		{"golangci-lint run", "a.go:1:2: unused", ran("make lint", 0, ""), probably},
		{"golangci-lint run", "a.go:1:2: unused", ran("make test", 0, ""), stands},
		{"pytest -x tests", pyFailed, ran("tox", 0, "tests/test_cart.py ...  [100%]"), fixed},
		{"cargo test -p a --lib", "test cart::cent ... FAILED", ran("just check", 0, "test cart::cent ... ok"), fixed},
		{"npx jest cart", "FAIL src/cart.test.js", ran("npm run unit", 0, "PASS src/cart.test.js"), fixed},
	} {
		t.Run(c.command+" then "+c.later.Command, func(t *testing.T) {
			guide := guideOf(ran(c.command, 1, c.output), c.later)
			expect(t, guide, "Commands", "`"+c.command+"` "+c.want)
			if strings.Contains(guide, "- `"+c.command+"` failed with exit 1 (") != (c.want == stands) {
				t.Errorf("the failures are wrong in\n%s", guide)
			}
		})
	}
	expect(t, guideOf(ran("go test ./cart", 1, goFailed), ran("make test", 2, goFailed)), "Failures", "`make test` failed with exit 2, 2 times", "!go test")
}

func TestCommandsThatAreWorthALine(t *testing.T) {
	rows := []index.Row{ran("go test ./... | tail -5", 0, "ok"), ran("go test -v ./... 2>&1 | cat", 0, "ok"), ran("cd web && npm test", 0, ""), ran("cd api && npm test", 0, "")}
	for _, command := range []string{"git tag v1", "git tag", "sed -n 1p a", "gh pr view 3", "chmod +x run", "git add -A"} {
		rows = append(rows, ran(command, 0, ""))
		rows[len(rows)-1].DurationMS = 20
	}
	expect(t, guideOf(rows...), "Commands", "| cat", "!| tail", "cd web", "cd api", "git tag v1", "!git tag`", "!sed", "!gh pr", "chmod", "!git add")
}

func TestProgress(t *testing.T) {
	server := ran("npm run dev", 0, "")
	server.Status, server.Ref = index.Background, "b7"
	helper := func(id string) index.Row {
		return index.Row{Kind: index.Task, Source: tasklist.Subagent, Status: index.Background, Ref: id, Text: "Survey " + id}
	}
	guide := guideOf(asked("Fix the totals"), server, helper("a1"), helper("a2"), index.Row{Kind: index.Reply, Agent: "a1", Text: "Its report"},
		ran("git commit -m Draft", 0, "[main 1234567] Draft"), ran("git commit --amend -qm 'Clamp totals'", 0, ""),
		ran("git commit -qF - <<E\nRound cents\n\nBody\nE", 0, ""), ran("git commit -m Refused", 1, "hook failed"),
		said(index.Message, "The cause is "+strings.Repeat("a lock, ", 30)), said(index.Message, "Now the tests."))
	expect(t, guide, "Progress", "Now the tests.", "The cause is", "`npm run dev`, with the id `b7`", "Survey a2", "!Survey a1", "!Its report",
		"Committed: `Clamp totals`", "Committed: `Round cents`", "!Draft", "!Refused")
	expect(t, guide, "Tasks", "!Survey")
}
