// Package paths has the questions about files and folders that many packages ask.
package paths

import (
	"os"
	"strings"
)

// Exists reports whether a file or folder is there.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsWithin reports whether path is folder or lies below it.
func IsWithin(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

// IsWindows reports whether a path begins with a drive letter or a server's name.
func IsWindows(path string) bool {
	hasDrive := len(path) >= 3 && 'a' <= path[0]|0x20 && path[0]|0x20 <= 'z' && path[1] == ':' && (path[2] == '\\' || path[2] == '/')
	return hasDrive || strings.HasPrefix(path, `\\`)
}

// FromWindows returns a path of a Windows machine in the form of a file URL's, as in /C:/Work/Shop.
// Elsewhere that is absolute, and leads nowhere. A relative path stays relative.
func FromWindows(path string) string {
	path = strings.TrimPrefix(strings.Replace(path, `\\?\UNC\`, `\\`, 1), `\\?\`)
	slashed := strings.ReplaceAll(path, `\`, "/")
	switch {
	case !IsWindows(path):
		return slashed
	case path[1] == ':':
		return "/" + strings.ToUpper(slashed[:1]) + slashed[1:]
	}
	return "/UNC:" + slashed[1:]
}

// IsFromWindows reports whether [FromWindows] returned an absolute path.
func IsFromWindows(path string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return strings.HasPrefix(path, "/") && (top == "UNC:" || IsWindows(top+"/"))
}
