package gitsync

import (
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// A difference is how the commit that is about to be sent differs from the last one that was, its base.
type difference struct {
	// fresh counts the rows that are new or changed.
	fresh map[index.Kind]int
	// left holds the IDs of the rows that have left a segment, and came those that are new in one. came is nil with no base.
	left, came map[string]bool
	// losesText is set if some of a row's text or a title is no longer sent.
	losesText bool
	// losesDetail is set if only something like a branch's name is. That too must not stay in the ref's history.
	losesDetail bool
}

func newDifference(hasBase bool) difference {
	d := difference{fresh: map[index.Kind]int{}, left: map[string]bool{}}
	if hasBase {
		d.came = map[string]bool{}
	}
	return d
}

// takesBack reports whether a row or some text is no longer sent. A row that only moved to another segment, as after a salvage, still is.
func (d *difference) takesBack() bool {
	for id := range d.left {
		if !d.came[id] {
			return true
		}
	}
	return d.losesText
}

func (d *difference) needsNewHistory() bool { return len(d.left) > 0 || d.losesText || d.losesDetail }

func (d *difference) compare(before, after segment, level Level) {
	sent := map[string]index.Row{}
	for _, row := range before.rows {
		sent[row.ID] = row
	}
	for _, row := range after.rows {
		old, wasSent := sent[row.ID]
		delete(sent, row.ID)
		if !wasSent && d.came != nil {
			d.came[row.ID] = true
		}
		if !wasSent || old.Text != row.Text || old.Pinned != row.Pinned || old.Stamp != row.Stamp || old.Rewound != row.Rewound {
			d.fresh[row.Kind]++
		}
		d.losesText = d.losesText || !keepsLines(old.Text, row.Text)
		d.losesDetail = d.losesDetail || isLost(old.Branch, row.Branch) || isLost(old.Digest, row.Digest) ||
			!keepsHashes([]byte(old.Lines), []byte(row.Lines))
	}
	for id := range sent {
		d.left[id] = true
	}
	for id, old := range before.sessions {
		about := after.sessions[id]
		d.losesText = d.losesText || old.Title != "" && about.Title == ""
		d.losesDetail = d.losesDetail || isLost(old.Title, about.Title) || isLost(old.PullRequest, about.PullRequest)
	}
	// At All, a record only changes as its work goes on, and nothing in it was private.
	if level != All {
		d.compareRecords(before.records, after.records)
	}
}

func (d *difference) compareRecords(before, after []ancestry.Record) {
	records := map[string]ancestry.Record{}
	for _, record := range after {
		records[record.Stamp] = record
	}
	for _, old := range before {
		record := records[old.Stamp]
		d.losesDetail = d.losesDetail || isLost(old.Branch, record.Branch) || !keepsHashes(old.Lines, record.Lines) ||
			len(record.Links) < len(old.Links)
	}
}

func isLost(before, after string) bool { return before != "" && before != after }

func keepsHashes(before, after []byte) bool {
	return len(lines.FromBytes(before).Without(lines.FromBytes(after).Sorted())) == 0
}

func keepsLines(before, after string) bool {
	if strings.HasPrefix(after, before) {
		return true
	}
	present := map[string]bool{}
	for line := range strings.SplitSeq(after, "\n") {
		present[line] = true
	}
	for line := range strings.SplitSeq(before, "\n") {
		if !present[line] {
			return false
		}
	}
	return true
}
