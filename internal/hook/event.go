package hook

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/guide"
	"github.com/backtrail-dev/backtrail/internal/importer"
	"github.com/backtrail-dev/backtrail/internal/redact"
	"github.com/backtrail-dev/backtrail/internal/spool"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A placedEvent is an event with its rows, and the checkouts as they were when the hook began.
type placedEvent struct {
	capture.Event
	entry spool.Entry
	// home is the session's own checkout. An edit's entry may belong to another.
	// launch is the one that the client was started in.
	home, launch ancestry.Checkout
	transcript   string
}

// placeEvents returns those of a hook's events that leave something to do.
func placeEvents(ctx context.Context, config workspace.Config, hook agent.Hook) (placed []placedEvent) {
	events := slices.DeleteFunc(append(hook.Earlier, hook.Event), capture.Event.IsEmpty)
	if len(events) == 0 {
		return nil
	}
	home, secrets := config.Locate(ctx), config.Secrets()
	launch := home
	if dir := clients.LaunchDir(); dir != "" && dir != home.Root {
		launch = ancestry.Locate(ctx, dir)
	}
	for _, e := range events {
		c := workspace.CheckoutOfFile(e, home, func(dir string) ancestry.Checkout {
			if git.Find(dir).Root == home.Root {
				return home
			}
			return ancestry.Locate(ctx, dir)
		})
		e.Client = hook.Client
		// The row of a read is only a path.
		if e.Kind != index.Read || redact.IsSecretFile(e.Path) {
			e.Secrets = secrets.For(e, home, c, launch)
		}
		entry := newEntry(e, c)
		if len(entry.Rows) > 0 || entry.Finish != nil || entry.Scheduled != "" || e.EndsTurn {
			placed = append(placed, placedEvent{e, entry, home, launch, hook.Transcript})
		}
	}
	return placed
}

// record stores an event, and returns what the agent should be told, if anything.
func record(ctx context.Context, w *workspace.Workspace, e placedEvent) (advice string, err error) {
	entry, home := e.entry, e.home
	if entry.Checkout != home {
		// A session that is not recorded leaves nothing in other repositories either.
		if _, err := w.Recording(ctx, home); errors.Is(err, workspace.ErrDisabled) {
			return "", noteOff(w.Config, e.Event)
		}
	}
	p, err := w.Recording(ctx, entry.Checkout)
	if errors.Is(err, workspace.ErrDisabled) && entry.Checkout != home {
		return "", nil
	}
	// Outside git, a session's checkout is where it was launched, and it may have moved into a folder that is off.
	if errors.Is(err, workspace.ErrDisabled) || entry.Checkout.GitDir == "" && w.IsOffIn(ancestry.Locate(ctx, w.Absolute("."))) {
		return "", noteOff(w.Config, e.Event)
	}
	isOff, offErr := isStillOff(w, e)
	if offErr != nil {
		w.Log(importer.CatchUpLog, offErr)
	}
	if isOff {
		return "", nil
	}
	if err != nil {
		return "", w.Rescue(entry, err)
	}
	keepOrder(ctx, w, &entry)
	var settleErr error
	if e.Kind == index.Prompt {
		entry.About = &index.Session{Client: e.Client, Folder: w.Absolute("."), Transcript: e.transcript}
		if scheduled, _ := w.Index.Bookmark(ctx, scheduledKey(e.Session, e.Text)); scheduled != "" {
			return "", nil
		}
		continueHandoff(ctx, w, e.Event, entry.About)
		syncAtStart(ctx, w, p, e.Session)
		// A turn that the user interrupted got no Stop.
		if interrupted, _ := p.Interrupted(entry.Turn); interrupted {
			_, settleErr = workspace.Settle(ctx, p, e.Session)
		}
	}
	added, err := w.Write(ctx, p, entry)
	if err == nil && added == 0 && rekey(ctx, w, p, entry.Rows) {
		added, err = w.Write(ctx, p, entry)
	}
	switch {
	case err != nil:
		return "", w.Rescue(entry, err)
	case e.EndsTurn:
		// What the transcript adds is settled with the turn.
		importer.CatchUp(ctx, w, e.Session, e.transcript)
		_, settleErr = workspace.Settle(ctx, p, e.Session)
	case added > 0 && entry.Rows[0].Kind == index.Failure:
		return guide.SeenBefore(ctx, w, p, entry.Rows[0])
	case e.Kind != index.Read && len(e.SecretFiles()) > 0:
		return "", hideInSession(ctx, w, e.Event)
	}
	if settleErr != nil {
		w.Log(workspace.GitLog, settleErr)
	}
	return "", nil
}

// hideInSession is for a value that the user has pasted, and that the agent has just put into a file of secrets.
func hideInSession(ctx context.Context, w *workspace.Workspace, e capture.Event) error {
	const latest = 200
	rows, err := query.Newest(ctx, w.Index, query.Filter{Session: e.Session, Own: true}, latest)
	if err != nil {
		return err
	}
	var exposed []index.Row
	for _, row := range rows {
		if hidden := capture.Hidden(row, e.Secrets); hidden.Text != row.Text {
			exposed = append(exposed, hidden)
		}
	}
	return w.Index.Reclean(ctx, exposed)
}

// keepOrder dates an event no earlier than its session's last, since a machine's clock can step back.
func keepOrder(ctx context.Context, w *workspace.Workspace, entry *spool.Entry) {
	if last := w.LastTime(ctx, entry.Turn.Session); last.After(entry.Turn.Time) {
		entry.Turn.Time = last.Add(time.Millisecond)
		for i := range entry.Rows {
			entry.Rows[i].Time = entry.Turn.Time
		}
	}
}

func scheduledKey(session, prompt string) string { return index.Key("scheduled", session, prompt) }

// rekey gives rows new IDs if theirs belong to another event, and reports whether it did.
// That happens when a client sends no turn ids, or when two sessions use one call id.
func rekey(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, rows []index.Row) bool {
	if len(rows) == 0 {
		return false
	}
	first := rows[0].Clean()
	holder, err := query.Get(ctx, w.Index, cmp.Or(first.ID, capture.UnkeyedID(first, p.ID)))
	if err != nil {
		return false
	}
	distinction := first.Session
	if holder.Session == first.Session {
		// The same words straight after each other are one event, from hooks that are installed twice.
		newest, _ := query.Newest(ctx, w.Index, query.Filter{Session: first.Session}, 1)
		if first.ID != "" || len(newest) == 0 || newest[0].Text == first.Text {
			return false
		}
		distinction = first.Time.String()
	}
	for i := range rows {
		rows[i].ID = index.Key(holder.ID, rows[i].ID, rows[i].Path, distinction)
	}
	return true
}

func newEntry(e capture.Event, c ancestry.Checkout) spool.Entry {
	if e.Dir == "" {
		e.Dir = c.Root
	}
	entry := spool.Entry{Checkout: c, Turn: ancestry.Turn{Session: e.Session, ID: e.Turn, Time: e.Time}, Rows: capture.Rows(e, c), Finish: e.Finishes}
	entry.UndoneSince = e.UndoneSince
	for i, row := range entry.Rows {
		if row.Kind == index.Edit {
			// The client's plan files lie outside the worktree.
			entry.Turn.Edited = entry.Turn.Edited || filepath.IsLocal(row.Path)
			entry.Rows[i].Digest = capture.FileDigest(c.Root, row.Path)
		}
	}
	if e.Schedules != "" {
		entry.Scheduled = scheduledKey(e.Session, e.Schedules)
	}
	return entry
}
