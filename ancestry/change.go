package ancestry

// A change is the lines that a commit or a dirty tree adds and removes.
type change struct {
	// balance is how many more times each line was added than removed. faint is
	// the same for whole lines and new blob ids, which tell of a change that
	// leaves every word as it was, such as == to != or a new order.
	balance, faint   map[line]int
	paths            map[pathHash]string
	created, deleted map[pathHash]bool
	read             int
}

func newChange() *change {
	return &change{
		balance: map[line]int{}, faint: map[line]int{}, paths: map[pathHash]string{},
		created: map[pathHash]bool{}, deleted: map[pathHash]bool{},
	}
}

func (ch *change) file(path string) pathHash {
	hash := hashPath(path)
	ch.paths[hash] = path
	return hash
}

func (ch *change) count(path pathHash, text []byte, times int) {
	ch.read++
	if l, ok := hashLine(path, text); ok {
		ch.balance[l] += times
	}
	ch.countFaint(path, text, times)
}

func (ch *change) countFaint(path pathHash, text []byte, times int) {
	if l, ok := hashWhole(path, text); ok {
		ch.faint[l] += times
	}
}

// lines returns the net change, so a line that only moved or was indented is
// not in it. Faint lines stand in for a file in which that leaves nothing.
func (ch *change) lines() lineSet {
	set, worded := net(ch.balance), map[pathHash]bool{}
	for _, l := range set {
		worded[l.path()] = true
	}
	return set.with(net(ch.faint).filter(func(l line) bool { return !worded[l.path()] }))
}

// allLines returns the lines by which any part of the change could be known.
func (ch *change) allLines() lineSet { return net(ch.balance).with(net(ch.faint)) }

func net(balance map[line]int) lineSet {
	set := make(lineSet, 0, len(balance))
	for l, times := range balance {
		if times > 0 {
			set = append(set, l)
		} else if times < 0 {
			set = append(set, l|removedBit)
		}
	}
	return set.with(nil)
}
