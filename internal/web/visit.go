package web

import (
	"bytes"
	"context"
	"errors"
	"html/template"
	"io"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/checkouts"
	"github.com/backtrail-dev/backtrail/internal/fetch"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/recovery"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
	"github.com/backtrail-dev/backtrail/internal/sessionid"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A visit is one request for a page. Templates get it as $.
type visit struct {
	*http.Request
	ctx       context.Context
	out       http.ResponseWriter
	templates *template.Template
	// place has the parameters that choose the project, worktree and branch. Every link repeats them, and w is opened there.
	w     *workspace.Workspace
	place url.Values

	Project *ancestry.Project
	Places  checkouts.Choices
	// Section is the part of the menu that the page is in, and Newest the project's last row.
	Section, Title, Newest string
	// IsExport is set for a page that will be read without the server.
	IsExport bool
}

// A page is what a template is given.
type page[T any] struct {
	*visit
	Data T
}

// With gives a part of a template one item as well as the page, since a part takes only one value.
func (p page[T]) With(item any) any {
	return struct {
		page[T]
		Item any
	}{p, item}
}

var errNoPage = hint.With(errors.New("there is no such page"), "start from Home, or search")

// A badRequest is an error in what was asked, which is shown with the status 400.
type badRequest struct{ error }

func (b badRequest) Unwrap() error { return b.error }

// handler opens the store for each request, since the server outlives a branch switch, an upgrade and a repair.
func (s *Server) handler(serve func(*visit) error) http.Handler {
	return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		v := &visit{Request: r, ctx: workspace.Interactive(r.Context()), out: out, templates: s.templates}
		var err error
		if v.w, err = recovery.Open(v.ctx, s.config); err == nil {
			defer v.w.Close()
			err = v.moveTo(r.FormValue("project"), r.FormValue("checkout"))
		}
		if err == nil {
			err = serve(v)
		}
		if err != nil {
			v.fail(err)
		}
	})
}

func (v *visit) moveTo(project, checkout string) error {
	there, err := checkouts.Switch(v.ctx, v.w, project, checkout)
	if err != nil {
		return err
	}
	v.w, v.place = there, url.Values{"project": {project}, "checkout": {checkout}}
	v.Project, err = there.Project(v.ctx)
	return err
}

// follow moves to the project of what a page shows.
func (v *visit) follow(project string) error {
	if project == v.Project.ID {
		return nil
	}
	return v.moveTo(project, "")
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

func isMissing(err error) bool {
	return isAny(err, query.ErrNotFound, sessionid.ErrUnknown, checkouts.ErrUnknown, fetch.ErrUnknown)
}

func (v *visit) fail(err error) {
	status, advice := http.StatusInternalServerError, workspace.Hint(err)
	switch {
	case isMissing(err):
		status, advice = http.StatusNotFound, "it may have been forgotten or removed. Look for it on Home, or search"
	case isAny(err, errNoPage, errUntracked, blame.ErrNoRepository, blame.ErrNoCommit):
		status = http.StatusNotFound
	case errors.As(err, &badRequest{}):
		status = http.StatusBadRequest
	}
	v.Title = "Cannot show this"
	if respond(v, status, "problem", problem{err.Error(), advice}) != nil {
		http.Error(v.out, err.Error(), status)
	}
}

type problem struct{ Cause, Hint string }

func problemOf(err error) problem { return problem{err.Error(), workspace.Hint(err)} }

// A period is the time that a list is narrowed to, as it was typed.
type period struct {
	Since, Until string
	// Problem is set if it is empty, or if it cannot be read. In that case the list is of all time.
	Problem string
}

// Period returns the one in the address.
func (v *visit) Period() period {
	return period{Since: strings.TrimSpace(v.FormValue("since")), Until: strings.TrimSpace(v.FormValue("until"))}.checked()
}

func (p period) checked() period {
	var filter query.Filter
	if err := filter.SetPeriod(p.Since, p.Until); err != nil {
		return period{Problem: err.Error()}
	}
	p.Problem = filter.PeriodNotice()
	return p
}

// show answers with the template of a name.
func show[T any](v *visit, name, title string, data T) error {
	v.Title = title
	return respond(v, http.StatusOK, name, data)
}

func respond[T any](v *visit, status int, name string, data T) error {
	if v.Project != nil {
		// A failure only shortens the menu.
		v.Places, _ = checkouts.List(v.ctx, v.w, v.Project)
		v.Newest = v.newestRow()
	}
	var body bytes.Buffer
	if err := v.templates.ExecuteTemplate(&body, name+".html", page[T]{v, data}); err != nil {
		return err
	}
	v.out.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.out.WriteHeader(status)
	// The browser may have moved on.
	_, _ = body.WriteTo(v.out)
	return nil
}

func (v *visit) newestRow() string {
	rows, _ := query.Newest(v.ctx, v.w.Index, query.Filter{Project: v.Project.ID}, 1)
	return strings.Join(index.IDs(rows), "")
}

// newest lets an open page detect that there is more.
func newest(v *visit) error {
	_, err := io.WriteString(v.out, v.newestRow())
	return err
}

// A pager is one page among several, counted from 1.
type pager struct {
	Number, Count int
	Before, After string
	IsAgain       bool
}

// Again returns the pager for the foot of a page that has one at its head too.
func (p pager) Again() pager {
	p.IsAgain = true
	return p
}

// pageOf returns the page that is asked for, among those of a total of things.
func (v *visit) pageOf(total, size, number int) pager {
	p := pager{Count: max((total+size-1)/size, 1)}
	p.Number = min(max(number, 1), p.Count)
	if p.Number > 1 {
		p.Before = v.Here("page", strconv.Itoa(p.Number-1), "at", "")
	}
	if p.Number < p.Count {
		p.After = v.Here("page", strconv.Itoa(p.Number+1), "at", "")
	}
	return p
}

func (v *visit) number(name string) int {
	// Anything else counts as none.
	n, _ := strconv.Atoi(v.FormValue(name))
	return min(n, math.MaxInt32)
}

// paged returns the page of things that is asked for by its number, or that holds the row named by "at".
func paged[T any](v *visit, all []T, size int, idOf func(T) string) ([]T, pager) {
	number, wanted := v.number("page"), v.FormValue("at")
	if at := slices.IndexFunc(all, func(one T) bool { return idOf(one) == wanted }); at >= 0 {
		number = at/size + 1
	}
	p := v.pageOf(len(all), size, number)
	return all[(p.Number-1)*size : min(p.Number*size, len(all))], p
}

func idOfRow(row rowjson.Row) string { return row.ID }
