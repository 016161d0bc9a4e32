package proxy

import (
	"os"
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
		t.pass(reader, stream)
	})
	return writer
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
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.kept)
}
