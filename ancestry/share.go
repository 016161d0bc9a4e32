package ancestry

import "slices"

// A Shared is the part of a project's ledger that goes with some rows.
type Shared struct {
	// Records describe the rows' stamps, and the work that those stand on and link to.
	Records []Record
	// Provisional are the stamps of turns that have not ended. They have no records.
	Provisional []string
}

// Share returns what another store needs to know of some stamps, and of all of a topic's if one is named.
// Unlike [Export], it reads no more of the ledger than that.
func (p *Project) Share(stamps []string, topic string) (shared Shared, err error) {
	l := p.emptyLedger()
	queue := slices.Clone(stamps)
	if topic != "" {
		l.readTopic(topic)
		for _, w := range l.work {
			queue = append(queue, w.stamp)
		}
	}
	for given := map[string]bool{"": true}; len(queue) > 0; queue = queue[1:] {
		stamp := queue[0]
		if given[stamp] {
			continue
		}
		given[stamp] = true
		if l.byStamp[stamp] == nil {
			// The order of the work is not needed, and keeping it would cost a sort for each stamp.
			l.work = nil
			l.read("stamp = ?2", stamp)
		}
		switch w := l.byStamp[stamp]; {
		case w == nil:
		case w.isProvisional():
			shared.Provisional = append(shared.Provisional, stamp)
		default:
			record := w.record()
			record.Uncommitted = w.uncommitted
			shared.Records = append(shared.Records, record)
			queue = append(queue, w.head)
			for _, link := range w.links {
				queue = append(queue, link.Target)
			}
		}
	}
	return shared, l.err
}

// Keeping returns the record with only the line hashes that keep returns. If that is under half, it has none:
// by those few, the work would pass for merged where it is not.
func (r Record) Keeping(keep func(hashes []byte) []byte) Record {
	if kept := keep(r.Lines); 2*len(kept) >= len(r.Lines) {
		r.Lines = kept
	} else {
		r.Lines = nil
	}
	links := r.Links
	r.Links = nil
	for _, link := range links {
		if hashes, isArrival := link.arrivedLines(); isArrival {
			kept := keep(hashes)
			if len(kept) == 0 {
				continue
			}
			link.Identity = arrivalIdentity(kept)
		}
		r.Links = append(r.Links, link)
	}
	return r
}

// Fingerprints returns those by which the project is known in any clone.
func (p *Project) Fingerprints() ([]string, error) {
	fingerprints, err := column(p.db, "SELECT mark FROM project_marks WHERE project = ? ORDER BY mark DESC", p.ID)
	return slices.DeleteFunc(fingerprints, func(fingerprint string) bool { return !isPortable(fingerprint) }), err
}
