// Package jsonl reads JSON Lines with a bound on the length of a line.
package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLine is the longest line, and the longest hook payload.
const MaxLine = 64 << 20

// ErrTooLong is returned for a line over MaxLine. The reader can go on after it.
var ErrTooLong = errors.New("the line is over the limit of 64 MiB")

// Decoded returns a file's text in UTF-8, by its byte-order mark if it has one.
func Decoded(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

// A Reader yields the lines that are not blank.
type Reader struct {
	// Line is the last line's number, and Start and End are its byte offsets.
	Line       int
	Start, End int64
	// IsCut is set when the last line ended with the input, and not with a newline.
	IsCut bool

	source *bufio.Reader
	buffer []byte
	// last is the line that Next returned, and isUnread is set if it returns that again.
	last     []byte
	isUnread bool
}

// NewReader reads from r, which stands at a byte offset after that many lines.
func NewReader(r io.Reader, offset int64, lines int) *Reader {
	return &Reader{Line: lines, End: offset, source: bufio.NewReaderSize(r, 128<<10)}
}

// Next returns the next line, valid until the following call, or io.EOF.
func (r *Reader) Next() ([]byte, error) {
	if r.isUnread {
		r.isUnread = false
		return r.last, nil
	}
	for {
		line, err := r.read()
		if r.End == r.Start || err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		r.Line++
		r.IsCut = err != nil
		if r.End-r.Start > MaxLine {
			return nil, ErrTooLong
		}
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
		if len(line) > 0 {
			r.last = line
			return line, nil
		}
	}
}

// Unread makes Next return the same line once more.
func (r *Reader) Unread() { r.isUnread = true }

func (r *Reader) read() ([]byte, error) {
	r.Start, r.buffer = r.End, r.buffer[:0]
	for {
		part, err := r.source.ReadSlice('\n')
		r.End += int64(len(part))
		if r.End-r.Start <= MaxLine {
			r.buffer = append(r.buffer, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return r.buffer, err
		}
	}
}
