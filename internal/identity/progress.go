package identity

import (
	"fmt"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/reach"
)

// Progress is a session's status with the count behind it. All of it is absent if the status is not known.
type Progress struct {
	Status       reach.Status `json:"status,omitempty"`
	Merged       *bool        `json:"merged,omitempty"`
	LinesWritten int          `json:"lines_written,omitempty"`
	LinesMerged  *int         `json:"lines_merged,omitempty"`
	Trunk        string       `json:"-"`
}

func progressOf(count reach.Count) Progress {
	status := count.Status()
	if status == "" {
		return Progress{}
	}
	return Progress{
		Status: status, Merged: new(status == reach.Merged), LinesWritten: count.Written, LinesMerged: &count.Merged, Trunk: count.Trunk,
	}
}

// StatusText is the one wording that the commands, the web page and the briefing all use.
// It has the count unless every line has merged.
func (p Progress) StatusText() string {
	text := strings.ReplaceAll(string(p.Status), "_", " ")
	if p.Status == "" || *p.LinesMerged == p.LinesWritten {
		return text
	}
	return fmt.Sprintf("%s: %d of %d lines reached %s", text, *p.LinesMerged, p.LinesWritten, p.Trunk)
}
