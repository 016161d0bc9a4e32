// Package system is the one place where Unix and Windows differ in files and processes.
package system

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
)

// ErrLocked is returned by [TryLock] while another process has the lock.
var ErrLocked = errors.New("another process has the lock")

// OpenPrivate opens a file. If flags create it, only the user can read it.
func OpenPrivate(path string, flags int) (*os.File, error) {
	file, err := os.OpenFile(path, flags, 0o600)
	if err == nil {
		KeepPrivate(path)
	}
	return file, err
}

// WriteFile replaces a file whole or not at all. One that is there keeps its mode.
func WriteFile(path string, content []byte, mode fs.FileMode) error {
	temporary := path + ".new-" + rand.Text()[:8]
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	if old, _ := os.Stat(path); old != nil {
		// Some disks have no modes.
		_ = file.Chmod(old.Mode().Perm())
	}
	if mode&0o077 == 0 {
		KeepPrivate(temporary)
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return Rename(temporary, path)
}
