//go:build unix

package system

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Detach makes a command outlive this process's terminal, and keeps Ctrl-C from it.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// ReadWithin returns [os.ErrDeadlineExceeded] if a file stays silent. It polls, since a goroutine and a timer would start two threads.
func ReadWithin(file *os.File, p []byte, wait time.Duration) (int, error) {
	deadline := time.Now().Add(wait)
	for {
		left := max(time.Until(deadline), 0)
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLIN}}, int(left.Milliseconds()))
		switch {
		case errors.Is(err, unix.EINTR):
		case ready == 0 && err == nil:
			return 0, os.ErrDeadlineExceeded
		default:
			// Any other error is for the read to report.
			return file.Read(p)
		}
	}
}

// Pager returns the command that runs the user's pager.
func Pager(line string) *exec.Cmd { return exec.Command("sh", "-c", line) }

// OpenInBrowser shows a file.
func OpenInBrowser(path string) error {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	cmd := exec.Command(opener, path)
	Detach(cmd)
	return cmd.Run()
}

// EnableColors reports whether a terminal will show colour codes as colours.
func EnableColors(*os.File) bool { return true }

// Become runs a program in this process's place, in a folder unless that is "". It returns only if that fails.
func Become(folder, program string, args []string) error {
	if folder != "" {
		if err := errors.Join(os.Chdir(folder), os.Setenv("PWD", folder)); err != nil {
			return err
		}
	}
	return syscall.Exec(program, args, os.Environ())
}
