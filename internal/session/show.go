package session

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
	"github.com/backtrail-dev/backtrail/internal/sessionid"
	"github.com/backtrail-dev/backtrail/internal/usage"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A Conversation is a session as it went.
type Conversation struct {
	Listed
	// Resume is the client's own command to go on with it.
	Resume string   `json:"resume,omitempty"`
	Files  []string `json:"-"`
	// Tokens is nil if none are recorded.
	Tokens *usage.Tokens `json:"tokens,omitempty"`
	// Events are its rows and its snapshots, oldest first.
	Events []rowjson.Row `json:"events"`
}

// Read returns the conversation of the session with an id, or with the only one that begins that way.
func Read(ctx context.Context, w *workspace.Workspace, name string) (c Conversation, err error) {
	id, err := sessionid.Find(ctx, w.Index, name)
	if err != nil {
		return c, err
	}
	listed, err := describe(ctx, w, "", []string{id})
	if err != nil {
		return c, err
	}
	c.Listed = listed[0]
	rows, err := query.Oldest(ctx, w.Index, query.Filter{Session: id, Kinds: index.Kinds()}, math.MaxInt32)
	if err != nil {
		return c, fmt.Errorf("read the rows of session %s: %w", id, err)
	}
	c.Files = conversation.Files(lists.Without(rows, func(row index.Row) bool { return row.Rewound }))
	c.Events = rowjson.List(rows)
	if tokens, err := usage.Sum(ctx, w.Index, index.UsageFilter{Session: id}); err != nil {
		return c, err
	} else if tokens.Total > 0 {
		c.Tokens = &tokens
	}
	o, err := originOf(ctx, w.Index, c.Listed)
	if o.canResume() {
		c.Resume = o.resume(w).String()
	}
	return c, err
}

// A Step is one thing that was said, or one run of tool calls.
type Step []rowjson.Row

// IsSaid reports whether the step is words to read.
func (s Step) IsSaid() bool {
	return s[0].Agent == "" && slices.Contains([]index.Kind{index.Prompt, index.Answer, index.Reply, index.Message,
		index.Plan, index.Note}, s[0].Kind)
}

// IsCompaction reports whether the step is what was kept at a compaction.
func (s Step) IsCompaction() bool {
	return s[0].Kind == index.Snapshot || s[0].Kind == index.Summary && s[0].Agent == ""
}

// Has reports whether the step has a row of a kind.
func (s Step) Has(kind index.Kind) bool {
	return slices.ContainsFunc(s, func(row rowjson.Row) bool { return row.Kind == kind })
}

// Steps folds each run of tool calls, and each compaction, into one step.
func (c Conversation) Steps() (steps []Step) {
	for _, row := range c.Events {
		next, last := Step{row}, len(steps)-1
		if last >= 0 && !next.IsSaid() && !steps[last].IsSaid() && next.IsCompaction() == steps[last].IsCompaction() {
			steps[last] = append(steps[last], row)
		} else {
			steps = append(steps, next)
		}
	}
	return steps
}

// Gist says in a line what a run of tool calls did.
func (s Step) Gist() string {
	var edited, parts []string
	counts := map[index.Kind]int{}
	for _, row := range s {
		counts[row.Kind]++
		if name := filepath.Base(row.Path); row.Kind == index.Edit && !slices.Contains(edited, name) {
			edited = append(edited, name)
		}
	}
	if len(edited) > 0 {
		parts = append(parts, "edited "+plain.Cut(strings.Join(edited, ", "), 120))
	}
	ran := counts[index.Command] + counts[index.Failure]
	if at := slices.IndexFunc(s, func(row rowjson.Row) bool { return row.Command != "" }); ran == 1 && at >= 0 {
		parts = append(parts, "ran "+plain.Cut(plain.Line(s[at].Command), 80))
	} else if ran > 0 {
		parts = append(parts, "ran "+plain.Count(ran, "command"))
	}
	for _, other := range []struct {
		count      int
		verb, noun string
	}{
		{counts[index.Failure], "had", "failure"}, {counts[index.Read], "read", "file"}, {counts[index.Task], "changed", "task"},
		{counts[index.Doc], "fetched", "passage"}, {counts[index.Reply] + counts[index.Message], "got", "subagent message"},
	} {
		if other.count > 0 {
			parts = append(parts, other.verb+" "+plain.Count(other.count, other.noun))
		}
	}
	return cmp.Or(strings.Join(parts, "; "), plain.Count(len(s), "row"))
}
