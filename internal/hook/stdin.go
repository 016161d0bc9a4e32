package hook

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/jsonl"
)

// payloadWait is how long a hook waits for the client to begin its payload.
const payloadWait = 1500 * time.Millisecond

// readHook reads the payload on stdin with the adapter that it belongs to.
// It returns io.EOF if stdin ends, or stays silent for as long as wait.
func readHook(stdin io.Reader, wait time.Duration, named string) (agent.Adapter, agent.Hook, error) {
	payload, err := readPayload(&impatientReader{Reader: stdin, wait: wait})
	if err != nil {
		return nil, agent.Hook{}, err
	}
	return clients.ReadHook(payload, named, time.Now())
}

// readPayload reads one JSON value, and does not wait for the input to end.
func readPayload(r io.Reader) ([]byte, error) {
	var payload json.RawMessage
	limited := &io.LimitedReader{R: r, N: jsonl.MaxLine + 1}
	err := json.NewDecoder(limited).Decode(&payload)
	switch {
	case err != nil && limited.N == 0:
		return nil, errors.New("the hook payload is over the limit of 64 MiB")
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, errStalled):
		return nil, fmt.Errorf("the hook payload is not valid: %w", err)
	}
	return payload, err
}

var errStalled = errors.New("the hook payload stopped halfway")

// An impatientReader gives up on a file that stays silent. It polls, since a goroutine and a timer would start two threads.
type impatientReader struct {
	io.Reader
	wait     time.Duration
	hasBegun bool
}

func (r *impatientReader) Read(p []byte) (int, error) {
	if file, ok := r.Reader.(*os.File); ok && !isReadable(file, r.wait) {
		if r.hasBegun {
			return 0, errStalled
		}
		return 0, io.EOF
	}
	r.hasBegun, r.wait = true, payloadWait
	return r.Reader.Read(p)
}

// isReadable leaves any error for the read to report.
func isReadable(file *os.File, wait time.Duration) bool {
	for deadline := time.Now().Add(wait); ; {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLIN}}, int(max(time.Until(deadline), 0).Milliseconds()))
		if !errors.Is(err, unix.EINTR) {
			return ready != 0 || err != nil
		}
	}
}
