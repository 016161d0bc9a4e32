package session

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/identity"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/mask"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
	"github.com/backtrail-dev/backtrail/internal/secrets"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// Parts returns what a session did on each of its branches. It is empty if there was only one.
func Parts(ctx context.Context, w *workspace.Workspace, c Conversation) ([]identity.Session, error) {
	var keys []identity.Key
	for _, branch := range c.Branches {
		keys = append(keys, identity.Key{Session: c.ID, Project: c.Project, Branch: branch})
	}
	return identity.Of(ctx, w, keys)
}

// Narrowed returns a conversation with only the turns, the status and the commits of one of its parts.
func (c Conversation) Narrowed(part identity.Session) Conversation {
	rows := make([]index.Row, len(c.Events))
	for i, event := range c.Events {
		rows[i] = event.Row
	}
	turns := lists.Keep(conversation.Split(rows), func(t conversation.Turn) bool {
		return slices.ContainsFunc(t.Rows, func(row index.Row) bool { return row.Branch == part.Branch })
	})
	c.Session, c.Events = part, rowjson.List(turns.Rows())
	c.Files = conversation.Files(lists.Without(turns.Rows(), func(row index.Row) bool { return row.Rewound || row.Branch != part.Branch }))
	return c
}

// ForSharing returns a conversation as it may be given to someone else: redacted by today's rules, with the home folder as ~,
// and without rewound turns. Guides and summaries go too, since they may quote those. Output stays only if it is wanted.
func ForSharing(ctx context.Context, w *workspace.Workspace, c Conversation, withOutput bool) Conversation {
	finder := secrets.NewFinder(w.Store)
	masks := map[string]mask.Mask{}
	clean := func(row index.Row) index.Row {
		if _, isKnown := masks[row.Worktree]; !isKnown {
			// The worktree may be gone, and another of its clone still have the secrets.
			own := ancestry.Locate(ctx, cmp.Or(row.Worktree, w.Absolute(".")))
			masks[row.Worktree] = mask.New(append(finder.Of(own), finder.Of(w.Locate(ctx))...))
		}
		return masks[row.Worktree].Clean(row)
	}
	var rows []index.Row
	worktree := ""
	for _, event := range c.Events {
		row := event.Row
		switch {
		case row.Rewound, row.Kind == index.Snapshot, row.Kind == index.Summary, row.Kind == index.Doc && !withOutput:
			continue
		case !withOutput:
			row.Text = withoutOutput(row)
		}
		rows, worktree = append(rows, clean(row)), cmp.Or(worktree, row.Worktree)
	}
	text := func(words string) string {
		return clean(index.Row{Kind: index.Note, Text: words, Worktree: worktree}).Text
	}
	isRewound := slices.ContainsFunc(c.Events, func(event rowjson.Row) bool { return event.Rewound })
	// The client may have named the session after a turn that was taken back, and a cut may have left half of a secret.
	if isRewound || strings.HasSuffix(c.Title, "…") {
		c.Title = conversation.Split(rows).Title("")
	}
	if slices.ContainsFunc(c.Events, isRewoundWork) {
		c.Commits = nil
	}
	c.Title, c.Events, c.Files, c.Resume = text(c.Title), rowjson.List(rows), conversation.Files(rows), ""
	c.Commits = slices.Clone(c.Commits)
	for i, commit := range c.Commits {
		c.Commits[i].Subject = text(commit.Subject)
	}
	return c
}

func isRewoundWork(event rowjson.Row) bool {
	return event.Rewound && lists.IsOneOf(event.Kind, index.Edit, index.Command)
}

func withoutOutput(row index.Row) string {
	switch {
	case row.Command != "":
		return row.Command
	case row.Kind == index.Failure && row.Client != "":
		// A failed call's first line names the tool.
		first, _, _ := strings.Cut(row.Text, "\n")
		return first
	case row.Kind == index.Failure, row.Kind == index.Command:
		return "[left out]"
	}
	return row.Text
}
