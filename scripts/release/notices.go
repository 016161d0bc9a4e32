package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// notices returns the licences of all that is linked into a binary.
func (b build) notices() (file, error) {
	listed, err := b.goCommand("list", "-deps", "-f",
		"{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}").Output()
	if err != nil {
		return file{}, err
	}
	root, err := goRoot()
	if err != nil {
		return file{}, err
	}
	text := "backtrail includes SQLite, which is in the public domain, and the works below.\n"
	add := func(title string, paths ...string) error {
		if len(paths) == 0 {
			return fmt.Errorf("%s has no licence file", title)
		}
		text += "\n==== " + title + " ====\n"
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			text += "\n" + string(content)
		}
		return nil
	}
	modules := slices.Compact(slices.Sorted(strings.Lines("Go\t" + root + "\n" + string(listed))))
	for _, module := range modules {
		if title, folder, isModule := strings.Cut(strings.TrimSpace(module), "\t"); isModule {
			if err := add(title, licencesIn(folder)...); err != nil {
				return file{}, err
			}
		}
	}
	if err := errors.Join(add("SCOWL", "internal/words/english.LICENSE"),
		add("genai-prices", "internal/price/prices.LICENSE")); err != nil {
		return file{}, err
	}
	switch {
	case b.libraryNotice != "":
		err = add("The C library", b.libraryNotice)
	case b.os == "linux":
		text += "\nThis binary also includes the C library of the machine that built it, which is usually under the LGPL.\n"
	}
	return file{name: "NOTICES.txt", content: []byte(text)}, err
}

func licencesIn(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		name := strings.ToUpper(entry.Name())
		isLicence := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
		if !entry.IsDir() && slices.ContainsFunc([]string{"LICEN", "COPYING", "NOTICE", "UNLICENSE"}, isLicence) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}
