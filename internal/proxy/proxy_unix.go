//go:build unix

package proxy

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/term"
)

var forwarded = []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2}

func forward(signals <-chan os.Signal, process *os.Process) {
	// A terminal sends Ctrl-C to the command itself, and a second one could mean "force".
	atTerminal := term.IsTerminal(int(os.Stdin.Fd()))
	for s := range signals {
		if s != syscall.SIGPIPE && (!atTerminal || s != syscall.SIGINT && s != syscall.SIGQUIT) {
			_ = process.Signal(s)
		}
	}
}

// Exit ends this process the way the command ended.
func (r Result) Exit() {
	// Go answers other signals with a stack dump.
	if slices.Contains([]syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL}, r.Signal) {
		_ = syscall.Kill(os.Getpid(), r.Signal)
		time.Sleep(time.Second)
	}
	os.Exit(r.ExitCode)
}

// pass copies a pipe to a stream and to the tap, until it closes or falls silent after the command's end.
func (t *tap) pass(pipe, stream *os.File) {
	if _, err := io.Copy(io.MultiWriter(t, stream), lingering{pipe, &t.ended}); errors.Is(err, os.ErrDeadlineExceeded) {
		// The command left a child running, whose output must get through after this process has gone.
		relay := exec.Command("cat")
		relay.Stdin, relay.Stdout = pipe, stream
		_ = relay.Start()
	}
}

type lingering struct {
	pipe  *os.File
	ended *atomic.Bool
}

func (l lingering) Read(p []byte) (int, error) {
	for {
		hadEnded := l.ended.Load()
		_ = l.pipe.SetReadDeadline(time.Now().Add(linger))
		if n, err := l.pipe.Read(p); hadEnded || !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
	}
}
