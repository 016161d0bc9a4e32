package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/app"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/when"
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
	return e.withClosing(func(a *app.App) error {
		if c.DryRun {
			plan, err := a.PlanPrune(e.ctx, age, int64(c.MaxSize))
			if err == nil {
				say("Would drop %s.", render.Removal(plan))
			}
			return err
		}
		before := a.Size()
		dropped, err := a.Prune(e.ctx, age, int64(c.MaxSize))
		if err != nil {
			return err
		}
		say("Dropped %s. The store went from %s to %s.", render.Removal(dropped), plain.Size(before), plain.Size(a.Size()))
		if c.MaxSize > 0 && a.Size() > int64(c.MaxSize) {
			warn("what is left is never pruned; remove it with `backtrail forget --before WHEN`")
		}
		return nil
	})
}

// A byteSize reads 500MB, 1.5G or 64KiB.
type byteSize int64

func (s *byteSize) UnmarshalText(text []byte) error {
	spelled, base := strings.TrimSuffix(strings.ToUpper(string(text)), "B"), 1000.0
	if binary, ok := strings.CutSuffix(spelled, "I"); ok {
		spelled, base = binary, 1024
	}
	digits := strings.TrimRight(spelled, "KMGT")
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if unit := spelled[len(digits):]; err != nil || len(unit) > 1 || !(number > 0 && number < 1e15) {
		return fmt.Errorf("%q is not a size; write it like 500MB or 2GB", text)
	} else if unit != "" {
		number *= math.Pow(base, float64(strings.Index("KMGT", unit)+1))
	}
	*s = byteSize(min(number, 1e18))
	return nil
}
