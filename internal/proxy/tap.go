package proxy

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

const (
	maxKept = 1 << 20
	// linger is how long a pipe may stay silent after the command has ended. A child that it left running may hold it open.
	linger = 200 * time.Millisecond
)

// A tap passes streams on and keeps a bounded copy.
type tap struct {
	writers []*os.File
	copying sync.WaitGroup
	ended   atomic.Bool

	mu   sync.Mutex
	kept []byte
}

func (t *tap) open(stream *os.File) *os.File {
	if term.IsTerminal(int(stream.Fd())) {
		return stream
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return stream
	}
	t.writers = append(t.writers, writer)
	t.copying.Go(func() {
		// Closing passes a broken pipe back to the command.
		defer reader.Close()
		if _, err := io.Copy(io.MultiWriter(t, stream), lingering{reader, &t.ended}); errors.Is(err, os.ErrDeadlineExceeded) {
			// The command left a child running, whose output must get through after this process has gone.
			relay := exec.Command("cat")
			relay.Stdin, relay.Stdout = reader, stream
			_ = relay.Start()
		}
	})
	return writer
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

func (t *tap) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	if len(t.kept) > 4*maxKept {
		t.kept = append(t.kept[:maxKept/2], t.kept[len(t.kept)-maxKept/2:]...)
	}
	return len(p), nil
}

func (t *tap) finish() string {
	for _, writer := range t.writers {
		_ = writer.Close()
	}
	t.ended.Store(true)
	t.copying.Wait()
	return string(t.kept)
}
