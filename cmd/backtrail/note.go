package main

import (
	"errors"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/note"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

type noteCmd struct {
	Text        []string `arg:"" optional:"" help:"The fact or decision."`
	Pin         bool     `help:"Put it in every guide that can see it."`
	AllBranches bool     `help:"Let every branch see it. With --list, list every branch's notes."`
	List        bool     `help:"List the notes." xor:"mode"`
	Unpin       string   `help:"Take a note out of the guides." placeholder:"ID" xor:"mode"`
	JSON        bool     `name:"json" help:"With --list, print a JSON array."`
}

func (noteCmd) Help() string {
	return "Examples:\n\n  backtrail note --pin \"Prices are integer cents, never floats\"\n  backtrail note --list"
}

func (c *noteCmd) Validate() error {
	if len(c.Text) > 0 && (c.List || c.Unpin != "") {
		return errors.New("give either a note's text, --list or --unpin")
	}
	return nil
}

func (c *noteCmd) Run(e *env) error {
	return e.withClosing(func(w *workspace.Workspace) error {
		switch {
		case c.List:
			notes, err := note.Notes(e.ctx, w, c.AllBranches)
			if err != nil {
				return err
			}
			if !c.JSON && !c.AllBranches {
				// A count that cannot be had is not worth an error.
				if all, _ := note.Notes(e.ctx, w, true); len(all) > len(notes) {
					defer warn("left out: %s on other branches; add --all-branches", plain.Count(len(all)-len(notes), "note"))
				}
			}
			return printResult(c.JSON, notes, func(p *render.Page) { p.Notes(notes) })
		case c.Unpin != "":
			err := note.SetPinned(e.ctx, w, c.Unpin, false)
			if err == nil {
				say("Unpinned note %s.", c.Unpin)
			}
			return err
		}
		id, err := note.Note(e.ctx, w, strings.Join(c.Text, " "), c.Pin, c.AllBranches)
		if err != nil {
			return err
		}
		say("Stored note %s", id)
		if warning := note.PinWarning(e.ctx, w); c.Pin && warning != "" {
			warn("%s", warning)
		}
		return nil
	})
}
