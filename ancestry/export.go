package ancestry

import (
	"database/sql"
	"slices"
)

// Work is what another store needs to give a row the same visibility.
type Work struct {
	Stamp string `json:"stamp,omitempty"`
	// Fingerprints identify the project in any clone; see [Find].
	Fingerprints []string `json:"marks,omitempty"`
	// Records describe the stamp and the work that it goes with.
	Records []Record `json:"records,omitempty"`
}

// A Record describes one stamp. It holds hashes of lines, never their text.
type Record struct {
	Stamp  string `json:"stamp"`
	Branch string `json:"branch,omitempty"`
	Topic  string `json:"topic,omitempty"`
	// Time is when the work was recorded, in Unix milliseconds. HeadTime is its commit's, in seconds.
	Time     int64  `json:"time,omitempty"`
	HeadTime int64  `json:"head_time,omitempty"`
	Identity string `json:"identity,omitempty"`
	Undoes   string `json:"undoes,omitempty"`
	Lines    []byte `json:"lines,omitempty"`
	Links    []Link `json:"links,omitempty"`
	// Uncommitted is set between the members of a team, for a draft that was last seen so.
	Uncommitted bool `json:"uncommitted,omitempty"`
}

func (w *work) record() Record {
	return Record{
		Stamp: w.stamp, Branch: w.branch, Topic: w.topic, Time: w.time, HeadTime: w.headTime,
		Identity: w.identity, Undoes: w.undoes, Lines: w.lines.Bytes(), Links: w.links,
	}
}

// A Link names a commit that carries work, or later work that overwrote it.
type Link struct {
	Target   string `json:"target"`
	Identity string `json:"identity,omitempty"`
}

// Export returns a function that gives the work for each stamp of a project.
// A record is given only once, with the first stamp that needs it.
func Export(db *sql.DB, project string) (func(stamp string) Work, error) {
	l, err := loadAll(db, project)
	if err != nil {
		return nil, err
	}
	fingerprints, err := l.Fingerprints()
	topics := map[string][]*work{}
	for _, w := range l.work {
		if w.topic != "" {
			topics[w.topic] = append(topics[w.topic], w)
		}
	}
	given := map[*work]bool{nil: true}
	return func(stamp string) Work {
		out := Work{Stamp: stamp, Fingerprints: fingerprints}
		for queue := []*work{l.byStamp[stamp]}; len(queue) > 0; queue = queue[1:] {
			w := queue[0]
			if given[w] {
				continue
			}
			if whole := topics[w.topic]; whole != nil {
				// A topic goes out in its order, which the Follow rule depends on.
				delete(topics, w.topic)
				queue = slices.Insert(queue, 1, whole...)
				continue
			}
			given[w] = true
			out.Records = append(out.Records, w.record())
			queue = append(queue, l.byStamp[w.head])
			for _, link := range w.links {
				queue = append(queue, l.byStamp[link.Target])
			}
		}
		return out
	}, err
}
