package fetch

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/download"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/state"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// pageState is what is stored of a source besides its rows.
type pageState struct {
	download.Stored
	Checked time.Time
	// FirstRow is the ID of its first chunk, with which it goes.
	FirstRow string `json:",omitempty"`
	// OtherHolders are those besides the one that its rows name.
	OtherHolders []string `json:",omitempty"`
}

// A storedCopy is what the store has of a source.
type storedCopy struct {
	rows []index.Row
	pageState
}

func (c storedCopy) title() string {
	if len(c.rows) == 0 {
		return ""
	}
	return titleOf(c.rows[0])
}

// site returns the last one that the page was fetched with, which each of its rows has as its Ref.
func (c storedCopy) site() string {
	if len(c.rows) == 0 {
		return ""
	}
	return c.rows[0].Ref
}

// holders returns the sites that list the page, and "" if it was first fetched by itself. It stays while there is one.
func (c storedCopy) holders() []string {
	if len(c.rows) == 0 {
		return nil
	}
	return append([]string{c.site()}, c.OtherHolders...)
}

// holdersBesides returns those other than a site.
func (c storedCopy) holdersBesides(site string) []string {
	return lists.Without(c.holders(), func(holder string) bool { return isSameSite(holder, site) })
}

func titleOf(first index.Row) string {
	path, _, _ := strings.Cut(first.Text, "\n")
	title, _, _ := strings.Cut(path, " > ")
	return title
}

// copyOf returns the copy that is this checkout's to replace.
func (f fetcher) copyOf(ctx context.Context, source string) (c storedCopy, err error) {
	filter := f.scope
	filter.Source, filter.Kinds, filter.Own = source, []index.Kind{index.Doc}, true
	c.rows, err = query.Oldest(ctx, f.Index, filter, math.MaxInt32)
	c.rows = slices.DeleteFunc(c.rows, func(row index.Row) bool {
		// What the agent's own fetch tool returned is a model's answer, not a copy of the page.
		isInherited := f.project.Checkout.Topic != "" && row.Stamp != "" && row.Branch != f.project.Checkout.Branch
		return row.Session != "" || isInherited
	})
	if len(c.rows) > 0 {
		c.pageState = storedState(ctx, f.Workspace, f.project.ID, source)
	}
	return c, err
}

// replace swaps a source's old rows for a page's chunks, in one transaction. row has what they share.
func (f fetcher) replace(ctx context.Context, old storedCopy, row index.Row, page download.Page) error {
	row.Kind, row.Project, row.Worktree, row.Time = index.Doc, f.project.ID, f.project.Checkout.Root, time.Now()
	batch := &index.Batch{Revive: true}
	state := pageState{Stored: page.Stored, Checked: row.Time, OtherHolders: old.holdersBesides(row.Ref)}
	for i, passage := range page.Chunks {
		row.Text = f.secrets.Hide(passage)
		row = row.Clean()
		row.ID = index.Key(string(index.Doc), row.Project, row.Source, row.Stamp, strconv.Itoa(i), row.Text)
		batch.Add(row)
		state.FirstRow = cmp.Or(state.FirstRow, row.ID)
	}
	// Only a site needs them, and one with a secret in it is never stored.
	state.Links = slices.DeleteFunc(page.Links, func(link string) bool { return row.Ref == "" || cleanSource(link) != link })
	batch.Before = func(tx *sql.Tx) error { return index.Drop(tx, index.IDs(old.rows)) }
	batch.After = func(tx *sql.Tx) error { return f.setState(tx, row.Source, state) }
	_, err := f.Index.Write(ctx, batch)
	return err
}

// confirm notes that a copy is still the page.
func (f fetcher) confirm(ctx context.Context, source string, old storedCopy) error {
	old.Checked = time.Now()
	return f.Index.Transact(ctx, func(tx *sql.Tx) error { return f.setState(tx, source, old.pageState) })
}

// release takes a page out of a site, and removes it if nothing else holds it.
func (f fetcher) release(ctx context.Context, source string, old storedCopy, site string) error {
	others := old.holdersBesides(site)
	return f.Index.Transact(ctx, func(tx *sql.Tx) error {
		if len(others) == 0 {
			return index.Drop(tx, index.IDs(old.rows))
		}
		if err := index.SetRef(tx, index.IDs(old.rows), others[0]); err != nil {
			return err
		}
		// The stored links were chosen for the site that is leaving.
		return f.setState(tx, source, pageState{Checked: old.Checked, FirstRow: old.FirstRow, OtherHolders: others[1:]})
	})
}

func (f fetcher) setState(tx *sql.Tx, source string, page pageState) error {
	details, err := json.Marshal(page)
	if err != nil {
		return err
	}
	return state.SetPage(tx, f.project.ID, source, page.FirstRow, details)
}

// holdersOf returns those of the page that a chunk is from.
func holdersOf(ctx context.Context, w *workspace.Workspace, chunk index.Row) []string {
	return storedCopy{[]index.Row{chunk}, storedState(ctx, w, chunk.Project, chunk.Source)}.holders()
}

// storedState is empty for a source that cannot be read, which only costs a request.
func storedState(ctx context.Context, w *workspace.Workspace, project, source string) (page pageState) {
	details, _ := state.Page(ctx, w.Index, project, source)
	_ = json.Unmarshal(details, &page)
	return page
}
