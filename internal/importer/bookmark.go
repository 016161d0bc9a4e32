package importer

import (
	"database/sql"
	"encoding/json"
	"os"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
)

// bookmarkHead is how much of a file's beginning tells it from another at the same path.
const bookmarkHead = 1024

// A bookmark says how far a transcript has been read. Import and the hooks' catch-up share it.
type bookmark struct {
	// Size and Modified are the file's, and are stored only once it was read to its end.
	Size, Modified int64
	Head           string
	// Offset and Line are the last place at which nothing was half read.
	Offset int64
	Line   int
	// Reader is the adapter's state at that place.
	Reader json.RawMessage
	progress

	// path is empty for a pipe, which gets no bookmark.
	path   string
	parser index.Parser
}

// progress is what has been learned of a transcript up to a place in it.
type progress struct {
	Session, LaunchDir string
	// Branch is the last one that it named, and BranchRoot the checkout that was on it.
	Branch, BranchRoot string `json:",omitempty"`
	// Parent is the session that the file's first part was copied from. IsOwn is set once that part is over.
	Parent   string    `json:",omitempty"`
	ForkedAt time.Time `json:",omitzero"`
	IsOwn    bool
	// IsLeftOut is set within a turn of which nothing is stored.
	IsLeftOut bool `json:",omitempty"`
	// HasDisabled is set if rows were left out because their project is off, so that an import tries them again.
	// HasOffTime is set if some were from a time when it was, and IsOffTurn within a turn that is left out for that.
	HasDisabled, HasOffTime, IsOffTurn bool `json:",omitempty"`
	// Began is the time of the first row that no hook had stamped.
	Began time.Time `json:",omitzero"`
	// Last is the time of the last row, and LastPrompt and LastReply of the last of those kinds.
	Last, LastPrompt, LastReply time.Time
}

func (b *bookmark) name() string { return "transcript " + b.path }

// findPlace returns where to start in a file.
func (l *loader) findPlace(path string, file *os.File, head []byte) (place *bookmark, isUnchanged bool, err error) {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return &bookmark{}, false, err
	}
	place = &bookmark{Size: info.Size(), Modified: info.ModTime().UnixNano(), Head: index.Key(string(head)), path: l.realPath(path)}
	stored, parser, err := l.Index.ParsedBookmark(l.ctx, place.name())
	var old struct {
		bookmark
		// Format 2 set this if it left out turns because recording was off.
		HasGaps bool
	}
	isKnown := json.Unmarshal([]byte(stored), &old) == nil
	if old.HasGaps && old.Session != "" {
		l.fail(l.OffTime().AddUnknown(old.Session, later(old.Last, time.Unix(0, old.Modified)).Add(time.Millisecond)))
		delete(l.offTimes, old.Session)
	}
	adapter := clients.Named(parser.Name)
	switch {
	case !isKnown, old.HasGaps, adapter == nil, parser.Version != adapter.Version():
	case old.Head != place.Head, old.HasDisabled && l.hook == nil, old.HasOffTime && l.includesOff:
	case old.Size == place.Size && old.Modified == place.Modified:
		return place, true, nil
	case max(old.Size, old.Offset) < place.Size:
		place.Offset, place.Line, place.Reader, place.progress, place.parser = old.Offset, old.Line, old.Reader, old.progress, parser
	}
	return place, false, err
}

// save queues the bookmark behind the rows that it covers.
func (l *loader) save(place bookmark) error {
	if place.path == "" {
		return nil
	}
	value, err := json.Marshal(place)
	l.then(func(tx *sql.Tx) error { return index.SetParsedBookmark(tx, place.name(), string(value), place.parser) })
	return err
}
