package doctor

import "syscall"

// networkFileSystem names a disk's file system if it is a network's.
func networkFileSystem(disk syscall.Statfs_t) string {
	const local = 0x1000 // MNT_LOCAL
	if disk.Flags&local != 0 {
		return ""
	}
	return "not local"
}
