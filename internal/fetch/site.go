package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/download"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/state"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// DefaultMaxPages is how many pages of a site are fetched by default.
const DefaultMaxPages = 200

// maxFailures is how many of a site's bad pages are named.
const maxFailures = 10

func (f fetcher) sites(ctx context.Context) (results []Fetched) {
	for _, target := range f.request.Targets {
		address := download.Canonical(target)
		s := site{fetcher: f, ctx: ctx, Fetched: Fetched{Source: cleanSource(cmp.Or(address, target))}}
		if address == "" {
			s.Err = errors.New("a site needs an http or https URL; a local folder is indexed whole as it is")
		} else {
			s.Err = f.advise(s.crawl(address))
		}
		results = append(results, s.Fetched)
	}
	return results
}

// A site is one that is being fetched. Each page is a source of its own.
type site struct {
	fetcher
	ctx context.Context
	Fetched
	indexed, dropped int
}

func (s *site) crawl(address string) error {
	name, pages, err := storedSite(s.ctx, s.Workspace, s.Source)
	if err != nil {
		return err
	}
	s.Source = name
	var known []string
	for _, page := range pages {
		// One whose address was redacted can be reached only by a link.
		if !strings.Contains(page.Source, " #") {
			known = append(known, page.Source)
		}
	}
	slices.Sort(known)
	report, err := s.client.Crawl(s.ctx, download.Site{
		URL: address, MaxPages: s.request.MaxPages, Known: known, Stored: s.stored, Keep: s.keep, Progress: s.request.Progress,
	})
	if err != nil {
		return err
	}
	if err := s.dropLost(report, known, strings.HasSuffix(address, "/llms.txt")); err != nil {
		return err
	}
	s.sumUp(report)
	if s.Pages == 0 {
		return errors.Join(append(report.Failures, report.Refusal, errors.New("none of its pages has any text"))...)
	}
	if s.dropped == 0 {
		return nil
	}
	return s.Index.Transact(s.ctx, state.DropRemovedPages)
}

func (s *site) stored(address string) download.Stored {
	// A copy that cannot be read, or that was not fetched with this site, only costs a request.
	old, _ := s.copyOf(s.ctx, cleanSource(address))
	if old.site() != s.Source {
		return download.Stored{}
	}
	old.IsFresh = time.Since(old.Checked) < s.request.TTL
	return old.Stored
}

func (s *site) keep(page download.Page, readErr error) error {
	source := cleanSource(page.URL)
	old, err := s.copyOf(s.ctx, source)
	kept := Fetched{Source: source, Title: old.title(), Chunks: len(old.rows), Time: time.Now()}
	switch {
	case err != nil:
	case readErr == nil:
		kept.Title, kept.Chunks = page.Title, len(page.Chunks)
		s.indexed++
		err = s.replace(s.ctx, old, index.Row{Source: source, Ref: s.Source}, page)
	case errors.Is(readErr, download.ErrNotModified) && time.Since(old.Checked) >= s.request.TTL:
		err = s.confirm(s.ctx, source, old)
	}
	if page.Notice != "" {
		s.Notices = append(s.Notices, source+": "+page.Notice)
	}
	if kept.Chunks > 0 {
		s.addPage(kept)
	}
	return err
}

// dropLost removes the pages that are no longer part of the site, unless it is the site itself that seems to be away.
func (s *site) dropLost(report download.Report, known []string, isList bool) error {
	unwanted := slices.DeleteFunc(report.Unwanted, func(address string) bool { return !slices.Contains(known, address) })
	if isAway := len(unwanted) > s.Pages || report.MovedTo != "" && len(unwanted) > 0; isAway && !isList {
		s.Notices = append(s.Notices, fmt.Sprintf("kept the old copies of %s that redirect or have no text of their own now, "+
			"as during maintenance or behind a sign-in; if the site has moved, forget it and fetch it again",
			plain.Count(len(unwanted), "page")))
		unwanted = nil
	}
	for _, address := range append(unwanted, report.Gone...) {
		if err := s.drop(address); err != nil {
			return fmt.Errorf("remove %s: %w", address, err)
		}
	}
	return nil
}

func (s *site) drop(address string) error {
	old, err := s.copyOf(s.ctx, cleanSource(address))
	if err != nil || !slices.Contains(old.holders(), s.Source) {
		return err
	}
	s.dropped++
	return s.release(s.ctx, cleanSource(address), old, s.Source)
}

func (s *site) sumUp(report download.Report) {
	s.State = fmt.Sprint(s.indexed, " indexed")
	if s.indexed < s.Pages {
		s.State += fmt.Sprint(", ", s.Pages-s.indexed, " unchanged")
	}
	if s.dropped > 0 {
		s.State += fmt.Sprint(", ", s.dropped, " dropped")
	}
	notice := func(format string, args ...any) { s.Notices = append(s.Notices, fmt.Sprintf(format, args...)) }
	for _, failure := range report.Failures[:min(len(report.Failures), maxFailures)] {
		notice("skipped %v", failure)
	}
	if more := len(report.Failures) - maxFailures; more > 0 {
		notice("skipped %d more", more)
	}
	if report.Forbidden > 0 {
		notice("robots.txt keeps out %s", plain.Count(report.Forbidden, "page"))
	}
	if report.MovedTo != "" {
		notice("it redirects out of its folder, so only the pages below %s were fetched", cleanSource(report.MovedTo))
	}
	if report.Refused > 0 {
		notice("stopped, with %s not read: %v", plain.Count(report.Refused, "page"), report.Refusal)
	}
	if report.Left > 0 {
		notice("stopped at the limit of %s, with %d more found; `backtrail fetch --site --max-pages N` goes further",
			plain.Count(s.request.MaxPages, "page"), report.Left)
	}
}

// ReleaseShared takes out of a site those of its pages that others hold too. It does nothing for any other target.
func ReleaseShared(ctx context.Context, w *workspace.Workspace, target string) error {
	if !isURL(target) {
		return nil
	}
	p, err := w.Project(ctx)
	if err != nil {
		return err
	}
	f := fetcher{Workspace: w, project: p, scope: query.Filter{Project: p.ID}}
	site, pages, err := storedSite(ctx, w, storedURL(target))
	if err != nil {
		return err
	}
	for _, page := range pages {
		old, err := f.copyOf(ctx, page.Source)
		if err == nil && len(old.holders()) > 1 {
			err = f.release(ctx, page.Source, old, site)
		}
		if err != nil {
			return fmt.Errorf("take %s out of the site: %w", page.Source, err)
		}
	}
	return nil
}

// storedSite returns the name under which a site is stored, which may differ by a slash, and its pages.
func storedSite(ctx context.Context, w *workspace.Workspace, source string) (site string, pages []Fetched, err error) {
	listed, err := Sources(ctx, w, "")
	if err != nil {
		return "", nil, fmt.Errorf("list the stored sites: %w", err)
	}
	at := slices.IndexFunc(listed, func(other Fetched) bool { return other.Pages > 0 && isSameSite(other.Source, source) })
	if at < 0 {
		return source, nil, nil
	}
	if pages, err = Sources(ctx, w, listed[at].Source); err != nil {
		return "", nil, fmt.Errorf("list the site's stored pages: %w", err)
	}
	return listed[at].Source, pages, nil
}
