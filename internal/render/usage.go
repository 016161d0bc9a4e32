package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/backtrail-dev/backtrail/internal/corrections"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/price"
	"github.com/backtrail-dev/backtrail/internal/usage"
)

// Usage draws a bar for each group, and says what the figures are.
func (p *Page) Usage(r usage.Report) {
	const barWidth, maxKey = 20, 40
	keyWidth, largest := 0, int64(1)
	for _, g := range r.Groups {
		keyWidth, largest = max(keyWidth, uniseg.StringWidth(plain.Cut(g.Key, maxKey))), max(largest, g.Total)
	}
	for _, g := range r.Groups {
		bar := strings.Repeat("█", int((g.Total*barWidth+largest-1)/largest))
		if g.Title != "" {
			bar = pad(bar, barWidth)
		}
		p.line(run{yellow, pad(plain.Cut(g.Key, maxKey), keyWidth)}, run{
			text: fmt.Sprintf("  %7s  %10s  ", Amount(g.Total), Cost(g.Tokens)),
		},
			run{cyan, bar}, run{dim, strings.TrimRight("  "+plain.Cut(plain.Line(g.Title), 60), " ")})
	}
	p.text.WriteString("\n")
	p.wrap("", 0, run{bold, "In all: "}, run{text: TokensText(r.All) + "."})
	for _, caveat := range UsageCaveats(r.All) {
		p.wrap("", 0, run{dim, caveat})
	}
}

// UsageCaveats says what a sum is, and what it lacks.
func UsageCaveats(all usage.Tokens) []string {
	table := price.Load()
	caveats := []string{fmt.Sprintf("This is list price, not a bill: %s, as of %s.", table.Source, table.Date)}
	if len(all.Unpriced) > 0 {
		caveats = append(caveats, "No price is known for "+cmp.Or(strings.Join(all.Unpriced, ", "), "a model with no name")+".")
	}
	if all.IsCut {
		caveats = append(caveats, "The client counted some output before it had ended.")
	}
	return caveats
}

// TokensText words a sum, as in "at least 6.8M tokens, 98% of them cache reads, $4.10 at list price".
func TokensText(t usage.Tokens) string {
	text := Amount(t.Total) + " tokens"
	if t.IsCut {
		text = "at least " + text
	}
	if t.CacheRead > 0 {
		text += fmt.Sprintf(", %d%% of them cache reads", t.CacheRead*100/t.Total)
	}
	switch {
	case t.CostUSD == nil:
		return text + "; no price is known"
	case t.IsCut || len(t.Unpriced) > 0:
		return fmt.Sprintf("%s; at least $%.2f at list price", text, *t.CostUSD)
	}
	return fmt.Sprintf("%s; $%.2f at list price", text, *t.CostUSD)
}

// Cost words a price.
func Cost(t usage.Tokens) string {
	switch {
	case t.CostUSD == nil:
		return "no price"
	case len(t.Unpriced) > 0:
		return fmt.Sprintf("≥$%.2f", *t.CostUSD)
	}
	return fmt.Sprintf("$%.2f", *t.CostUSD)
}

// Amount words a count of tokens. It rounds down, so that "at least" stays true.
func Amount(tokens int64) string {
	for _, unit := range []struct {
		size int64
		name string
	}{{1e9, "B"}, {1e6, "M"}, {1e3, "k"}} {
		if tenths := tokens * 10 / unit.size; tenths >= 10 {
			return fmt.Sprintf("%d.%d%s", tenths/10, tenths%10, unit.name)
		}
	}
	return fmt.Sprint(tokens)
}

// Corrections prints what the user said, below what the agent was doing.
func (p *Page) Corrections(found []corrections.Correction) {
	for _, c := range found {
		p.wrap("    ", 2, run{yellow, c.ID}, run{dim, "  " + p.date(c.Time) + by("  ", c.Author) + "  " + Occasion(c)})
		p.wrap("  ", 0, run{text: "  " + plain.Ends(plain.Line(c.Words), 500)})
	}
}

// Occasion says how the user stopped the agent, and at what.
func Occasion(c corrections.Correction) string {
	what := "interrupted"
	if c.Refused != "" {
		what = "refused " + c.Refused
	}
	if c.Doing != "" {
		what += " after the agent " + c.Doing
	}
	return what
}
