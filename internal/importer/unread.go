package importer

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/state"
)

// An Unread counts a client's records of one kind that its reader did not understand, or could not store whole.
type Unread struct {
	// Version is the latest of the client's that wrote one. It is empty if the file does not say.
	Client, Version, Kind string
	Count                 int
	// Met is when the last was read.
	Met time.Time
	// Example is the file and line of the first. It is set only by an import.
	Example string `json:"-"`
}

// String words it for people.
func (u Unread) String() string {
	return fmt.Sprintf("%s of %s: %s", plain.Count(u.Count, "record"), strings.TrimSpace(u.Client+" "+u.Version), u.Kind)
}

// maxUnreadKinds bounds a list. Further kinds are counted as one.
const maxUnreadKinds = 30

func withUnread(list []Unread, more Unread) []Unread {
	find := func() int {
		return slices.IndexFunc(list, func(u Unread) bool { return u.Client == more.Client && u.Kind == more.Kind })
	}
	if find() < 0 && len(list) >= maxUnreadKinds {
		more.Kind = "further kinds"
	}
	at := find()
	if at < 0 {
		return append(list, more)
	}
	list[at].Count += more.Count
	if more.Version != "" && !more.Met.Before(list[at].Met) {
		list[at].Version = more.Version
	}
	list[at].Met = later(list[at].Met, more.Met)
	return list
}

// label makes a name from a transcript fit to store and to print.
func label(name string) string { return plain.Cut(plain.Line(index.CleanText(name)), 100) }

// UnreadSince returns what imports and hooks have not understood of the transcripts that they met it in after a time.
func UnreadSince(ctx context.Context, ix *index.Index, since time.Time) (all []Unread, err error) {
	transcripts, err := state.TranscriptsWith(ctx, ix, `"Unread":`)
	for _, stored := range transcripts {
		// A newer reader has yet to read the file.
		if client := clients.Named(stored.Client); client == nil || client.Transcripts.Version() != stored.Version {
			continue
		}
		for _, unread := range agent.Decode[cursor](stored.Cursor).Unread {
			if unread.Met.After(since) {
				all = withUnread(all, unread)
			}
		}
	}
	return all, err
}
