package hook

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/backtrail-dev/backtrail/internal/jsonl"
	"github.com/backtrail-dev/backtrail/internal/system"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// maxSilence is how long a hook waits for the client to begin its payload, or to go on with it.
const maxSilence = 1500 * time.Millisecond

// payloadWait is short for a session command, which a script may run with an open stdin and nothing on it.
func (l Line) payloadWait(config workspace.Config) time.Duration {
	switch {
	case !l.isSessionCommand():
		return maxSilence
	case config.LaunchDir != "":
		// This process is a client's child, so a payload is likely.
		return maxSilence / 2
	}
	return maxSilence / 10
}

var (
	errNoPayload = errors.New("there was no payload on stdin")
	errStalled   = errors.New("the hook payload stopped halfway")
)

// readPayload reads one JSON value, and does not wait for the input to end. wait is how long it waits for the first byte.
func readPayload(stdin io.Reader, wait time.Duration) ([]byte, error) {
	var payload json.RawMessage
	limited := &io.LimitedReader{R: jsonl.Decoded(&timedReader{Reader: stdin, wait: wait}), N: jsonl.MaxLine + 1}
	switch err := json.NewDecoder(limited).Decode(&payload); {
	case err == nil:
		return payload, nil
	case limited.N == 0:
		return nil, errors.New("the hook payload is over the limit of 64 MiB")
	case errors.Is(err, io.EOF):
		return nil, errNoPayload
	case errors.Is(err, errStalled):
		return nil, err
	default:
		return nil, fmt.Errorf("the hook payload is not valid: %w", err)
	}
}

// A timedReader gives up on a file that stays silent.
type timedReader struct {
	io.Reader
	wait     time.Duration
	hasBegun bool
}

func (r *timedReader) Read(p []byte) (int, error) {
	file, isFile := r.Reader.(*os.File)
	if !isFile {
		return r.Reader.Read(p)
	}
	n, err := system.ReadWithin(file, p, r.wait)
	switch {
	case !errors.Is(err, os.ErrDeadlineExceeded):
		r.hasBegun, r.wait = true, maxSilence
		return n, err
	case r.hasBegun:
		return 0, errStalled
	}
	return 0, io.EOF
}
