package sandbox

import (
	"fmt"
	"os/exec"
	"path/filepath"
)

// Build compiles backtrail into dir and returns its path. It must run inside the module.
func Build(dir string) (string, error) {
	binary := filepath.Join(dir, "backtrail")
	if isWindows {
		binary += ".exe"
	}
	out, err := exec.Command("go", "build", "-tags", "fts5", "-o", binary,
		"github.com/backtrail-dev/backtrail/cmd/backtrail").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("build backtrail: %w: %s", err, out)
	}
	return binary, nil
}
