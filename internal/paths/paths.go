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
