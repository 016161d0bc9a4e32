// Package proxy runs a command as if it were not there, and keeps a copy of its output.
package proxy

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

// A Result is how a command ended.
type Result struct {
	Output   string
	ExitCode int
	// Signal is what killed it, if anything did. ExitCode is then 128 more, as in a shell.
	Signal   syscall.Signal
	Duration time.Duration
}

// Run runs args with this process's streams. A stream that is a terminal is
// handed over as it is, and so is not copied: a pipe would change how the command behaves.
func Run(args []string) (Result, error) {
	cmd := exec.Command(args[0], args[1:]...)
	if errors.Is(cmd.Err, exec.ErrDot) {
		cmd.Err = nil
	}
	var t tap
	cmd.Stdin, cmd.Stdout = os.Stdin, t.open(os.Stdout)
	// One pipe for both keeps their order when they go to the same place.
	cmd.Stderr = cmd.Stdout
	if !sameFile(os.Stdout, os.Stderr) {
		cmd.Stderr = t.open(os.Stderr)
	}
	signals := make(chan os.Signal, 8)
	for _, s := range append(slices.Clone(forwarded), syscall.SIGPIPE) {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)

	started := time.Now()
	if err := cmd.Start(); err != nil {
		result := Result{Output: t.finish() + err.Error(), ExitCode: 126}
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
			result.ExitCode = 127
		}
		return result, err
	}
	go forward(signals, cmd.Process)
	_ = cmd.Wait() // The process's state says all that the error does.
	result := Result{Duration: time.Since(started), ExitCode: cmd.ProcessState.ExitCode()}
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		result.Signal, result.ExitCode = status.Signal(), 128+int(status.Signal())
	}
	result.Output = t.finish()
	return result, nil
}

func sameFile(a, b *os.File) bool {
	first, errA := a.Stat()
	second, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(first, second)
}
