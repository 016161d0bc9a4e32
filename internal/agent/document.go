package agent

import (
	"bytes"
	"fmt"
	"io"

	"github.com/backtrail-dev/backtrail/internal/jsonl"
)

// maxDocument bounds a file that must be read whole.
const maxDocument = 256 << 20

// ReadDocument returns the text of a session that is one JSON document.
func ReadDocument(content io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(jsonl.Decoded(content), maxDocument+1))
	if len(data) > maxDocument {
		return nil, fmt.Errorf("it is over the limit of %d MiB for a session in one JSON document", maxDocument>>20)
	}
	return data, err
}

// Lines returns records as JSON Lines.
func Lines[Record any](records []Record) io.Reader {
	var lines bytes.Buffer
	for _, record := range records {
		lines.Write(Encode(record, ""))
		lines.WriteByte('\n')
	}
	return &lines
}

// Only returns the one transcript of a packed file.
func Only(lines io.Reader) Packed {
	return Packed{Lines: func() (io.Reader, error) { return lines, nil }}
}
