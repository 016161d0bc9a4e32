// Package lines stands hashes in for the lines of a change, so that the same
// work can be recognised in an edit, a dirty tree and a commit without keeping its text.
package lines

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/lists"
)

// A Line stands for one added or removed line of a file: a hash of its word
// characters in the high half, of its path in the low half, and in the lowest
// bit whether it was removed. Commit ids do not survive a rewrite; these do.
type Line uint64

// A Path is the part of a line that says which file it is in.
type Path uint32

const (
	removedBit Line = 1
	// Shorter lines, such as braces, say nothing about whose work they are.
	minWordCharacters = 4
	maxLineBytes      = 4 << 10
	// MaxSample is how many lines stand for a change. Those with the lowest hashes are a fair sample.
	MaxSample = 256
)

// HashPath takes a path from the top of the worktree.
func HashPath(path string) Path { return Path(crc32.ChecksumIEEE([]byte(path)) &^ 1) }

func hashLine(path Path, text []byte) (Line, bool) {
	const fnvOffset, fnvPrime = 2166136261, 16777619
	hash, characters := uint32(fnvOffset), 0
	for _, c := range text[:min(len(text), maxLineBytes)] {
		if 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c >= 0x80 {
			hash = (hash ^ uint32(c)) * fnvPrime
			characters++
		}
	}
	return Line(hash)<<32 | Line(path), characters >= minWordCharacters
}

// hashWhole hashes a line with its operators and punctuation.
func hashWhole(path Path, text []byte) (Line, bool) {
	text = bytes.TrimSpace(text[:min(len(text), maxLineBytes)])
	return Line(crc32.ChecksumIEEE(text))<<32 | Line(path), len(text) >= minWordCharacters
}

// Path returns the file that the line is in.
func (l Line) Path() Path { return Path(l &^ removedBit) }

// In returns the same line in another file.
func (l Line) In(path Path) Line { return l>>32<<32 | Line(path) | l&removedBit }

// IsRemoved reports whether the change removed the line.
func (l Line) IsRemoved() bool { return l&removedBit != 0 }

// Reversed returns the removal of a line that was added, and the other way round.
func (l Line) Reversed() Line { return l ^ removedBit }

// A Set is sorted and holds no line twice.
type Set []Line

// Has reports whether the set holds a line.
func (s Set) Has(l Line) bool {
	_, found := slices.BinarySearch(s, l)
	return found
}

// With returns the union of two sets.
func (s Set) With(other Set) Set {
	all := slices.Concat(s, other)
	slices.Sort(all)
	return slices.Compact(all)
}

// Sorted makes a set of lines that were gathered in any order.
func (s Set) Sorted() Set { return s.With(nil) }

// In returns the same lines in another file.
func (s Set) In(path Path) Set {
	moved := make(Set, len(s))
	for i, l := range s {
		moved[i] = l.In(path)
	}
	return moved.Sorted()
}

// ByFile returns the lines of each file.
func (s Set) ByFile() map[Path]Set {
	files := map[Path]Set{}
	for _, l := range s {
		files[l.Path()] = append(files[l.Path()], l)
	}
	return files
}

// Filter returns the lines that keep accepts.
func (s Set) Filter(keep func(Line) bool) Set {
	return lists.Keep(s, func(l Line) bool { return keep(l) })
}

// Without returns the lines of s that other lacks.
func (s Set) Without(other Set) Set { return s.Filter(func(l Line) bool { return !other.Has(l) }) }

// Shared counts the lines of s that other has.
func (s Set) Shared(other Set) (count int) {
	for _, l := range s {
		if other.Has(l) {
			count++
		}
	}
	return count
}

// HalfIn reports whether other has at least half of the lines of s.
func (s Set) HalfIn(other Set) bool { return len(s) > 0 && 2*s.Shared(other) >= len(s) }

// IsSignificantShare reports whether some of a change's lines are enough to know it by: three and a fifth, or more than half.
func IsSignificantShare(some, all int) bool { return some >= 3 && 5*some >= all || 2*some > all }

// Added returns the lines that the change added.
func (s Set) Added() Set { return s.Filter(func(l Line) bool { return !l.IsRemoved() }) }

// Reversed returns the change that would undo s.
func (s Set) Reversed() Set {
	out := make(Set, len(s))
	for i, l := range s {
		out[i] = l.Reversed()
	}
	slices.Sort(out)
	return out
}

// Then returns what two changes in a row come to. A line that one adds and the other removes is in neither.
func (s Set) Then(next Set) Set {
	return s.With(next).Filter(func(l Line) bool { return !s.Has(l.Reversed()) && !next.Has(l.Reversed()) })
}

// Sample returns the lines by which work is recognised: those it added, or if
// there are none, those it removed.
func (s Set) Sample() Set {
	if added := s.Added(); len(added) > 0 {
		s = added
	}
	return append(Set{}, s[:min(len(s), MaxSample)]...)
}

// OnlyRemoves reports whether a sample holds removed lines alone.
func (s Set) OnlyRemoves() bool { return len(s) > 0 && s[0].IsRemoved() }

// Bytes returns eight bytes for each line.
func (s Set) Bytes() []byte {
	data := make([]byte, 0, 8*len(s))
	for _, l := range s {
		data = binary.BigEndian.AppendUint64(data, uint64(l))
	}
	return data
}

// FromBytes reads what Bytes returned.
func FromBytes(data []byte) Set {
	s := make(Set, len(data)/8)
	for i := range s {
		s[i] = Line(binary.BigEndian.Uint64(data[8*i:]))
	}
	return s
}

// MarshalJSON writes the set as base64.
func (s Set) MarshalJSON() ([]byte, error) { return json.Marshal(s.Bytes()) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Set) UnmarshalJSON(text []byte) error {
	var data []byte
	err := json.Unmarshal(text, &data)
	*s = FromBytes(data)
	return err
}
