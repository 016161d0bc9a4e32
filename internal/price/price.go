// Package price gives the list price of a request to a model. `make prices` refreshes its table.
package price

import (
	_ "embed"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

//go:embed prices.json
var embedded string

// A Table has the prices of the models of Anthropic, OpenAI and Google.
type Table struct {
	Source, Date string
	Models       []struct {
		Names   []string
		Periods []period
	}

	byName  map[string][]period
	release *regexp.Regexp
}

// A period has a model's prices from a day on. The first has no day.
type period struct {
	Since          string
	Input, Output  rate
	CacheWrite     rate `json:"cache_write"`
	CacheWriteHour rate `json:"cache_write_hour"`
	CacheRead      rate `json:"cache_read"`
}

// A rate is dollars for a million tokens. A request whose prompt is over a tier's size pays that tier's for all of its tokens.
type rate []struct {
	Over int64
	USD  float64
}

// Load returns the table, which is parsed at its first use.
var Load = sync.OnceValue(func() *Table {
	t := &Table{byName: map[string][]period{}, release: regexp.MustCompile(`[-@]\d{4}-?\d\d-?\d\d$`)}
	if err := json.Unmarshal([]byte(embedded), t); err != nil {
		panic("the embedded prices are not valid: " + err.Error())
	}
	for _, model := range t.Models {
		for _, name := range model.Names {
			// A model's maker comes before those that resell it.
			if t.byName[name] == nil {
				t.byName[name] = model.Periods
			}
		}
	}
	return t
})

// Tiers returns each size of prompt from which some model costs more.
func (t *Table) Tiers() (sizes []int64) {
	for _, model := range t.Models {
		for _, p := range model.Periods {
			for _, tier := range slices.Concat(p.Input, p.Output, p.CacheWrite, p.CacheWriteHour, p.CacheRead) {
				if tier.Over > 0 && !slices.Contains(sizes, tier.Over) {
					sizes = append(sizes, tier.Over)
				}
			}
		}
	}
	return sizes
}

// Of returns a request's price in dollars on its day, and whether its model has one.
func (t *Table) Of(u index.Usage) (usd float64, isKnown bool) {
	name := strings.ToLower(u.Model)
	periods := t.byName[name]
	if periods == nil {
		periods = t.byName[t.release.ReplaceAllString(name, "")]
	}
	if periods == nil {
		return 0, false
	}
	p, day := periods[0], u.Time.UTC().Format(time.DateOnly)
	for _, later := range periods {
		if later.Since <= day {
			p = later
		}
	}
	prompt := u.Prompt()
	// What has no rate of its own is ordinary input.
	input := p.Input.at(prompt, 0)
	write := p.CacheWrite.at(prompt, input)
	const million = 1e6
	return (float64(u.Input)*input + float64(u.CacheWrite-u.CacheWriteHour)*write +
		float64(u.CacheWriteHour)*p.CacheWriteHour.at(prompt, write) + float64(u.CacheRead)*p.CacheRead.at(prompt, input) +
		float64(u.Output)*p.Output.at(prompt, 0)) / million, true
}

func (r rate) at(prompt int64, otherwise float64) (usd float64) {
	usd = otherwise
	for i, tier := range r {
		if i == 0 || prompt > tier.Over {
			usd = tier.USD
		}
	}
	return usd
}
