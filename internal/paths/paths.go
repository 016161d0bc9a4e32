// Package paths gives every path one form, which is git's: forward slashes on every system, as in C:/Work/Shop.
// Its functions stand in for those of path/filepath that return backslashes on Windows.
package paths

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const isOnWindows = runtime.GOOS == "windows"

// Native returns a path that a program or a person on this machine gave, in the one form.
func Native(path string) string {
	if isOnWindows {
		return onWindows(path)
	}
	return path
}

// Clean is [filepath.Clean].
func Clean(path string) string { return filepath.ToSlash(filepath.Clean(Native(path))) }

// Join is [filepath.Join].
func Join(parts ...string) string { return Native(filepath.Join(parts...)) }

// Dir is [filepath.Dir].
func Dir(path string) string { return Native(filepath.Dir(path)) }

// IsAbs is [filepath.IsAbs]. On Windows it also holds for a path of a Unix machine, which lies in no folder of this one.
func IsAbs(path string) bool { return strings.HasPrefix(path, "/") || filepath.IsAbs(path) }

// Abs is [filepath.Abs].
func Abs(path string) (string, error) {
	path, err := filepath.Abs(Native(path))
	return Native(path), err
}

// Rel is [filepath.Rel].
func Rel(base, path string) (string, error) {
	relative, err := filepath.Rel(Native(base), Native(path))
	return filepath.ToSlash(relative), err
}

// EvalSymlinks is [filepath.EvalSymlinks].
func EvalSymlinks(path string) (string, error) {
	path, err := filepath.EvalSymlinks(Native(path))
	return Native(path), err
}

// Glob is [filepath.Glob].
func Glob(pattern string) ([]string, error) {
	matches, err := filepath.Glob(pattern)
	for i := range matches {
		matches[i] = Native(matches[i])
	}
	return matches, err
}

// Home returns the user's home folder.
func Home() (string, error) {
	home, err := os.UserHomeDir()
	return Native(home), err
}

// URL returns the file URL of an absolute path.
func URL(path, query string) string {
	// Without a slash before it, a drive letter would be read as the host.
	if !strings.HasPrefix(path, "/") {
		path = "/" + path
	}
	return (&url.URL{Scheme: "file", Path: path, RawQuery: query}).String()
}

// Exists reports whether a file or folder is there.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsWithin reports whether path is folder or lies below it.
func IsWithin(path, folder string) bool {
	if isOnWindows {
		// Only a part that exists has the disk's own spelling.
		path, folder = strings.ToLower(onWindows(path)), strings.ToLower(onWindows(folder))
	}
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

// IsInGitFolder reports whether a relative path leads into a .git folder, which many disks also know as .GIT.
func IsInGitFolder(path string) bool {
	return strings.Contains(strings.ToLower("/"+path+"/"), "/.git/")
}
