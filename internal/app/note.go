package app

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/query"
)

// Note stores a fact or decision and returns its ID. With allBranches it gets no stamp.
func (a *App) Note(ctx context.Context, text string, pin, allBranches bool) (string, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", hinted(errors.New("the note is empty"), `write it like: backtrail note "Prices are integer cents"`)
	}
	p, err := a.recordingHere(ctx)
	if err != nil {
		return "", err
	}
	row := index.Row{Kind: index.Note, Text: text, Project: p.ID, Worktree: p.Checkout.Root, Pinned: pin}.Clean()
	if !allBranches {
		if row.Stamp, err = a.presentStamp(ctx, p); err != nil {
			return "", err
		}
		row.Branch = p.Checkout.Branch
	}
	// The same words on another branch are another note, or that branch would never see them.
	row.ID = index.Key(string(index.Note), row.Text, p.ID, row.Branch, p.Checkout.Topic)
	if allBranches {
		row.ID = index.Key(string(index.Note), row.Text, p.ID, "")
	}
	if old, err := query.Get(ctx, a.ix, row.ID); err == nil && old.Stamp != row.Stamp {
		// The old note may belong to work that this branch has since dropped.
		if visible, _ := p.Explain(ctx, old.Stamp); !visible {
			row.ID = index.Key(row.ID, row.Stamp)
		}
	}
	batch := index.NewBatch(row)
	batch.Revive = true
	if _, err = a.ix.Write(ctx, batch); err == nil && pin {
		_, err = a.ix.Pin(ctx, row.ID, true)
	}
	return row.ID, err
}

func (a *App) recordingHere(ctx context.Context) (*ancestry.Project, error) {
	if isPaused() {
		return nil, errDisabled
	}
	return a.recordingProject(ctx, a.Locate(ctx))
}

// presentStamp stamps a row that belongs to no turn. If git fails, the row goes with its branch and HEAD.
func (a *App) presentStamp(ctx context.Context, p *ancestry.Project) (string, error) {
	stamp, err := a.stamp(ctx, p, "")
	if err == nil || errors.Is(err, index.ErrBusy) {
		return stamp, err
	}
	turn := ancestry.Turn{Time: time.Now()}
	_, err = a.ix.Write(ctx, &index.Batch{After: func(tx *sql.Tx) error { return p.Begin(tx, turn) }})
	return p.Checkout.Provisional(turn), err
}

// Notes returns the visible notes, the pinned ones first and then the newest.
func (a *App) Notes(ctx context.Context, allBranches bool) ([]Row, error) {
	p, err := a.Project(ctx)
	if err != nil {
		return nil, err
	}
	filter := query.Filter{Project: p.ID}
	if !allBranches {
		// If git fails, the filter shows everything.
		filter, _ = a.visible(ctx, p)
	}
	filter.Kinds = []index.Kind{index.Note}
	notes, err := query.Newest(ctx, a.ix, filter, math.MaxInt32)
	pinned := slices.DeleteFunc(slices.Clone(notes), func(note index.Row) bool { return !note.Pinned })
	return rowsOf(append(pinned, slices.DeleteFunc(notes, func(note index.Row) bool { return note.Pinned })...)), err
}

// Unpin takes a note out of the guides. It stays searchable.
func (a *App) Unpin(ctx context.Context, id string) error {
	row, err := query.Get(ctx, a.ix, id)
	if err != nil {
		return err
	}
	if isNote, err := a.ix.Pin(ctx, row.ID, false); err != nil || isNote {
		return err
	}
	return hinted(fmt.Errorf("%s is a %s, not a note", row.ID, row.Kind), "see the notes with `backtrail note --list`")
}
