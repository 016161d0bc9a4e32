package disk

import (
	"syscall"

	"golang.org/x/sys/unix"
)

func networkName(stats syscall.Statfs_t) string {
	if stats.Flags&unix.MNT_LOCAL != 0 {
		return ""
	}
	return "not local"
}
