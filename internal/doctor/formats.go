package doctor

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/importer"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// formatsPeriod is how long a record that was not understood is worth a warning.
const formatsPeriod = 30 * 24 * time.Hour

// checkFormats tells the user when a client writes something that this version does not know.
func (c *checkup) checkFormats(ctx context.Context, w *workspace.Workspace) {
	since := time.Now().Add(-formatsPeriod)
	unread, err := importer.UnreadSince(ctx, w.Index, since)
	if err != nil {
		c.Add(agent.Warning, "formats", err.Error(), workspace.Hint(err))
		return
	}
	var details []string
	for _, kind := range unread {
		details = append(details, "left out "+kind.String())
	}
	calls := map[string]int{}
	for _, entry := range lists.Keep(c.config.Logged(since), isUnread) {
		calls[entry.Message]++
	}
	for _, message := range slices.Sorted(maps.Keys(calls)) {
		details = append(details, "left out "+plain.Count(calls[message], "hook call")+" of "+message)
	}
	if len(details) == 0 {
		c.Add(agent.OK, "formats", "all that the clients wrote lately was understood", "")
		return
	}
	c.Add(agent.Warning, "formats", strings.Join(details, "; "),
		"if the client is newer than backtrail, upgrade backtrail and run `backtrail import`, which reads its transcripts again")
}

func isUnread(entry workspace.LogEntry) bool { return entry.Source == workspace.UnreadLog }
