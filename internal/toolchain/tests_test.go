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
