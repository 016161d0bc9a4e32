package ancestry

import (
	"context"
	"database/sql"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// Elsewhere stands in the ledger for the worktree of work that a member of the team sent. It is stored, so it cannot be reworded.
const Elsewhere = "another member's checkout"

// A Shared is the part of a project's ledger that goes with some rows.
type Shared struct {
	// Records describe the rows' stamps, and the work that those stand on and link to.
	Records []Record
	// Unsettled are the stamps of turns that have not ended. They have no records.
	Unsettled []string
}

// Share returns what another store needs to know of some stamps, and of all of a topic's if one is named.
// Unlike [Export], it reads no more of the ledger than that.
func (p *Project) Share(stamps []string, topic string) (shared Shared, err error) {
	l := &ledger{Project: p, byStamp: map[string]*work{}}
	queue := slices.Clone(stamps)
	if topic != "" {
		l.read("topic <> '' AND topic = ?2", topic)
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
			shared.Unsettled = append(shared.Unsettled, stamp)
		default:
			record := w.record()
			record.Uncommitted = w.uncommitted
			shared.Records, queue = append(shared.Records, record), append(queue, w.head)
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
		if encoded, hasLines := strings.CutPrefix(link.Identity, arrivedPrefix); hasLines {
			// What cannot be decoded has no lines to keep.
			hashes, _ := base64.StdEncoding.DecodeString(encoded)
			if hashes = keep(hashes); len(hashes) == 0 {
				continue
			}
			link.Identity = arrivedPrefix + base64.StdEncoding.EncodeToString(hashes)
		}
		r.Links = append(r.Links, link)
	}
	return r
}

// Receive is [Project.Import] for what a member of the team sends again and again.
// A record replaces the one that was received before, and never touches this store's own work.
func (p *Project) Receive(ctx context.Context, records []Record) error {
	isMalformed := func(stamp string) bool { return stamp == "" || strings.Trim(stamp, "0123456789abcdef+~") != "" }
	return p.bringIn(ctx, slices.DeleteFunc(slices.Clone(records), func(r Record) bool {
		return isMalformed(r.Stamp) || len(r.Lines) > 8*lines.MaxSample || len(r.Branch)+len(r.Topic)+len(r.Identity)+len(r.Undoes) > 2048 ||
			slices.ContainsFunc(r.Links, func(link Link) bool { return isMalformed(link.Target) || strings.Contains(link.Identity, ",") })
	}), Elsewhere)
}

// Topics returns the identity of the topic branch of each stamp that is on one.
func (p *Project) Topics() (map[string]string, error) {
	topics := map[string]string{}
	err := eachRow(p.db, func(rows *sql.Rows) error {
		var stamp, topic string
		err := rows.Scan(&stamp, &topic)
		topics[stamp] = topic
		return err
	}, "SELECT stamp, topic FROM work WHERE project = ? AND topic <> ''", p.ID)
	return topics, err
}

// Marks returns the signs by which the project is known in any clone.
func (p *Project) Marks() ([]string, error) {
	marks, err := column(p.db, "SELECT mark FROM project_marks WHERE project = ? ORDER BY mark DESC", p.ID)
	return slices.DeleteFunc(marks, func(mark string) bool { return !isPortable(mark) }), err
}
