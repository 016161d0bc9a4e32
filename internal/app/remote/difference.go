package remote

import (
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// A difference is how a draft differs from its base.
type difference struct {
	// fresh counts the rows that are new or changed.
	fresh map[index.Kind]int
	// takesBack is set if a row, some of its text or a title is no longer sent.
	takesBack bool
	// losesDetail is set if only something like a branch's name is. That too must not stay in the ref's history.
	losesDetail bool
}

func (d *difference) needsNewHistory() bool { return d.takesBack || d.losesDetail }

func (d *difference) compare(before, after segment, level Level) {
	sent := map[string]index.Row{}
	for _, row := range before.rows {
		sent[row.ID] = row
	}
	for _, row := range after.rows {
		old, wasSent := sent[row.ID]
		delete(sent, row.ID)
		if !wasSent || old.Text != row.Text || old.Pinned != row.Pinned || old.Stamp != row.Stamp || old.Rewound != row.Rewound {
			d.fresh[row.Kind]++
		}
		d.takesBack = d.takesBack || !hasLinesOf(row.Text, old.Text)
		d.losesDetail = d.losesDetail || isLost(old.Branch, row.Branch) || isLost(old.Digest, row.Digest) ||
			!hasHashes([]byte(row.Lines), []byte(old.Lines))
	}
	d.takesBack = d.takesBack || len(sent) > 0
	for id, old := range before.sessions {
		about := after.sessions[id]
		d.takesBack = d.takesBack || old.Title != "" && about.Title == ""
		d.losesDetail = d.losesDetail || isLost(old.Title, about.Title) || isLost(old.PullRequest, about.PullRequest)
	}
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
		d.losesDetail = d.losesDetail || isLost(old.Branch, record.Branch) || !hasHashes(record.Lines, old.Lines) ||
			len(record.Links) < len(old.Links)
	}
}

func isLost(before, after string) bool { return before != "" && before != after }

func hasHashes(after, before []byte) bool {
	return len(lines.FromBytes(before).Without(lines.FromBytes(after).With(nil))) == 0
}

func hasLinesOf(after, before string) bool {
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
