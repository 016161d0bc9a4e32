package main

import (
	"bytes"
	"fmt"

	"github.com/docker/go-units"

	"github.com/backtrail-dev/backtrail/internal/forget"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/when"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

type pruneCmd struct {
	OlderThan string   `default:"30d" help:"Drop reads, passing commands and snapshots older than this."`
	MaxSize   byteSize `help:"Also drop the oldest activity until the store is this small, as in 500MB." placeholder:"SIZE"`
	DryRun    bool     `help:"Say what would be dropped, and drop nothing."`
}

func (pruneCmd) Help() string {
	return "It works on every project. Notes, prompts and your answers are always kept.\n\nExample:\n\n  backtrail prune --max-size 500MB"
}

func (c *pruneCmd) Run(e *env) error {
	age, err := when.Duration(c.OlderThan)
	if err != nil {
		return err
	}
	return e.withClosing(func(w *workspace.Workspace) error {
		if c.DryRun {
			plan, err := forget.PlanPrune(e.ctx, w, age, int64(c.MaxSize))
			if err == nil {
				say("Would drop %s.", render.Removal(plan))
			}
			return err
		}
		before := w.Index.Size()
		dropped, err := forget.Prune(e.ctx, w, age, int64(c.MaxSize))
		if err != nil {
			return err
		}
		say("Dropped %s. The store went from %s to %s.", render.Removal(dropped), plain.Size(before), plain.Size(w.Index.Size()))
		if c.MaxSize > 0 && w.Index.Size() > int64(c.MaxSize) {
			warn("what is left is never pruned; remove it with `backtrail forget --before WHEN`")
		}
		return nil
	})
}

// A byteSize reads 500MB, 1.5G or 64KiB.
type byteSize int64

func (s *byteSize) UnmarshalText(text []byte) error {
	parse := units.FromHumanSize
	if bytes.ContainsAny(text, "iI") {
		parse = units.RAMInBytes
	}
	size, err := parse(string(text))
	if err != nil || size <= 0 {
		return fmt.Errorf("%q is not a size; write it like 500MB or 2GB", text)
	}
	*s = byteSize(size)
	return nil
}
