package blame

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/toolchain"
	"github.com/backtrail-dev/backtrail/query"
)

const (
	// commandSlack allows for git's whole seconds, and for the delay before a command is recorded.
	commandSlack = 5 * time.Second
	// usualCommandTime stands in for a duration that the client did not report.
	usualCommandTime = 30 * time.Second
	// maxCommandTime is how long after a commit its command may end, as when a test suite follows it.
	maxCommandTime = 20 * time.Minute
)

// A CommitCommand is a recorded command that made commits.
type CommitCommand struct {
	index.Row
	commits []toolchain.Commit
}

// CommitCommands returns those among rows.
func CommitCommands(rows []index.Row) (commands []CommitCommand) {
	for i, row := range rows {
		if commits := conversation.Commits(rows[i : i+1]); len(commits) > 0 && row.Session != "" {
			commands = append(commands, CommitCommand{row, commits})
		}
	}
	return commands
}

// Made reports whether the command printed a commit's id, or gave its subject at its time.
// A rebase changes the id, but keeps the subject and the author's time.
func (c CommitCommand) Made(commit git.Header) bool {
	duration := cmp.Or(time.Duration(c.DurationMS)*time.Millisecond, usualCommandTime)
	ranAt := func(at time.Time) bool {
		return !at.Before(c.Time.Add(-duration-commandSlack)) && !at.After(c.Time.Add(commandSlack))
	}
	return slices.ContainsFunc(c.commits, func(made toolchain.Commit) bool {
		hasID := made.ID != "" && strings.HasPrefix(commit.ID, made.ID)
		return hasID || made.Subject == commit.Subject && (ranAt(commit.AuthorTime) || ranAt(commit.Time))
	})
}

// Maker returns the row of the command that made a commit, or nil.
func (b *Blamer) Maker(ctx context.Context, commit git.Header) (*index.Row, error) {
	for _, at := range slices.Compact([]time.Time{commit.AuthorTime, commit.Time}) {
		rows, err := query.Oldest(ctx, b.w.Index, query.Filter{
			Project: b.Project.ID, Kinds: []index.Kind{index.Command, index.Failure},
			Since: at.Add(-commandSlack), Until: at.Add(maxCommandTime),
		}, math.MaxInt32)
		if err != nil {
			return nil, fmt.Errorf("read the commands at the time of %s: %w", commit.ID, err)
		}
		for _, command := range CommitCommands(rows) {
			if command.Made(commit) {
				return &command.Row, nil
			}
		}
	}
	return nil, nil
}

// SessionsOf returns the sessions that wrote a significant share of any of some commits, or made one.
func (b *Blamer) SessionsOf(ctx context.Context, commits []*Commit) (map[string]bool, error) {
	sessions := map[string]bool{}
	for _, commit := range commits {
		for _, part := range commit.Parts() {
			sessions[part.Session] = true
		}
		maker, err := b.Maker(ctx, commit.Header)
		if err != nil {
			return nil, err
		}
		if maker != nil {
			sessions[maker.Session] = true
		}
	}
	return sessions, nil
}
