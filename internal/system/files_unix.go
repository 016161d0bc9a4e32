//go:build unix

package system

import (
	"errors"
	"os"
	"syscall"
)

// Lock waits for a file's lock, which lasts until the file is closed.
func Lock(file *os.File) error { return syscall.Flock(int(file.Fd()), syscall.LOCK_EX) }

// TryLock does not wait.
func TryLock(file *os.File) error {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return ErrLocked
	}
	return err
}

// Rename is [os.Rename].
func Rename(from, to string) error { return os.Rename(from, to) }

// RemoveAll is [os.RemoveAll].
func RemoveAll(path string) error { return os.RemoveAll(path) }

// MakePrivateFolder makes a folder that only the user can enter, unless it is there.
func MakePrivateFolder(path string) error { return os.MkdirAll(path, 0o700) }

// KeepPrivate does nothing here, where a file's mode does it.
func KeepPrivate(string) {}

// OpenWithoutWaiting opens a file for reading. Opening a pipe would block otherwise.
func OpenWithoutWaiting(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// OpenUnlessLink also refuses a symbolic link.
func OpenUnlessLink(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
}

// FileNumber returns the number that a file keeps when it is moved within its disk.
func FileNumber(_ string, info os.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

// IsDiskFull reports whether a write failed for want of room.
func IsDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// IsAddressInUse reports whether a port was taken.
func IsAddressInUse(err error) bool { return errors.Is(err, syscall.EADDRINUSE) }

// LocklessVFS names SQLite's driver that takes no locks.
const LocklessVFS = "unix-none"
