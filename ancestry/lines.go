package ancestry

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"slices"
)

// A line stands for one added or removed line of a file: a hash of its word
// characters in the high half, of its path in the low half, and in the lowest
// bit whether it was removed. Commit ids do not survive a rewrite; these do.
type line uint64

// A pathHash is the part of a line that says which file it is in.
type pathHash uint32

const (
	removedBit line = 1
	// Shorter lines, such as braces, say nothing about whose work they are.
	minWordCharacters = 4
	maxLineBytes      = 4 << 10
	// Work keeps its lines with the lowest hashes: a fair sample of any change.
	maxSample = 256
)

func hashPath(path string) pathHash { return pathHash(crc32.ChecksumIEEE([]byte(path)) &^ 1) }

func hashLine(path pathHash, text []byte) (line, bool) {
	const fnvOffset, fnvPrime = 2166136261, 16777619
	hash, characters := uint32(fnvOffset), 0
	for _, c := range text[:min(len(text), maxLineBytes)] {
		if 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c >= 0x80 {
			hash = (hash ^ uint32(c)) * fnvPrime
			characters++
		}
	}
	return line(hash)<<32 | line(path), characters >= minWordCharacters
}

// hashWhole hashes a line with its operators and punctuation.
func hashWhole(path pathHash, text []byte) (line, bool) {
	text = bytes.TrimSpace(text[:min(len(text), maxLineBytes)])
	return line(crc32.ChecksumIEEE(text))<<32 | line(path), len(text) >= minWordCharacters
}

func (l line) path() pathHash        { return pathHash(l &^ removedBit) }
func (l line) in(path pathHash) line { return l>>32<<32 | line(path) | l&removedBit }
func (l line) isRemoved() bool       { return l&removedBit != 0 }

// A lineSet is sorted and holds no line twice.
type lineSet []line

func (s lineSet) has(l line) bool {
	_, found := slices.BinarySearch(s, l)
	return found
}

func (s lineSet) with(other lineSet) lineSet {
	all := slices.Concat(s, other)
	slices.Sort(all)
	return slices.Compact(all)
}

func (s lineSet) filter(keep func(line) bool) lineSet {
	return slices.DeleteFunc(slices.Clone(s), func(l line) bool { return !keep(l) })
}

// shared counts the lines of s that other has.
func (s lineSet) shared(other lineSet) (count int) {
	for _, l := range s {
		if other.has(l) {
			count++
		}
	}
	return count
}

// halfIn reports whether other has at least half of the lines of s.
func (s lineSet) halfIn(other lineSet) bool { return len(s) > 0 && 2*s.shared(other) >= len(s) }

// reversed returns the change that would undo s.
func (s lineSet) reversed() lineSet {
	out := make(lineSet, len(s))
	for i, l := range s {
		out[i] = l ^ removedBit
	}
	slices.Sort(out)
	return out
}

// sample returns the lines by which work is recognised: those it added, or if
// there are none, those it removed.
func (s lineSet) sample() lineSet {
	if added := s.filter(func(l line) bool { return !l.isRemoved() }); len(added) > 0 {
		s = added
	}
	return append(lineSet{}, s[:min(len(s), maxSample)]...)
}

func (s lineSet) onlyRemoves() bool { return len(s) > 0 && s[0].isRemoved() }

func (s lineSet) bytes() []byte {
	data := make([]byte, 0, 8*len(s))
	for _, l := range s {
		data = binary.BigEndian.AppendUint64(data, uint64(l))
	}
	return data
}

func linesFrom(data []byte) lineSet {
	s := make(lineSet, len(data)/8)
	for i := range s {
		s[i] = line(binary.BigEndian.Uint64(data[8*i:]))
	}
	return s
}

func (s lineSet) MarshalJSON() ([]byte, error) { return json.Marshal(s.bytes()) }

func (s *lineSet) UnmarshalJSON(text []byte) error {
	var data []byte
	err := json.Unmarshal(text, &data)
	*s = linesFrom(data)
	return err
}
