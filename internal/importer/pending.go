package importer

import (
	"cmp"
	"database/sql"
	"path/filepath"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/redact"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// A pending is a transcript's row on its way to the store.
type pending struct {
	index.Row
	target *target
	turn   string
	// event is the place in its part of the event that it came from.
	event int
	// stored is the same row as the store has it already, and isRemoved is set if it had it once.
	stored    *index.Row
	isRemoved bool
	// formerID is the one that it had before a word in it became a secret, if one has.
	formerID string
	// isOff is set if recording was off at its time.
	isOff bool
	// beside is a stored row of the same turn, whose stamp this one shares.
	beside *index.Row
}

func (t *transcriptFile) rowsOf(events []capture.Event) (rows []pending) {
	for i := range events {
		e := &events[i]
		t.LaunchDir = cmp.Or(t.LaunchDir, e.Dir)
		e.Client, e.Dir = t.adapter.Name(), cmp.Or(e.Dir, t.LaunchDir, t.Absolute("."))
		if e.Time.IsZero() {
			e.Time = time.Unix(0, cmp.Or(t.place.Modified, time.Now().UnixNano()))
		}
		e.Branch = t.branchOf(*e)
		if e.Kind == "" {
			e.Secrets = t.latestSecrets
			continue
		}
		home := t.placeOf(events[i:])
		c := workspace.CheckoutOfFile(*e, home.Checkout, func(dir string) ancestry.Checkout { return t.locate(dir, "") })
		of := home.clone
		if c.Root != home.Root {
			// The transcript's branch is that of the session's own checkout.
			of, e.Branch = c, t.branchAt(c, e.Time, c.Branch)
		} else if e.BranchIsUnsure {
			e.Branch = t.branchAt(c, e.Time, e.Branch)
		}
		target, err := t.checkout(of)
		own, _ := t.checkout(home.clone)
		if err == nil && own != nil && own.disabled {
			target = own
		}
		if err != nil {
			// The loader has noted it, and ends the import.
			return nil
		}
		former := *e
		// The worktree may be gone. Its clone, which may be the one that the import is run in, still has the secrets.
		e.Secrets = t.secrets.For(*e, home.clone, c, t.locate(t.LaunchDir, ""), t.workingClone())
		t.latestSecrets = e.Secrets
		// The branch that is checked out today says nothing of the past.
		c.Branch = ""
		// Outside git, a session's checkout is where it was launched, and it may have moved into a folder that was off.
		isOff := t.wasRuledOff(target, e.Time) || t.wasRuledOff(own, e.Time) || c.GitDir == "" && t.pastRules.WereOff(e.Time, "", e.Dir)
		for _, row := range capture.Rows(*e, c) {
			rows = append(rows, pending{Row: row, target: target, turn: e.Turn, event: i, isOff: isOff})
		}
		if last := len(rows) - 1; e.Call == "" && last >= 0 && rows[last].event == i && e.Secrets.Hide(e.Text) != e.Text {
			rows[last].formerID = capture.Rows(former, c)[0].ID
		}
	}
	return rows
}

// store queues rows, and completes those that the store has already.
func (t *transcriptFile) store(rows []pending) {
	for _, row := range rows {
		t.advance(row)
		isOff := row.isOff || t.IsOffTurn || row.Kind == index.Summary && t.mayQuoteOffTime(row.Session)
		switch {
		case isOff && row.stored == nil:
			t.summary.Off++
			t.HasOffTime = true
		case t.IsLeftOut || row.isRemoved:
			t.summary.Known++
		case row.stored != nil:
			t.summary.Known++
			t.sessions[row.Session], row.target.used = true, true
			if !t.relink(row) && row.stored.Client == "" {
				row.ID = row.stored.ID
				t.then(func(tx *sql.Tx) error { return index.Complete(tx, row.Row) })
			}
		case row.Kind == index.Doc:
			t.add(row.target, row.Row)
		case row.beside != nil && !ancestry.IsPast(row.beside.Stamp, row.Session, row.beside.Branch):
			t.addBeside(row)
		default:
			work := t.workOf(row)
			row.Stamp = work.Stamp
			t.add(row.target, row.Row, work.Records...)
		}
		t.HasDisabled = t.HasDisabled || row.target.disabled
	}
}

func (t *transcriptFile) advance(row pending) {
	at := row.Time
	if row.stored != nil {
		at = row.stored.Time
	}
	t.Last = later(t.Last, at)
	switch {
	case row.Agent != "":
	case row.Kind == index.Prompt:
		t.LastPrompt = later(t.LastPrompt, at)
	case row.Kind == index.Reply:
		t.LastReply = later(t.LastReply, at)
	}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// workOf stamps a row of a turn that no hook saw, by its branch and time.
func (t *transcriptFile) workOf(row pending) ancestry.Work {
	if turn := &t.turn; turn.id != row.turn || turn.branch != row.Branch || turn.target != row.target {
		turn.id, turn.branch, turn.target, turn.began = row.turn, row.Branch, row.target, row.Time
	}
	if t.Began.IsZero() {
		t.Began = row.Time
	}
	var edits []ancestry.Edit
	if row.Lines != "" && filepath.IsLocal(row.Path) && !redact.IsSecretFile(row.Path) {
		edits = []ancestry.Edit{{Path: row.Path, Lines: []byte(row.Lines)}}
	}
	bounded, cancel := timeouts.ForGit(t.ctx)
	defer cancel()
	work, err := row.target.PastWork(bounded, row.Session, row.Branch, t.Began, t.turn.began, edits)
	// A wrong stamp would be for good. Only where there is no git at all does a row go without one.
	if !git.IsMissing(err) {
		t.fail(err)
	}
	return work
}

// relink stores a row again if it was stored without a stamp or in a folder's project, and can now be placed better.
func (t *transcriptFile) relink(row pending) bool {
	if row.stored.Stamp != "" || row.Kind == index.Doc || row.target.disabled || t.hook != nil {
		return false
	}
	work := t.workOf(row)
	if row.target.disabled || work.Stamp == "" && (row.stored.Project == row.target.ID || row.target.Checkout.GitDir == "") {
		return false
	}
	row.ID, row.Stamp, row.Rewound = row.stored.ID, work.Stamp, row.stored.Rewound
	t.next.replaced = append(t.next.replaced, row.ID)
	t.summary.Linked++
	t.add(row.target, row.Row, work.Records...)
	return true
}

// addBeside stores a row with the stamp that its turn has.
func (t *transcriptFile) addBeside(row pending) {
	row.Stamp, row.Branch = row.beside.Stamp, row.beside.Branch
	row.target.stamps[row.Stamp] = true
	if ancestry.IsProvisional(row.Stamp) {
		t.then(func(tx *sql.Tx) error {
			// Another process may have settled the turn since it was read.
			return cmp.Or(index.StampLike(tx, row.ID, row.beside.ID), row.target.Backdate(tx, row.Stamp, row.Time))
		})
	}
	t.add(row.target, row.Row)
}
