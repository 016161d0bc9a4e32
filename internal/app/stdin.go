package app

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/backtrail-dev/backtrail/internal/claude"
)

// payloadPatience is how long a hook waits for the client to begin its payload.
const payloadPatience = 1500 * time.Millisecond

// readPayload returns io.EOF if stdin ends or stays silent for patience.
func readPayload(stdin io.Reader, patience time.Duration) (claude.Payload, error) {
	type result struct {
		payload claude.Payload
		err     error
	}
	watched := &watchedReader{Reader: stdin, heard: make(chan struct{}, 1)}
	done := make(chan result, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- result{err: fmt.Errorf("panic: %v", cause)}
			}
		}()
		payload, err := claude.ReadPayload(watched)
		done <- result{payload, err}
	}()
	for silence := io.EOF; ; {
		select {
		case r := <-done:
			return r.payload, r.err
		case <-watched.heard:
			silence, patience = errors.New("the hook payload stopped halfway"), payloadPatience
		case <-time.After(patience):
			return claude.Payload{}, silence
		}
	}
}

// A watchedReader signals each time that it has read something.
type watchedReader struct {
	io.Reader
	heard chan struct{}
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if n > 0 {
		select {
		case r.heard <- struct{}{}:
		default:
		}
	}
	return n, err
}
