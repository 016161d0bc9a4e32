package toolchain

import (
	"testing"

	"github.com/backtrail-dev/backtrail/internal/shell"
)

func TestIsTest(t *testing.T) {
	for line, want := range map[string]bool{
		"go test ./...": true, "mise run test:ci": true, "npm run test": true, "make lint test": true, "python3 -m pytest": true,
		"./run_tests.sh": true, "npx jest": true,
		"go build ./test": false, "mise run lint": false, "pytest --collect-only": false, "/tmp/shop-test version": false, "cat test.sh": false,
	} {
		if got := IsTest(shell.Parse(line)[0]); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}

func TestATestsNameHasNoArguments(t *testing.T) {
	for line, want := range map[string]string{
		"pytest hunter2 --pw x": "pytest", "go test private -run X": "go test", "mise run test:ci acme": "mise run test:ci",
		"make URL=x test": "make", "/home/dev/run_tests.sh acme": "run_tests.sh",
	} {
		if got := TestName(shell.Parse(line)[0]); got != want {
			t.Errorf("%s: got %s", line, got)
		}
	}
}

func TestJudgeTests(t *testing.T) {
	for _, c := range []struct {
		line      string
		hasFailed bool
		output    string
		want      Outcome
	}{
		{"make test", false, "=== 2 failed, 1 passed in 1s ===", Failed},
		{"cargo test", false, "test result: ok. 5 passed; 0 failed; 0 ignored", Passed},
		{"go test ./... | head -1", false, "ok a", Unknown},
		{"go test -run Nope ./...", false, "ok a [no tests to run]", Unknown},
		{"go test -run One ./...", false, "ok a [no tests to run]\nok b", Passed},
		{"make lint && make test", true, "a.go:1: unused", Unknown},
	} {
		if got := JudgeTests(shell.Parse(c.line), c.hasFailed, c.output); got != c.want {
			t.Errorf("%s: got %v", c.line, got)
		}
	}
}
