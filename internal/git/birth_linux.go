package git

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// birthOf names a folder by its inode and the time when it was made, or is "" where the file system does not keep that.
func birthOf(path string) string {
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_BTIME|unix.STATX_INO, &stat) != nil || stat.Mask&unix.STATX_BTIME == 0 {
		return ""
	}
	return fmt.Sprint(stat.Ino, "@", stat.Btime.Sec, ".", stat.Btime.Nsec)
}
