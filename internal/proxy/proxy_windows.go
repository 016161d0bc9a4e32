package proxy

import (
	"io"
	"os"
	"sync/atomic"
	"time"
)

var forwarded = []os.Signal{os.Interrupt}

// forward has nothing to do, since the console sends Ctrl-C to the command itself.
func forward(<-chan os.Signal, *os.Process) {}

// Exit ends this process the way the command ended.
func (r Result) Exit() { os.Exit(r.ExitCode) }

// pass copies a pipe to a stream and to the tap, until it closes or falls silent after the command's end.
// What a child that was left running prints after that is lost.
func (t *tap) pass(pipe, stream *os.File) {
	watched := &watchedPipe{pipe: pipe}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = io.Copy(io.MultiWriter(t, stream), watched)
	}()
	// A pipe has no deadline here.
	for {
		hadEnded, before := t.ended.Load(), watched.steps.Load()
		select {
		case <-done:
			return
		case <-time.After(linger):
			if isReading := before%2 == 1; hadEnded && isReading && watched.steps.Load() == before {
				return
			}
		}
	}
}

type watchedPipe struct {
	pipe *os.File
	// steps counts each read's beginning and its end.
	steps atomic.Int64
}

func (w *watchedPipe) Read(p []byte) (int, error) {
	w.steps.Add(1)
	defer w.steps.Add(1)
	return w.pipe.Read(p)
}
