// Package forget selects the rows that forget and prune remove. Package erase removes them.
package forget

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/erase"
	"github.com/backtrail-dev/backtrail/internal/fetch"
	"github.com/backtrail-dev/backtrail/internal/gitsync"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/sessionid"
	"github.com/backtrail-dev/backtrail/internal/when"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A Request selects rows to remove: IDs, and the rows that match all of the other fields.
type Request struct {
	IDs                               []string
	Session, Source, Before, Matching string
	// Document is a source exactly as it is stored, where Source is as a person names it.
	Document string
	// Project selects all of this project's rows.
	Project bool
}

func (r Request) isNarrowed() bool {
	return r.Session+r.Source+r.Document+r.Before+r.Matching != ""
}

// A Removal is what forget or prune would remove.
type Removal struct {
	ByKind map[index.Kind]int
	// First is the first of the rows, and Matches are those that were selected by their words.
	First   index.Row
	Matches []query.Hit
	erase.Plan
	// Sent is what remotes hold of this store's besides.
	Sent gitsync.OnlySent
	// source is the one that is forgotten whole, if any. If it is a site, Shared counts its rows that stay for other sites.
	source string
	Shared int
}

// Rows returns how many rows and snapshots would be removed.
func (r Removal) Rows() int { return len(r.IDs) }

// IsEmpty reports whether nothing would change.
func (r Removal) IsEmpty() bool { return len(r.IDs)+len(r.Titles)+r.Shared == 0 && r.Usage == nil }

func (r *Removal) add(row index.Row) {
	if r.ByKind == nil {
		r.ByKind, r.First = map[index.Kind]int{}, row
	}
	r.ByKind[row.Kind]++
	r.IDs = append(r.IDs, row.ID)
}

// A planner gathers a removal.
type planner struct {
	ctx     context.Context
	w       *workspace.Workspace
	p       *ancestry.Project
	request Request
	Removal
	chosen map[string]bool
	quoted *erase.Quotes
}

// PlanForget finds the rows of a request, on every branch and among those that only remotes still hold. It changes nothing.
func PlanForget(ctx context.Context, w *workspace.Workspace, request Request) (Removal, error) {
	if !request.isNarrowed() && !request.Project && len(request.IDs) == 0 {
		return Removal{}, hint.With(errors.New("nothing is selected"), "give ids, --session, --source, --before, --matching or --project")
	}
	p, err := w.Project(ctx)
	if err != nil {
		return Removal{}, err
	}
	plan := planner{ctx: ctx, w: w, p: p, request: request, chosen: map[string]bool{}, quoted: erase.NewQuotes()}
	if request.Project && !request.isNarrowed() {
		plan.Whole = p.ID
	}
	if request.Session+request.Before+request.Matching == "" {
		plan.source = request.Source
	}
	// An id or a session may be of any project.
	if plan.Sent, err = gitsync.FindOnlySent(ctx, w, p, request.Session != "" || len(request.IDs) > 0); err != nil {
		return Removal{}, err
	}
	if request.isNarrowed() || request.Project {
		plan.Sent.NoteWords(cmp.Or(request.Matching, request.Session))
	}
	if err := plan.gather(); err != nil {
		return Removal{}, err
	}
	err = plan.quoted.AddTo(ctx, w.Index, &plan.Plan)
	plan.Blank = slices.DeleteFunc(plan.Blank, func(id string) bool { return plan.chosen[id] })
	return plan.Removal, err
}

// Forget carries out a plan. Even an empty one matters to the next sync.
func Forget(ctx context.Context, w *workspace.Workspace, plan Removal) error {
	if err := fetch.ReleaseShared(ctx, w, plan.source); err != nil {
		return err
	}
	if err := plan.Sent.NoteForget(ctx, w); err != nil || plan.IsEmpty() {
		return err
	}
	return erase.Run(ctx, w, plan.Plan)
}

func (plan *planner) gather() error {
	stores := []*workspace.Workspace{plan.w}
	if len(plan.Sent.Rows) > 0 {
		sent, remove, err := scratchStore(plan.ctx, plan.w, plan.Sent.Rows)
		if err != nil {
			return err
		}
		defer remove()
		stores = append(stores, sent)
	}
	for _, id := range plan.request.IDs {
		if err := plan.addByID(stores, id); err != nil {
			return err
		}
	}
	if !plan.request.isNarrowed() && !plan.request.Project {
		return nil
	}
	for _, store := range stores {
		matches, err := plan.eachMatch(store, plan.addRow)
		if err != nil {
			return err
		}
		plan.Matches = append(plan.Matches, matches...)
	}
	if plan.request.Matching == "" {
		return nil
	}
	return plan.addTitles()
}

func (plan *planner) addRow(row index.Row) {
	if plan.chosen[row.ID] {
		return
	}
	plan.chosen[row.ID] = true
	plan.add(row)
	plan.quoted.Add(row)
}

func (plan *planner) addByID(stores []*workspace.Workspace, id string) (err error) {
	for _, store := range stores {
		var row index.Row
		if row, err = query.Get(plan.ctx, store.Index, id); err == nil {
			plan.addRow(row)
		}
		if !errors.Is(err, query.ErrNotFound) {
			break
		}
	}
	return err
}

// addTitles matches titles by the same rules as rows.
func (plan *planner) addTitles() error {
	titles, err := plan.w.Index.Titles(plan.ctx, "")
	if titles = append(titles, plan.Sent.Titles...); err != nil || len(titles) == 0 {
		return err
	}
	store, remove, err := scratchStore(plan.ctx, plan.w, titles)
	if err != nil {
		return err
	}
	defer remove()
	var sessions []string
	if _, err := plan.eachMatch(store, func(title index.Row) { sessions = append(sessions, title.Session) }); err != nil {
		return err
	}
	plan.Titles = sessions
	for _, session := range sessions {
		// Guides name earlier sessions by their titles.
		first, err := query.Oldest(plan.ctx, plan.w.Index, query.Filter{Session: session}, 1)
		if err != nil {
			return err
		}
		for _, row := range first {
			plan.quoted.Add(index.Row{Project: row.Project, Session: session, Time: row.Time})
		}
	}
	return nil
}

// eachMatch calls visit with a store's rows that the request's session, source, time and words select together.
func (plan *planner) eachMatch(store *workspace.Workspace, visit func(index.Row)) (matches []query.Hit, err error) {
	ctx, request := plan.ctx, plan.request
	filter := query.Filter{Project: plan.p.ID, Source: request.Document, Kinds: index.Kinds()}
	selection := fetch.Selection{Has: func(index.Row) bool { return true }}
	if request.Source != "" {
		if selection, err = fetch.Select(ctx, plan.w, plan.p.Checkout, request.Source, &filter); err != nil {
			return nil, err
		}
	}
	if request.Before != "" {
		if filter.Until, _, err = when.Span(request.Before, time.Now()); err != nil {
			return nil, err
		}
	}
	if request.Session != "" {
		if !request.Project {
			filter.Project = ""
		}
		if filter.Session, err = plan.sessionID(store); err != nil {
			return nil, err
		}
	}
	if request.Matching != "" {
		matches, err = query.Matching(ctx, store.Index, request.Matching, filter)
		matches = slices.DeleteFunc(matches, func(hit query.Hit) bool { return !selection.Has(hit.Row) })
		for _, hit := range matches {
			visit(hit.Row)
		}
		return matches, err
	}
	if store == plan.w && request.Source+request.Document == "" {
		tokens := index.UsageFilter{Project: filter.Project, Session: filter.Session, Until: filter.Until}
		if err := store.Index.EachUsage(ctx, tokens, func(index.Usage) { plan.Usage = &tokens }); err != nil {
			return nil, err
		}
	}
	for row, err := range query.All(ctx, store.Index, filter) {
		if err != nil {
			return nil, err
		}
		switch {
		case !selection.Has(row):
		case plan.source != "" && slices.Contains(selection.Shared, row.Source):
			plan.Shared++
		default:
			visit(row)
		}
	}
	return nil, nil
}

// sessionID completes the session's id in the real store first, so that one beginning never means two sessions.
func (plan *planner) sessionID(store *workspace.Workspace) (string, error) {
	id, err := sessionid.Complete(plan.ctx, plan.w.Index, plan.request.Session)
	if err != nil || plan.w.Index.HasSession(plan.ctx, id) {
		return id, err
	}
	return sessionid.Complete(plan.ctx, store.Index, id)
}
