package install

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/system"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// program returns the words by which a client should run this binary, and what the user should know about that.
func program(config workspace.Config, options Options) (words, notices []string, err error) {
	// Hooks are silent, so a binary that cannot open a store must say so now.
	if err := index.Supported(); err != nil {
		return nil, nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, nil, fmt.Errorf("find this program: %w", err)
	}
	self = paths.Native(self)
	switch onPath, err := exec.LookPath(settings.Name); {
	case isInCache(self):
		if self, err = keepCopy(self, options.DryRun); err != nil {
			return nil, nil, fmt.Errorf("copy this program out of the package manager's cache: %w", err)
		}
		notices = append(notices, "This program is in a package manager's cache, so the hooks run a copy of it: "+self)
	case err == nil && isSameFile(onPath, self) && options.Scope == agent.Project:
		// A team's shared file gets the bare name.
		self = settings.Name
	case err == nil && isSameFile(onPath, self):
		// The name on PATH may be a link that outlives an upgrade.
		self = config.Absolute(onPath)
	}
	if options.Scope == agent.Project && self != settings.Name {
		notices = append(notices, "The program itself is not on PATH, so the project's files name it by a path that holds only on this machine.")
	}
	if config.Store != "" {
		return []string{self, "--db", config.Absolute(config.Store)}, notices, nil
	}
	return []string{self}, notices, nil
}

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// isInCache recognises the folders from which npx, pnpm dlx, yarn dlx and bunx run a package.
func isInCache(program string) bool {
	folder, _, isPackage := strings.Cut(program, "/node_modules/")
	return isPackage && slices.ContainsFunc([]string{"/_npx/", "/dlx/", "/dlx-", "/bunx-", "/.yarn/unplugged/"}, func(cache string) bool {
		return strings.Contains(folder, cache)
	})
}

// keepCopy puts a program into backtrail's data folder, and returns its path there.
func keepCopy(program string, dryRun bool) (string, error) {
	folder, err := workspace.DataFolder()
	if err != nil {
		return "", err
	}
	lasting := paths.Join(folder, "bin", filepath.Base(program))
	content, err := os.ReadFile(program)
	if present, _ := os.ReadFile(lasting); err != nil || dryRun || bytes.Equal(present, content) {
		return lasting, err
	}
	if err := errors.Join(system.MakePrivateFolder(folder), system.MakePrivateFolder(paths.Dir(lasting))); err != nil {
		return "", err
	}
	if runtime.GOOS == "windows" {
		// A program that is running, such as the MCP server, cannot be replaced there. It can be renamed.
		_ = os.Rename(lasting, lasting+".old")
	}
	return lasting, system.WriteFile(lasting, content, 0o755)
}
