package lines

import "slices"

// A Rename is a file's change of name.
type Rename struct{ From, To Path }

// Renames pairs each new file with the deleted file that had more than half of its lines.
func (ch *Change) Renames() (renames []Rename) {
	if len(ch.Created) == 0 || len(ch.Deleted) == 0 {
		return nil
	}
	source := map[Line]Path{}
	for l := range ch.words {
		if ch.Deleted[l.Path()] {
			source[l.In(0)] = max(source[l.In(0)], l.Path())
		}
	}
	size, votes := map[Path]int{}, map[Rename]int{}
	for l := range ch.words {
		if !ch.Created[l.Path()] {
			continue
		}
		size[l.Path()]++
		if from, ok := source[l.In(0)]; ok && from != l.Path() {
			votes[Rename{from, l.Path()}]++
		}
	}
	for candidate, count := range votes {
		if 2*count > size[candidate.To] {
			renames = append(renames, candidate)
		}
	}
	return renames
}

// AddOldNames counts each line under the earlier names of its file as well.
// renamedFrom gives the name that a file had before.
func (ch *Change) AddOldNames(renamedFrom map[Path]Path) {
	for _, balance := range []map[Line]int{ch.words, ch.whole} {
		aliases := map[Line]int{}
		for l, times := range balance {
			names := []Path{l.Path()}
			for old, ok := renamedFrom[l.Path()]; ok && !slices.Contains(names, old); old, ok = renamedFrom[old] {
				names = append(names, old)
				aliases[l.In(old)] += times
			}
		}
		for l, times := range aliases {
			balance[l] += times
			ch.Paths[l.Path()] = ""
		}
	}
}
