package download

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/redact"
)

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

func isMarkdown(name string) bool { return hasExtension(name, ".md", ".markdown", ".mdx") }
func isHTML(name string) bool     { return hasExtension(name, ".html", ".htm", ".xhtml") }

// File reads a local document.
func File(ctx context.Context, path string) (Page, error) {
	if redact.IsSecretFile(path) {
		return Page{}, errors.New("it is a file of secrets, whose content is never stored")
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return Page{}, err
	case !info.Mode().IsRegular():
		return Page{}, errors.New("it is not a regular file")
	case info.Size() > maxSize:
		return Page{}, errTooLarge
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Page{}, err
	}
	s := source{name: filepath.Base(path)}
	if isHTML(path) {
		s.contentType = "text/html"
	} else if isMarkdown(path) || hasExtension(path, ".txt") {
		s.contentType = "text/plain"
	}
	page, err := s.read(ctx, data)
	if page.MovedTo != "" {
		return Page{}, fmt.Errorf("it only redirects to %s; fetch that", plain.Cut(redact.Text(page.MovedTo), 200))
	}
	return page, err
}

const maxFolderFiles = 5000

// Folder lists the documents below a folder. It follows no links, and leaves out hidden and vendored folders.
func Folder(root string) (paths []string, err error) {
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := entry.Name()
		switch {
		case entry.IsDir() && path != root && (name[0] == '.' || name == "node_modules" || name == "vendor"):
			return filepath.SkipDir
		case entry.Type().IsRegular() && name[0] != '.' &&
			(isMarkdown(name) || isHTML(name) || hasExtension(name, ".txt", ".text", ".rst", ".adoc")):
			paths = append(paths, filepath.ToSlash(path))
		}
		if len(paths) > maxFolderFiles {
			return fmt.Errorf("it holds more than the limit of %d documents; name a folder inside it", maxFolderFiles)
		}
		return nil
	})
	return paths, err
}
