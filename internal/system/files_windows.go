package system

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Lock waits for a file's lock, which lasts until the file is closed.
func Lock(file *os.File) error { return lock(file, 0) }

// TryLock does not wait.
func TryLock(file *os.File) error {
	err := lock(file, windows.LOCKFILE_FAIL_IMMEDIATELY)
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return ErrLocked
	}
	return err
}

// lock takes a byte far past the end, since nobody else may read one that is locked.
func lock(file *os.File, flags uint32) error {
	at := &windows.Overlapped{OffsetHigh: math.MaxInt32}
	return windows.LockFileEx(windows.Handle(file.Fd()), windows.LOCKFILE_EXCLUSIVE_LOCK|flags, 0, 1, 0, at)
}

// Rename is [os.Rename]. It waits a moment for another process that has either file open, as virus scanners do.
func Rename(from, to string) error {
	const patience, pause = 500 * time.Millisecond, 10 * time.Millisecond
	for deadline := time.Now().Add(patience); ; time.Sleep(pause) {
		err := os.Rename(from, to)
		isOpen := errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
		if !isOpen || time.Now().After(deadline) {
			return err
		}
	}
}

// RemoveAll does what [os.RemoveAll] does, whose way of deleting wine 8 lacks. It follows no link.
func RemoveAll(path string) error {
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		entries, err := os.ReadDir(path)
		for _, entry := range entries {
			err = errors.Join(err, RemoveAll(filepath.Join(path, entry.Name())))
		}
		if err != nil {
			return err
		}
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// MakePrivateFolder makes a folder that only the user can enter, unless it is there. What is made in it is as private.
func MakePrivateFolder(path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return err
	}
	descriptor, err := userOnly("OICI")
	if err != nil {
		return err
	}
	if parent := filepath.Dir(path); parent != path {
		if err := MakePrivateFolder(parent); err != nil {
			return err
		}
	}
	attributes := windows.SecurityAttributes{SecurityDescriptor: descriptor}
	attributes.Length = uint32(unsafe.Sizeof(attributes))
	if err := windows.CreateDirectory(name, &attributes); err != nil && !errors.Is(err, fs.ErrExist) {
		return &fs.PathError{Op: "mkdir", Path: path, Err: err}
	}
	return nil
}

// KeepPrivate lets only the user read a file, whatever its folder allows. A mode means nothing here.
// It fails on a disk without access lists, such as FAT, where nothing more can be done.
func KeepPrivate(path string) {
	descriptor, err := userOnly("")
	if err != nil {
		return
	}
	if list, _, err := descriptor.DACL(); err == nil {
		const what = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
		_ = windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, what, nil, nil, list, nil)
	}
}

// userOnly returns an access list that inherits nothing, and has one entry: allow all to the user.
func userOnly(inheritance string) (*windows.SECURITY_DESCRIPTOR, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	return windows.SecurityDescriptorFromString("D:P(A;" + inheritance + ";FA;;;" + user.User.Sid.String() + ")")
}

// OpenWithoutWaiting opens a file for reading.
func OpenWithoutWaiting(path string) (*os.File, error) { return os.Open(path) }

// OpenUnlessLink also refuses a symbolic link.
func OpenUnlessLink(path string) (*os.File, error) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrInvalid}
	}
	return os.Open(path)
}

// FileNumber returns the number that a file keeps when it is moved within its disk, or 0.
func FileNumber(path string, _ os.FileInfo) uint64 {
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	var info windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info) != nil {
		return 0
	}
	return uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)
}

// IsDiskFull reports whether a write failed for want of room.
func IsDiskFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL) ||
		errors.Is(err, windows.ERROR_DISK_QUOTA_EXCEEDED)
}

// IsAddressInUse reports whether a port was taken. A program that has claimed one for itself alone makes it a matter of access.
func IsAddressInUse(err error) bool {
	return errors.Is(err, windows.WSAEADDRINUSE) || errors.Is(err, windows.WSAEACCES)
}

// LocklessVFS names SQLite's driver that takes no locks.
const LocklessVFS = "win32-none"
