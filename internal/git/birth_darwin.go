package git

import (
	"fmt"
	"syscall"
)

// birthOf names a folder by its inode and the time when it was made.
func birthOf(path string) string {
	var stat syscall.Stat_t
	if syscall.Stat(path, &stat) != nil {
		return ""
	}
	return fmt.Sprint(stat.Ino, "@", stat.Birthtimespec.Sec, ".", stat.Birthtimespec.Nsec)
}
