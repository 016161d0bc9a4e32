package index

import (
	"context"
	"time"
)

// An Ancestor is a session, as far as another one inherits it.
type Ancestor struct {
	ID string
	// Until is the time before which its rows are inherited. It is zero for all of them.
	Until time.Time
}

// A Lineage is the sessions whose rows are one session's past. Both lists are newest first.
type Lineage struct {
	// Own is the session itself, and those that it was forked from.
	Own []Ancestor
	// HandedOver is another client's session whose guide it was given, and that session's own past.
	HandedOver []Ancestor
}

// maxAncestors bounds a lineage, also one that damage has made a circle.
const maxAncestors = 20

// Lineage follows a session's parents. A fork stays in its client, so a parent in another client is a handoff.
func (ix *Index) Lineage(ctx context.Context, session string) (Lineage, error) {
	var lineage Lineage
	list := &lineage.Own
	next, client := Ancestor{ID: session}, ""
	for i := 0; next.ID != "" && i < maxAncestors; i++ {
		about, err := ix.Session(ctx, next.ID)
		if err != nil {
			return Lineage{Own: []Ancestor{{ID: session}}}, err
		}
		if client == "" {
			client = about.Client
		} else if about.Client != "" && about.Client != client {
			list = &lineage.HandedOver
		}
		*list = append(*list, next)
		next.ID = about.Parent
		if next.Until.IsZero() || about.ForkedAt.Before(next.Until) {
			next.Until = about.ForkedAt
		}
	}
	return lineage, nil
}
