// Package rowjson is the form that a row has in JSON output.
package rowjson

import (
	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
)

// A Row has the commit of its stamp, and no line hashes, which are of use only to another store.
type Row struct {
	index.Row
	// CommitSHA is null for a row that every branch sees.
	CommitSHA *string `json:"commit_sha"`
}

// Of returns a row as JSON shows it.
func Of(row index.Row) Row {
	row.Lines = ""
	if row.Stamp == "" {
		return Row{Row: row}
	}
	return Row{row, new(ancestry.Commit(row.Stamp))}
}

// List does the same for several.
func List(rows []index.Row) []Row {
	out := make([]Row, len(rows))
	for i, row := range rows {
		out[i] = Of(row)
	}
	return out
}
