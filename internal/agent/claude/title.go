package claude

import "github.com/backtrail-dev/backtrail/index"

// oldTitles finds a session's title in the clients that wrote it as a summary of
// some record. That record may come earlier or later, or be another session's.
type oldTitles struct {
	seen    map[uint32]bool
	waiting map[string]string
}

// about returns what a record says of its session.
func (o *oldTitles) about(r record) index.Session {
	if o.seen == nil {
		o.seen, o.waiting = map[uint32]bool{}, map[string]string{}
	}
	switch r.Type {
	case "custom-title":
		return index.Session{Title: r.CustomTitle, TitledByUser: r.CustomTitle != ""}
	case "ai-title":
		return index.Session{Title: r.AITitle}
	case "pr-link":
		return index.Session{PullRequest: r.PullRequest}
	case "summary":
		if o.seen[hashOf(r.Leaf)] {
			return index.Session{Title: r.Summary}
		}
		o.waiting[r.Leaf] = r.Summary
	case "user", "assistant", "system":
		o.seen[hashOf(r.UUID)] = true
		return index.Session{Title: o.waiting[r.UUID]}
	}
	return index.Session{}
}
