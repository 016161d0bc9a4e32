package hook

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/guide"
	"github.com/backtrail-dev/backtrail/internal/importer"
	"github.com/backtrail-dev/backtrail/internal/recorder"
	"github.com/backtrail-dev/backtrail/internal/recording"
	"github.com/backtrail-dev/backtrail/internal/spool"
	"github.com/backtrail-dev/backtrail/internal/state"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// record stores an event, or else spools it. It returns advice for the agent, if there is any.
func record(ctx context.Context, w *workspace.Workspace, e preparedEvent) (advice string, err error) {
	p, mayStore, err := projectOf(ctx, w, e)
	if !mayStore {
		return "", err
	}
	if err != nil {
		return "", recorder.Spool(w.Store, e.entry, err)
	}
	if e.mayMeetEarlier && len(e.entry.Rows) > 0 {
		// If this fails, a row too many is better than one too few.
		if isStored, _ := meetEarlier(ctx, w.Index, e); isStored {
			return "", nil
		}
	}
	keepInOrder(ctx, w.Index, &e.entry)
	if e.Kind == index.Prompt {
		// A prompt that the agent scheduled for itself is not the user's.
		if isScheduled, _ := state.IsScheduled(ctx, w.Index, state.ScheduledKey(e.Session, e.Text)); isScheduled {
			return "", nil
		}
		e.entry.About = describeSession(ctx, w, e)
		beginTurn(ctx, w, p, e.entry.Turn)
	}
	added, err := write(ctx, w, p, e.entry)
	if err != nil {
		return "", recorder.Spool(w.Store, e.entry, err)
	}
	switch {
	case e.EndsTurn:
		// What the transcript adds gets its final stamp with the rest of the turn.
		importer.CatchUp(ctx, w, e.Session, e.transcript)
		finalizeTurn(ctx, w, p, e.Session)
		return "", storeUsage(ctx, w.Index, e)
	case added > 0 && e.entry.Rows[0].Kind == index.Failure:
		return guide.SeenBefore(ctx, w, p, e.entry.Rows[0])
	case e.Kind != index.Read && len(e.SecretFiles()) > 0:
		return "", hideInSession(ctx, w.Index, e.Event)
	}
	return "", nil
}

// storeUsage spools nothing if it fails, since import finds the same requests.
func storeUsage(ctx context.Context, ix *index.Index, e preparedEvent) error {
	if len(e.usage) == 0 {
		return nil
	}
	for i := range e.usage {
		e.usage[i].Client = e.Client
	}
	return ix.Transact(ctx, func(tx *sql.Tx) error { return index.AddUsage(tx, e.usage) })
}

// projectOf reports whether an event may be stored, and returns its project.
func projectOf(ctx context.Context, w *workspace.Workspace, e preparedEvent) (p *ancestry.Project, mayStore bool, err error) {
	// The event's own checkout is the last that isAllowed asks about, so its project is the one that is left in p.
	mayStore, markErr := isAllowed(ctx, w.Config, e, func(c ancestry.Checkout) bool {
		p, err = w.RecordedProjectOf(ctx, c)
		return errors.Is(err, recording.ErrOff)
	})
	if !mayStore {
		return nil, false, markErr
	}
	return p, true, err
}

// spoolEvent is [record] for a store that cannot be opened.
func spoolEvent(ctx context.Context, config workspace.Config, e preparedEvent, cause error) error {
	if mayStore, err := isAllowed(ctx, config, e, recording.RulesOf(config.Store).IsOffIn); !mayStore {
		return err
	}
	return recorder.Spool(config.Store, e.entry, cause)
}

// keepInOrder dates an event no earlier than its session's last, since a machine's clock can step back.
func keepInOrder(ctx context.Context, ix *index.Index, entry *spool.Entry) {
	if last := ix.LastTime(ctx, entry.Turn.Session); last.After(entry.Turn.Time) {
		entry.Turn.Time = last.Add(time.Millisecond)
		for i := range entry.Rows {
			entry.Rows[i].Time = entry.Turn.Time
		}
	}
}

// describeSession returns what a prompt says of its session. The first prompt after a handoff links it to the earlier session.
func describeSession(ctx context.Context, w *workspace.Workspace, e preparedEvent) *index.Session {
	about := &index.Session{Client: e.Client, Folder: w.Absolute("."), Transcript: e.transcript}
	// If this cannot be read, the two sessions only stay apart.
	if earlier, _ := state.HandedOver(ctx, w.Index, e.Session); earlier != "" && !w.Index.HasSession(ctx, e.Session) {
		about.Parent, about.ForkedAt = earlier, e.Time
	}
	return about
}

func beginTurn(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, turn ancestry.Turn) {
	startSyncIfDue(ctx, w, p, turn.Session)
	// No hook ends a turn that the user interrupts.
	if isUnfinished, _ := p.HasUnfinishedTurn(turn); isUnfinished {
		finalizeTurn(ctx, w, p, turn.Session)
	}
}

// finalizeTurn only logs a failure. The rows are stored, and the next turn tries again.
func finalizeTurn(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, session string) {
	if _, err := recorder.FinalizeTurn(ctx, p, session); err != nil {
		w.Log(workspace.GitLog, err)
	}
}

// write stores an entry, under other IDs if its own belong to another event.
func write(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, entry spool.Entry) (int, error) {
	added, err := recorder.Write(ctx, w, p, entry)
	if err != nil || added > 0 || len(entry.Rows) == 0 {
		return added, err
	}
	if !rekey(ctx, w.Index, p.ID, entry.Rows) {
		return 0, nil
	}
	return recorder.Write(ctx, w, p, entry)
}

// rekey gives rows new IDs if theirs belong to another event, and reports whether it did.
// That happens when a client sends no turn ids, or when two sessions use one call id.
func rekey(ctx context.Context, ix *index.Index, project string, rows []index.Row) bool {
	first := rows[0].Clean()
	stored, err := query.Get(ctx, ix, cmp.Or(first.ID, capture.UnkeyedID(first, project)))
	if err != nil {
		return false
	}
	// The salt makes the new IDs differ from the stored row's.
	salt := first.Session
	if stored.Session == first.Session {
		// The same words straight after each other are one event, from hooks that are installed twice.
		newest, _ := query.Newest(ctx, ix, query.Filter{Session: first.Session}, 1)
		if first.ID != "" || len(newest) == 0 || newest[0].Text == first.Text {
			return false
		}
		// Two such hooks that run at the same time choose the same IDs.
		salt = newest[0].ID
	}
	for i := range rows {
		rows[i].ID = index.Key(stored.ID, rows[i].ID, rows[i].Path, salt)
	}
	return true
}

// hideInSession redacts a session's latest rows again, after the agent has put a value that the user pasted into a file of secrets.
func hideInSession(ctx context.Context, ix *index.Index, e capture.Event) error {
	const latest = 200
	rows, err := query.Newest(ctx, ix, query.Filter{Session: e.Session, Own: true}, latest)
	if err != nil {
		return fmt.Errorf("read the session: %w", err)
	}
	var exposed []index.Row
	for _, row := range rows {
		if hidden := capture.Hidden(row, e.Secrets); hidden.Text != row.Text {
			exposed = append(exposed, hidden)
		}
	}
	if err := ix.Reclean(ctx, exposed); err != nil {
		return fmt.Errorf("redact the session: %w", err)
	}
	return nil
}
