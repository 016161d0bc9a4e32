package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/text/jsonl"
)

// payloadWait is how long a hook waits for the client to begin its payload.
const payloadWait = 1500 * time.Millisecond

// readHook reads the payload on stdin with the adapter that it belongs to.
func readHook(stdin io.Reader, wait time.Duration, named string) (agent.Adapter, agent.Hook, error) {
	payload, err := awaitPayload(stdin, wait)
	if err != nil {
		return nil, agent.Hook{}, err
	}
	return clients.ReadHook(payload, named, time.Now())
}

// awaitPayload returns io.EOF if stdin ends, or stays silent for as long as wait.
func awaitPayload(stdin io.Reader, wait time.Duration) ([]byte, error) {
	type result struct {
		payload []byte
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
		payload, err := readPayload(watched)
		done <- result{payload, err}
	}()
	for silence := io.EOF; ; {
		select {
		case r := <-done:
			return r.payload, r.err
		case <-watched.heard:
			silence, wait = errors.New("the hook payload stopped halfway"), payloadWait
		case <-time.After(wait):
			return nil, silence
		}
	}
}

// readPayload reads one JSON value, and does not wait for the input to end.
func readPayload(r io.Reader) ([]byte, error) {
	var payload json.RawMessage
	limited := &io.LimitedReader{R: r, N: jsonl.MaxLine + 1}
	err := json.NewDecoder(limited).Decode(&payload)
	switch {
	case err != nil && limited.N == 0:
		return nil, errors.New("the hook payload is over the limit of 64 MiB")
	case err != nil && !errors.Is(err, io.EOF):
		return nil, fmt.Errorf("the hook payload is not valid: %w", err)
	}
	return payload, err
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
