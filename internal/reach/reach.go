// Package reach finds how far each session's lines have got: into which commits, and how many of them into the trunk.
//
// It goes by the lines themselves, and never by a row's stamp. It asks every clone of the project, so the answer
// is the same from any checkout. Each answer is stored, and only commits that are new since then are read.
package reach

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// A Status says whether a session's work is in the trunk. It is empty if there is too little to tell.
type Status string

// The statuses.
const (
	Merged       Status = "merged"
	PartlyMerged Status = "partly_merged"
	NotMerged    Status = "not_merged"
)

// A Count says how many of the lines that a session wrote have reached a trunk. The zero value is "not known".
type Count struct {
	Written, Merged int
	Trunk           string
}

// minLines is the fewest lines that say anything. Fewer may be boilerplate.
const minLines = 3

// Status is merged from half of the lines on, and not merged under a fifth.
func (c Count) Status() Status {
	switch {
	case c.Written < minLines:
		return ""
	case 2*c.Merged >= c.Written:
		return Merged
	case 5*c.Merged < c.Written:
		return NotMerged
	}
	return PartlyMerged
}

// A Reach is how far one session's work has got.
type Reach struct {
	Count Count
	// Commits are the session's own, oldest first. Of a commit and its rewritten copies, only one is listed.
	Commits []Commit
	// Carriers are all commits on any branch that added some of its lines.
	Carriers []Carrier
	// Dropped are its lines that were on a branch when that merged, and that the merge left out.
	Dropped lines.Set
	// IsComplete is set if every commit that could have its lines was read.
	IsComplete bool
}

// A Commit is one that a session wrote much of, or made.
type Commit struct {
	ID string
	// Original is the same for a commit and its rewritten copies.
	Original   string
	AuthorTime int64
	IsOnTrunk  bool
}

// A Carrier is a commit with the session's lines that it added.
type Carrier struct {
	ID    string
	Lines lines.Set
	// Renamed are those of them that it has under another file name.
	Renamed lines.Set `json:",omitempty"`
	// IsOwn is set if the session wrote a significant share of the commit.
	IsOwn bool
}

// Part names the work that a session did on one branch, or all of it if that is "". [Of] takes it like a session.
func Part(session, branch string) string { return strings.TrimSuffix(session+"\n"+branch, "\n") }

func splitPart(part string) (session, branch string) {
	session, branch, _ = strings.Cut(part, "\n")
	return session, branch
}

// Of returns the reach of some of a project's sessions. It is empty for all of them if the project has no clone on this machine.
// After an error it still has what is known of the other clones.
func Of(ctx context.Context, w *workspace.Workspace, project string, sessions []string) (map[string]Reach, error) {
	reaches := map[string]Reach{}
	if len(sessions) == 0 {
		return reaches, nil
	}
	ctx, cancel := timeouts.ForGit(ctx)
	defer cancel()
	clones, err := ancestry.Named(w.Index.DB(), project).Clones()
	if err != nil || len(clones) == 0 {
		return reaches, err
	}
	versions, err := versionsOf(ctx, w.Index, project, sessions)
	if err != nil {
		return reaches, err
	}
	var problems []error
	for _, clone := range clones {
		found, err := inClone(ctx, w, clone, versions)
		problems = append(problems, err)
		for session, reach := range found {
			if earlier, isKnown := reaches[session]; isKnown {
				reach = earlier.with(reach)
			}
			reaches[session] = reach
		}
	}
	return reaches, errors.Join(problems...)
}

// with adds what another clone knows. The one whose trunk has more of the lines is the more up to date.
func (r Reach) with(other Reach) Reach {
	if other.Count.Merged > r.Count.Merged || r.Count.Status() == "" {
		r.Count, r.Dropped = other.Count, other.Dropped
	}
	r.Commits = withoutCopies(slices.Concat(r.Commits, other.Commits))
	r.Carriers = slices.Concat(r.Carriers, other.Carriers)
	r.IsComplete = r.IsComplete || other.IsComplete
	return r
}

// withoutCopies keeps one of each commit's copies: the one on the trunk, or else the last.
func withoutCopies(commits []Commit) (kept []Commit) {
	for _, commit := range commits {
		at := slices.IndexFunc(kept, func(c Commit) bool { return c.Original == commit.Original })
		if at < 0 {
			kept = append(kept, commit)
		} else if !kept[at].IsOnTrunk {
			kept[at] = commit
		}
	}
	slices.SortStableFunc(kept, func(a, b Commit) int { return int(a.AuthorTime - b.AuthorTime) })
	return kept
}
