package proof

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/query"
)

// Branches reads what was edited and committed on all of a project's branches, when it is first needed.
type Branches struct {
	// Err is set if something could not be read. No choice that was made with them may then be used.
	Err error

	readEdits func(path string) ([]index.Row, error)
	byPath    map[string][]pastEdit
	// topicsInto returns the topics whose commits went into the lines of a commit.
	topicsInto func(lines.Set) []string
	// committedOn returns what a topic's commits had done to a file by a time, in seconds.
	committedOn func(topic string, until int64, path lines.Path) lines.Set
}

// A pastEdit is an edit's time, in seconds, with what its branch's edits of the file had then come to.
type pastEdit struct {
	source
	time  int64
	soFar lines.Set
}

// NewBranches returns those of a project in a store.
func NewBranches(ctx context.Context, ix *index.Index, project *ancestry.Project) *Branches {
	b := &Branches{byPath: map[string][]pastEdit{}}
	b.readEdits = func(path string) ([]index.Row, error) {
		return query.Oldest(ctx, ix, query.Filter{Project: project.ID, File: "./" + path, Kinds: []index.Kind{index.Edit}}, math.MaxInt32)
	}
	commits := sync.OnceValue(func() ancestry.TopicCommits {
		commits, err := project.TopicCommits(ctx)
		b.note("the branches' commits", err)
		return commits
	})
	b.topicsInto = func(all lines.Set) []string { return commits().Into(all) }
	b.committedOn = func(topic string, until int64, path lines.Path) lines.Set {
		work, err := commits().Lines(ctx, topic, until, path)
		b.note("a branch's commits", err)
		return work
	}
	return b
}

func (b *Branches) note(what string, err error) {
	if err != nil {
		b.Err = cmp.Or(b.Err, fmt.Errorf("read %s: %w", what, err))
	}
}

// editsOf returns a file's edits, oldest first.
func (b *Branches) editsOf(path string, sourceOf func(index.Row) source) []pastEdit {
	if edits, isRead := b.byPath[path]; isRead {
		return edits
	}
	rows, err := b.readEdits(path)
	b.note("the edits of "+path, err)
	var edits []pastEdit
	soFar := map[source]lines.Set{}
	for _, row := range rows {
		// Without hashes, an edit's text may be lines that it found there.
		if row.Path == path && row.Lines != "" {
			from := sourceOf(row)
			soFar[from] = soFar[from].Then(workOf(row))
			edits = append(edits, pastEdit{from, row.Time.Unix(), soFar[from]})
		}
	}
	b.byPath[path] = edits
	return edits
}
