package note

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/recorder"
	"github.com/backtrail-dev/backtrail/internal/secrets"
	"github.com/backtrail-dev/backtrail/internal/state"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// Note stores a fact or decision and returns its ID. With allBranches it gets no stamp.
func Note(ctx context.Context, w *workspace.Workspace, text string, pin, allBranches bool) (string, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return "", hint.With(errors.New("the note is empty"), `write it like: backtrail note "Prices are integer cents"`)
	}
	if len(text) > index.MaxText {
		return "", hint.With(errors.New("the note is over the limit of 16 KiB"), "save it as a file, and run `backtrail fetch FILE`")
	}
	p, err := w.RecordedProject(ctx)
	if err != nil {
		return "", err
	}
	text = secrets.NewFinder(w.Store).Of(p.Checkout).Hide(text)
	row := index.Row{Kind: index.Note, Text: text, Project: p.ID, Worktree: p.Checkout.Root, Pinned: pin}.Clean()
	if !allBranches {
		row.Stamp, err = recorder.PresentStamp(ctx, w, p)
		if err != nil {
			return "", err
		}
		row.Branch = p.Checkout.Branch
	}
	// The same words on another branch are another note, or that branch would never see them.
	row.ID = index.Key(string(index.Note), row.Text, p.ID, row.Branch, p.Checkout.Topic)
	if allBranches {
		row.ID = index.Key(string(index.Note), row.Text, p.ID, "")
	}
	if old, err := query.Get(ctx, w.Index, row.ID); err == nil && old.Author != "" {
		// A teammate wrote the same words, and may take them back.
		row.ID = index.Key(row.ID, "own")
	}
	if old, err := query.Get(ctx, w.Index, row.ID); err == nil && old.Stamp != row.Stamp {
		// The old note may belong to work that this branch has since dropped.
		if visible, _ := workspace.Explainer(ctx, p)(old.Stamp); !visible {
			row.ID = index.Key(row.ID, row.Stamp)
		}
	}
	batch := index.NewBatch(row)
	batch.Revive = true
	_, err = w.Index.Write(ctx, batch)
	if err == nil && pin {
		_, err = w.Index.Pin(ctx, row.ID, true)
	}
	return row.ID, err
}

// SetPinned puts a note into the guides, or takes it out of them. It stays searchable.
func SetPinned(ctx context.Context, w *workspace.Workspace, id string, isPinned bool) error {
	row, err := query.Get(ctx, w.Index, id)
	if err != nil {
		return err
	}
	if row.Kind != index.Note {
		return hint.With(fmt.Errorf("%s is a %s, not a note", row.ID, row.Kind), "see the notes with `backtrail note --list`")
	}
	if row.Origin != "" {
		err = w.Index.Transact(ctx, func(tx *sql.Tx) error {
			if err := index.OfferPin(tx, row.ID, false); err != nil {
				return err
			}
			return state.SetPinChoice(tx, row.ID, isPinned)
		})
	}
	if err == nil {
		_, err = w.Index.Pin(ctx, row.ID, isPinned)
	}
	return err
}
