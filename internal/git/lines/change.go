package lines

import (
	"bytes"
	"maps"
	"slices"
)

// A Change is the lines that a commit or a dirty tree adds and removes.
type Change struct {
	// words is how many more times each line, reduced to its word characters, was added than removed.
	words map[Line]int
	// whole is the same for lines with their punctuation, and for new blob ids.
	// They detect a change that leaves every word as it was, such as == to !=.
	whole map[Line]int
	// verbatim has each added line with its punctuation, however short it is.
	verbatim Set

	// Paths names each file of the change.
	Paths            map[Path]string
	Created, Deleted map[Path]bool
	// Read counts the lines that went in, so that a reader can stop at a limit.
	Read int
}

// NewChange returns an empty change.
func NewChange() *Change {
	return &Change{
		words: map[Line]int{}, whole: map[Line]int{}, Paths: map[Path]string{},
		Created: map[Path]bool{}, Deleted: map[Path]bool{},
	}
}

// File enters a file into the change.
func (ch *Change) File(path string) Path {
	hash := HashPath(path)
	ch.Paths[hash] = path
	return hash
}

// Count enters a line that was added (1) or removed (-1).
func (ch *Change) Count(path Path, text []byte, times int) {
	ch.Read++
	if l, ok := hashLine(path, text); ok {
		ch.words[l] += times
	}
	ch.CountWhole(path, text, times)
	if times > 0 && len(text) < maxLineBytes {
		l, _ := hashWhole(path, text)
		ch.verbatim = append(ch.verbatim, l)
	}
}

// Verbatim returns the added lines as [OfVerbatim] hashes them.
func (ch *Change) Verbatim() Set { return ch.verbatim.Sorted() }

// OfVerbatim hashes all of a line but the white space around it.
func OfVerbatim(path, text string) Line {
	l, _ := hashWhole(HashPath(path), []byte(text))
	if len(text) >= maxLineBytes {
		// Only its beginning was hashed. No added line has this bit.
		return l | removedBit
	}
	return l
}

// CountWhole enters text that only matters where no word of the file changed.
func (ch *Change) CountWhole(path Path, text []byte, times int) {
	if l, ok := hashWhole(path, text); ok {
		ch.whole[l] += times
	}
}

// Net returns what the change comes to, so a line that only moved or was
// indented is not in it. Whole lines stand in for a file in which that leaves nothing.
func (ch *Change) Net() Set {
	set := net(ch.words)
	hasWords := map[Path]bool{}
	for _, l := range set {
		hasWords[l.Path()] = true
	}
	return set.With(net(ch.whole).Filter(func(l Line) bool { return !hasWords[l.Path()] }))
}

// All returns the lines by which any part of the change could be known.
func (ch *Change) All() Set { return net(ch.words).With(net(ch.whole)) }

// Equal reports whether two changes are the same, down to the lines that are too short to recognise.
func (ch *Change) Equal(other *Change) bool {
	isSameSize := ch.Read == other.Read && maps.Equal(ch.Paths, other.Paths)
	return isSameSize && slices.Equal(ch.Net(), other.Net()) && slices.Equal(ch.Verbatim(), other.Verbatim())
}

func net(balance map[Line]int) Set {
	set := make(Set, 0, len(balance))
	for l, times := range balance {
		if times > 0 {
			set = append(set, l)
		} else if times < 0 {
			set = append(set, l|removedBit)
		}
	}
	return set.Sorted()
}

// OfEdit returns the lines that an edit added to a file and removed from it. before and after may share context.
func OfEdit(path, before, after string) Set {
	file, balance := HashPath(path), map[Line]int{}
	count := func(text string, times int) {
		for line := range bytes.Lines([]byte(text)) {
			if l, ok := hashLine(file, line); ok {
				balance[l] += times
			}
		}
	}
	count(before, -1)
	count(after, 1)
	return net(balance)
}

// FoundIn returns the lines of s that some files have, given as texts by their paths.
func (s Set) FoundIn(files map[string][]byte) (found Set) {
	for path, text := range files {
		file := HashPath(path)
		for line := range bytes.Lines(text) {
			if l, ok := hashLine(file, line); ok && s.Has(l) {
				found = append(found, l)
			}
		}
	}
	return found.Sorted()
}

// OfLine returns the hash of one line of a file, unless the line is too short to be significant.
func OfLine(path, text string) (Line, bool) { return hashLine(HashPath(path), []byte(text)) }

// OfText returns all by which a change could know the lines of a text, with their punctuation and without.
func OfText(path, text string) Set {
	change := NewChange()
	for line := range bytes.Lines([]byte(text)) {
		change.Count(HashPath(path), line, 1)
	}
	return change.All()
}
