package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/jsonl"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/system"
)

// Decode keeps the fields that have the expected type. Other tools reuse the names in their own ways.
func Decode[T any](data []byte) T {
	value, _ := jsonl.Decode[T](data)
	return value
}

// DecodeRecord is [Decode] for a transcript's line. It fails if that is not JSON.
func DecodeRecord[T any](line []byte) (T, error) {
	record, err := jsonl.Decode[T](line)
	if _, isMismatch := errors.AsType[*json.UnmarshalTypeError](err); isMismatch {
		return record, nil
	}
	return record, err
}

// TextOf returns a field's text, or "" if it was absent.
func TextOf(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}

// Encode returns a plain struct, list or string as JSON, which cannot fail.
func Encode[T any](value T, indent string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}

// AddedContext returns the hook output by which most clients add text to what the model sees.
func AddedContext(event, text string) string {
	var output struct {
		Specific struct {
			Event   string `json:"hookEventName"`
			Context string `json:"additionalContext"`
		} `json:"hookSpecificOutput"`
	}
	output.Specific.Event, output.Specific.Context = event, text
	return string(Encode(output, "")) + "\n"
}

// WithoutTag removes each element with that tag from text.
func WithoutTag(text, tag string) string {
	var kept strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "<"+tag+">")
		_, after, closed := strings.Cut(rest, "</"+tag+">")
		if !closed {
			return kept.String() + text
		}
		kept.WriteString(before)
		text = after
	}
}

// InTag returns the text in the first element with that tag, or "".
func InTag(text, tag string) string {
	_, inner, _ := strings.Cut(text, "<"+tag+">")
	inner, _, _ = strings.Cut(inner, "</"+tag+">")
	return strings.TrimSpace(inner)
}

// SplitDiff returns the lines that one file's diff removes and adds.
func SplitDiff(diff string) (before, after string) {
	if header, hunks, found := strings.Cut(diff, "\n@@"); found && strings.Contains(header, "\n+++ ") && !strings.HasPrefix(header, "@@") {
		diff = "@@" + hunks
	}
	var removed, added strings.Builder
	for line := range strings.SplitSeq(diff, "\n") {
		if text, ok := strings.CutPrefix(line, "-"); ok {
			removed.WriteString(text + "\n")
		} else if text, ok := strings.CutPrefix(line, "+"); ok {
			added.WriteString(text + "\n")
		}
	}
	return removed.String(), added.String()
}

// Tail returns a file's finished lines from an offset on, but no more than its last most bytes, so the first may be cut.
// end is where they end. It is negative if the file cannot be read.
func Tail(path string, from, most int64) (lines []byte, end int64) {
	file, err := system.OpenWithoutWaiting(path)
	if err != nil {
		return nil, -1
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, -1
	}
	if from > info.Size() {
		// The file has been replaced.
		from = 0
	}
	from = max(from, info.Size()-most)
	lines = make([]byte, info.Size()-from)
	n, _ := io.ReadFull(io.NewSectionReader(file, from, int64(len(lines))), lines)
	lines = lines[:bytes.LastIndexByte(lines[:n], '\n')+1]
	return lines, from + int64(len(lines))
}

// LastLineWith returns the last of some lines that holds text, and the lines before it.
func LastLineWith(lines []byte, text string) (line, before []byte) {
	at := bytes.LastIndex(lines, []byte(text))
	if at < 0 {
		return nil, nil
	}
	start := bytes.LastIndexByte(lines[:at], '\n') + 1
	line, _, _ = bytes.Cut(lines[start:], []byte("\n"))
	return line, lines[:start]
}

// PathsIn returns the strings near a file's end that may be absolute paths.
func PathsIn(transcript string) (found []string) {
	text, _ := Tail(transcript, 0, 1<<20)
	for piece := range bytes.SplitSeq(text, []byte(`"`)) {
		if len(piece) > 1 && len(piece) < 500 && (piece[0] == '/' || paths.IsWindows(string(piece))) {
			found = append(found, paths.Clean(string(piece)))
		}
	}
	return found
}
