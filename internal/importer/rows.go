package importer

import (
	"cmp"
	"context"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/recording"
)

// A pendingRow is a transcript's row on its way to the store.
type pendingRow struct {
	index.Row
	target *target
	turn   string
	// event is the index, in its part, of the event that it came from.
	event int
	// formerID is the ID that it had before a word in it became a secret, if one has.
	formerID string
	// commandID is that of the command that it is part of, if any.
	commandID string
	// isDisowned is as in its event, and message is the text that earlier releases stored for it, if that was another.
	isDisowned bool
	message    string
	// isOff is set if recording was off at its time.
	isOff bool

	// stored is the same row as the store has it already, and isRemoved is set if the store had it once.
	stored    *index.Row
	isRemoved bool
	// neighbour is a stored row of the same turn, whose stamp this one shares.
	neighbour *index.Row
}

// asMessage returns the row as a hook that got the whole message stored it.
func (row pendingRow) asMessage() index.Row {
	row.Kind, row.Text, row.Command = index.Prompt, row.message, ""
	return row.Clean()
}

// rowsOf turns a part's events into rows. It fills in what the events lack.
func (t *transcript) rowsOf(ctx context.Context, events []capture.Event) (rows []pendingRow, err error) {
	for i := range events {
		t.complete(ctx, &events[i])
		if events[i].Kind == "" {
			events[i].Secrets = t.latestSecrets
			continue
		}
		more, err := t.rowsOfFirst(ctx, events[i:])
		if err != nil {
			return nil, err
		}
		for _, row := range more {
			row.event = i
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// complete gives an event its client, folder, time and branch.
func (t *transcript) complete(ctx context.Context, e *capture.Event) {
	e.MapPaths(paths.Native)
	if !paths.IsAbs(e.Dir) && paths.IsWindows(e.Dir) || paths.IsFromWindows(cmp.Or(e.Dir, t.now.LaunchDir)) {
		// Taken as it is, such a folder would be one below the working folder.
		e.MapPaths(paths.FromWindows)
		// Windows ignores case, and there is no disk here to ask for a folder's own.
		launch := cmp.Or(t.now.LaunchDir, paths.InSmallLetters(e.Dir))
		e.MapPaths(func(path string) string { return paths.Respelled(path, launch) })
	}
	t.now.LaunchDir = cmp.Or(t.now.LaunchDir, e.Dir)
	e.Client = t.saved.client.Name
	e.Dir = cmp.Or(e.Dir, t.now.LaunchDir, t.run.w.Absolute("."))
	if e.Time.IsZero() {
		e.Time = time.Unix(0, cmp.Or(t.saved.Modified, time.Now().UnixNano()))
	}
	if e.Branch == "" {
		return
	}
	// A transcript says only HEAD while that is detached. That is nearly always a rebase that stopped at a conflict,
	// so the work stays with the branch that the checkout was last on.
	root := t.run.locator.checkout(ctx, e.Dir, t.now.LaunchDir).Root
	if e.Branch != "HEAD" {
		t.now.Branch, t.now.BranchRoot = e.Branch, root
	}
	e.Branch = ""
	if root == t.now.BranchRoot {
		e.Branch = t.now.Branch
	}
}

// rowsOfFirst returns the rows of the first of some events. The others help to find the repository of a worktree that is gone.
func (t *transcript) rowsOfFirst(ctx context.Context, events []capture.Event) (rows []pendingRow, err error) {
	e, locator := &events[0], t.run.locator
	home, err := locator.locationOf(ctx, events, t.now.LaunchDir)
	if err != nil {
		return nil, err
	}
	homeTarget, err := t.run.targets.ofCheckout(ctx, home.clone)
	if err != nil {
		return nil, err
	}
	checkout := e.CheckoutOfFile(home.checkout, func(dir string) ancestry.Checkout { return locator.checkout(ctx, dir, "") })
	target := homeTarget
	if checkout.Root != home.checkout.Root {
		// The transcript's branch is that of the session's own checkout.
		e.Branch = locator.branchAt(checkout, e.Time, checkout.Branch)
		// A session that is not recorded leaves nothing in other repositories either.
		if !homeTarget.isDisabled {
			target, err = t.run.targets.ofCheckout(ctx, checkout)
		}
		if err != nil {
			return nil, err
		}
	} else if e.BranchIsUnsure {
		e.Branch = locator.branchAt(checkout, e.Time, e.Branch)
	}
	if e.Kind == index.Command {
		if rules := recording.RulesOf(t.run.targets.w.Store); len(rules) > 0 {
			e.WithholdOutputFrom(rules.IsOffBelowAFolder)
		}
	}
	withoutSecrets := *e
	// The worktree may be gone. Its clone, which may be the one that the import is run in, still has the secrets.
	e.Secrets = t.run.writer.secrets.For(*e, home.clone, checkout, locator.checkout(ctx, t.now.LaunchDir, ""), locator.workingClone(ctx))
	t.latestSecrets = e.Secrets
	// The branch that is checked out today says nothing of the past.
	checkout.Branch = ""
	when := cmp.Or(e.Sometime, capture.Period{From: e.Time, Until: e.Time})
	isOff := t.run.off.wasEverRuledOff(target, when) || t.run.off.wasEverRuledOff(homeTarget, when)
	// Outside git, a session's checkout is where it was launched, and it may have moved into a folder that was off.
	isOff = isOff || checkout.GitDir == "" && t.run.off.pastRules.WereEverOff(when.From, when.Until, "", e.Dir)
	for _, row := range capture.Rows(*e, checkout) {
		rows = append(rows, pendingRow{
			Row: row, target: target, turn: e.Turn, isOff: isOff, isDisowned: e.IsDisowned, commandID: e.CommandID(),
			message: e.Secrets.Hide(e.ReportedAs),
		})
	}
	// A row without a call id gets its ID from its words.
	if len(rows) > 0 && e.Call == "" && e.Secrets.Hide(e.Text+e.ReportedAs) != e.Text+e.ReportedAs {
		rows[len(rows)-1].formerID = capture.Rows(withoutSecrets, checkout)[0].ID
	}
	return rows, nil
}
