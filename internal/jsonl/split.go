package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
)

// ErrTorn is for a line that holds the stump of a record besides whole ones.
var ErrTorn = errors.New("part of it is an unfinished record; the whole ones beside that were read")

// Split returns the whole objects in a line that is not one JSON value. Two writers, or a crash, leave several records
// on a line, some of them unfinished. isTorn is set if anything else was there. isCut says that the line may still grow.
func Split(line []byte, isCut bool) (records [][]byte, isTorn bool) {
	s := splitter{line: line, isCut: isCut, budget: 20*len(line) + 1<<20}
	for at := 0; s.budget > 0; {
		at = len(line) - len(bytes.TrimLeft(line[at:], " \t\r\uFEFF"))
		if at == len(line) {
			return records, isTorn
		}
		end, isWhole := s.objectAt(at)
		if isWhole {
			records = append(records, line[at:end])
			at = end
			continue
		}
		isTorn = true
		at = s.nextRecord(at, end)
	}
	return records, true
}

type splitter struct {
	line  []byte
	isCut bool
	// budget is how many more bytes may be parsed. Without it, deep nesting would take quadratic time.
	budget int
}

var opening = []byte(`{"`)

// objectAt returns where the object at an offset ends, or else where it stops being JSON.
func (s *splitter) objectAt(at int) (end int, isWhole bool) {
	if s.line[at] != '{' {
		return at, false
	}
	decoder := json.NewDecoder(bytes.NewReader(s.line[at:]))
	err := decoder.Decode(new(json.RawMessage))
	end = len(s.line)
	if syntax, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		end = at + int(syntax.Offset) - 1
	} else if err == nil {
		end = at + int(decoder.InputOffset())
	}
	s.budget -= end - at + 1
	return end, err == nil
}

// nextRecord returns where the record after a stump begins, or the line's end. The stump stopped being JSON at failure.
func (s *splitter) nextRecord(stump, failure int) int {
	// The parser went into the next record before it failed. An object that ends earlier is only a part of the stump.
	for at := min(failure+len(opening), len(s.line)); s.budget > 0; {
		at = bytes.LastIndex(s.line[:at], opening)
		if at <= stump {
			break
		}
		// In a line that is still being written, the latest part of a record would pass for one.
		if end, isWhole := s.objectAt(at); isWhole && end >= failure && (!s.isCut || !s.isNested(at)) {
			return at
		}
	}
	for at := max(failure, stump+1); at < len(s.line); at++ {
		if bytes.HasPrefix(s.line[at:], opening) && !s.isNested(at) {
			return at
		}
	}
	return len(s.line)
}

// isNested reports whether the object at an offset stands where a value of another would.
func (s *splitter) isNested(at int) bool {
	before := bytes.TrimRight(s.line[:at], " ")
	return len(before) > 0 && bytes.ContainsAny(before[len(before)-1:], ":,[")
}
