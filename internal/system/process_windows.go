package system

import (
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

// Detach makes a command outlive this process's console, and keeps Ctrl-C from it. Its children open no window either.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}

// ReadWithin returns [os.ErrDeadlineExceeded] if a file stays silent. The read goes on then, so the file is of no further use.
func ReadWithin(file *os.File, p []byte, wait time.Duration) (int, error) {
	type result struct {
		data []byte
		err  error
	}
	done := make(chan result, 1)
	go func() {
		data := make([]byte, len(p))
		n, err := file.Read(data)
		done <- result{data[:n], err}
	}()
	select {
	case r := <-done:
		return copy(p, r.data), r.err
	case <-time.After(wait):
		return 0, os.ErrDeadlineExceeded
	}
}

// Pager returns the command that runs the user's pager. There is no sh to read the line.
func Pager(line string) *exec.Cmd {
	if _, err := exec.LookPath(line); err == nil {
		return exec.Command(line)
	}
	program, args, _ := strings.Cut(line, " ")
	return exec.Command(program, strings.Fields(args)...)
}

// OpenInBrowser shows a file.
func OpenInBrowser(path string) error {
	file, err := windows.UTF16PtrFromString(filepath.FromSlash(path))
	if err != nil {
		return err
	}
	return windows.ShellExecute(0, nil, file, nil, nil, windows.SW_SHOWNORMAL)
}

// EnableColors reports whether a console will show colour codes as colours. It must be asked to.
func EnableColors(console *os.File) bool {
	var mode uint32
	handle := windows.Handle(console.Fd())
	return windows.GetConsoleMode(handle, &mode) == nil &&
		windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}

// Become runs a program, in a folder unless that is "", and exits as it does. It returns only if the program does not start.
func Become(folder, program string, args []string) error {
	cmd := exec.Command(program, args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = filepath.FromSlash(folder), os.Stdin, os.Stdout, os.Stderr
	// Ctrl-C is the program's to handle.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	err := cmd.Run()
	if cmd.ProcessState != nil {
		os.Exit(cmd.ProcessState.ExitCode())
	}
	return err
}
