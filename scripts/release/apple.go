package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// appleLibraries are those that Go's own packages call, besides the one that zig brings. Each has the name of its stub.
var appleLibraries = map[string]string{
	"/usr/lib/libresolv.9.dylib": "libresolv.tbd",
	"/System/Library/Frameworks/CoreFoundation.framework/Versions/A/CoreFoundation": "CoreFoundation.framework/CoreFoundation.tbd",
	"/System/Library/Frameworks/Security.framework/Versions/A/Security":             "Security.framework/Security.tbd",
}

const stubFormat = `--- !tapi-tbd
tbd-version: 4
targets: [ x86_64-macos, arm64-macos ]
install-name: '%s'
exports:
  - targets: [ x86_64-macos, arm64-macos ]
    symbols: [ %s ]
...
`

func goRoot() (string, error) {
	out, err := exec.Command("go", "env", "GOROOT").Output()
	return strings.TrimSpace(string(out)), err
}

// writeAppleStubs tells the linker which functions those libraries have, so that Apple's SDK is not needed. It returns their folder.
func writeAppleStubs() (string, error) {
	symbols, err := importedSymbols()
	if err != nil {
		return "", err
	}
	// The folder's name is part of the key in Go's build cache, so it must stay the same.
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(cache, "backtrail-apple-stubs")
	for library, name := range appleLibraries {
		path := filepath.Join(folder, name)
		stub := fmt.Sprintf(stubFormat, library, strings.Join(slices.Compact(slices.Sorted(slices.Values(symbols[library]))), ", "))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(stub), 0o644)); err != nil {
			return "", err
		}
	}
	return folder, nil
}

// importedSymbols reads from Go's source what it takes from each library.
func importedSymbols() (map[string][]string, error) {
	root, err := goRoot()
	if err != nil {
		return nil, err
	}
	symbols := map[string][]string{}
	read := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		source, err := os.ReadFile(path)
		for line := range strings.Lines(string(source)) {
			if words := strings.Fields(line); len(words) == 4 && words[0] == "//go:cgo_import_dynamic" {
				library := strings.Trim(words[3], `"`)
				symbols[library] = append(symbols[library], "_"+words[2])
			}
		}
		return err
	}
	return symbols, errors.Join(filepath.WalkDir(root+"/src/crypto/x509", read), filepath.WalkDir(root+"/src/internal/syscall/unix", read))
}
