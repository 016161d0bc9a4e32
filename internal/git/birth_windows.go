package git

import (
	"fmt"
	"os"
	"syscall"

	"github.com/backtrail-dev/backtrail/internal/system"
)

// birthOf names a folder by its number and the time when it was made.
func birthOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(system.FileNumber(path, info), "@", info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds())
}
