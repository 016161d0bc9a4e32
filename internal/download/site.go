package download

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/redact"
)

// A Site is one run through the pages below a URL's folder, or those of an llms.txt.
type Site struct {
	URL      string
	MaxPages int
	// Known are the pages of the last run. They are asked for even if nothing links to them now.
	Known []string
	// Stored returns what is kept of a page.
	Stored func(address string) Stored
	// Keep is given each page that is part of the site, one at a time, with ErrNotModified or the reason why
	// it could not be read now.
	Keep func(page Page, err error) error
	// Progress, if set, is called as each page is done.
	Progress func(done, total int)
}

// Stored is what a later run needs of a page.
type Stored struct {
	Validators
	// Links are where it leads, even if it has no text of its own.
	Links []string `json:",omitempty"`
	// Digest is its text's, by which a copy at another address is known.
	Digest string `json:",omitempty"`
	Format Format `json:",omitempty"`
	// IsFresh spares the request.
	IsFresh bool `json:"-"`
}

// A Report says what a run left out.
type Report struct {
	// Left counts the addresses that were still waiting at the limit.
	Left int
	// Forbidden counts those that robots.txt keeps out.
	Forbidden int
	// Refused counts those that were not read because the server asked to be left alone, and Refusal has its answer.
	Refused int
	Refusal error
	// MovedTo is the folder that was covered, if the first page led away from the one that was given.
	MovedTo string
	// Failures name their pages.
	Failures []error
	// Gone are the pages that the server no longer has, or lets out. Unwanted are those that are now empty, a copy, a redirect or outside.
	Gone, Unwanted []string
}

const (
	parallelRequests = 4
	// requestsPerPage bounds a site whose links lead to endless errors, copies or redirects.
	requestsPerPage = 5
)

var errForbidden = errors.New("its robots.txt does not allow it")

type crawl struct {
	Site
	*Client
	ctx context.Context
	// folder holds the site. It is nil for an llms.txt, whose entries may be anywhere.
	folder *url.URL
	robots map[string]robots
	queue  []string
	// seen has the keys of the addresses that were queued, and texts the digests of the pages that were kept.
	seen, texts map[string]bool
	kept        int
	// outside are known pages that only an entry of an llms.txt can still lead to. isUnsure is set after a passing failure.
	outside  []string
	isUnsure bool
	Report
}

// Crawl goes through a site, nearest pages first and in the same order each time.
// It fails only if the first page does, or if Keep does.
func (c *Client) Crawl(ctx context.Context, site Site) (Report, error) {
	run := &crawl{Site: site, Client: c, ctx: ctx, robots: map[string]robots{}, seen: map[string]bool{}, texts: map[string]bool{}}
	err := run.begin()
	for budget := requestsPerPage * site.MaxPages; err == nil && len(run.queue) > 0 && run.kept < site.MaxPages && budget > 0; {
		wave := run.queue[:min(len(run.queue), parallelRequests, site.MaxPages-run.kept)]
		run.queue = run.queue[len(wave):]
		budget -= len(wave)
		if err = run.visit(wave); err == nil {
			err = ctx.Err()
		}
		if total := min(run.kept+len(run.queue), site.MaxPages); site.Progress != nil && run.kept < total {
			site.Progress(run.kept, total)
		}
	}
	if site.Progress != nil {
		site.Progress(run.kept, run.kept)
	}
	run.Left = len(run.queue)
	// An entry of an llms.txt that could not be read may be what leads to one of these.
	if run.folder != nil || !run.isUnsure {
		run.Unwanted = append(run.Unwanted, slices.DeleteFunc(run.outside, func(known string) bool { return run.seen[keyOf(known)] })...)
	}
	return run.Report, err
}

// begin reads the first page, and finds what the site is.
func (c *crawl) begin() error {
	given, err := url.Parse(c.URL)
	if err != nil {
		return err
	}
	page := Page{MovedTo: c.URL}
	for hops := 0; page.MovedTo != ""; hops++ {
		if hops > maxRedirects {
			return errRedirects
		}
		address, parseErr := url.Parse(page.MovedTo)
		if parseErr != nil {
			return parseErr
		}
		if err := c.mayRequest(address); err != nil {
			return err
		}
		page, err = c.read(page.MovedTo)
		c.folder = scopeOf(given, address, page.Links)
	}
	isOnlyLinks := errors.Is(err, errEmpty) && len(page.Links) > 0
	if err != nil && !errors.Is(err, ErrNotModified) && !isOnlyLinks {
		return err
	}
	if c.folder != nil && !strings.HasPrefix(given.Path+"/", c.folder.Path) {
		c.MovedTo = c.folder.String()
	}
	c.seen[keyOf(page.URL)] = true
	if err := c.take(page, err); err != nil {
		return err
	}
	if c.folder == nil {
		c.enqueue(page.Links)
	} else {
		c.enqueue(c.mapped())
	}
	for _, known := range c.Known {
		if c.folder != nil && c.isInside(known) {
			c.enqueue([]string{known})
		} else {
			c.outside = append(c.outside, known)
		}
	}
	return nil
}

func (c *crawl) enqueue(addresses []string) {
	for _, address := range addresses {
		key := keyOf(address)
		if name, _, _ := strings.Cut(key, "?"); !c.seen[key] && c.isInside(address) && !hasExtension(name, assets...) {
			c.seen[key], c.queue = true, append(c.queue, address)
		}
	}
}

// mayRequest asks the host's robots.txt, and waits as long as that says.
func (c *crawl) mayRequest(address *url.URL) error {
	if err := c.refusalOf(address); err != nil {
		return err
	}
	rules, isKnown := c.robots[originOf(address)]
	if !isKnown {
		var err error
		if rules, err = c.robotsOf(c.ctx, address); err != nil {
			return err
		}
		c.robots[originOf(address)] = rules
	}
	if !rules.allows(address) {
		return errForbidden
	}
	select {
	case <-time.After(rules.delay()):
	case <-c.ctx.Done():
	}
	return nil
}

func (c *crawl) read(address string) (page Page, err error) {
	stored := c.Stored(address)
	if page.URL, err = address, ErrNotModified; !stored.IsFresh {
		page, err = c.getOnce(c.ctx, address, c.accepted(), stored.Validators)
	}
	if err != nil && page.Links == nil {
		page.Stored = stored
	}
	return page, err
}

// accepted prefers HTML where links are followed, since a site's markdown has no menu.
func (c *crawl) accepted() string {
	if isLLMsList(path.Base(c.URL)) {
		return preferMarkdown
	}
	return preferHTML
}

// visit requests some pages side by side, and takes them in order.
func (c *crawl) visit(wave []string) error {
	pages, errs := make([]Page, len(wave)), make([]error, len(wave))
	var requests sync.WaitGroup
	for i, address := range wave {
		u, err := url.Parse(address)
		if err == nil {
			err = c.mayRequest(u)
		}
		if pages[i].URL, errs[i] = address, err; err == nil {
			requests.Go(func() { pages[i], errs[i] = c.read(address) })
		}
	}
	requests.Wait()
	for i, page := range pages {
		if err := c.take(page, errs[i]); err != nil {
			return err
		}
	}
	return nil
}

// take keeps a page or says why not, and queues those that it leads to.
func (c *crawl) take(page Page, err error) error {
	page.Links = lists.Keep(page.Links, func(link string) bool { return c.isInside(link) })
	if c.folder != nil {
		c.enqueue(page.Links)
	}
	fail := func() { c.Failures = append(c.Failures, fmt.Errorf("%s: %w", redact.Text(page.URL), err)) }
	switch {
	case page.MovedTo != "":
		c.follow(page)
		c.Unwanted = append(c.Unwanted, page.URL)
	case errors.Is(err, errNeedsScript):
		fail()
		c.Unwanted = append(c.Unwanted, page.URL)
	case err == nil && c.texts[page.Digest], errors.Is(err, errEmpty), errors.Is(err, errNoText):
		c.Unwanted = append(c.Unwanted, page.URL)
	case err == nil, errors.Is(err, ErrNotModified):
		c.texts[page.Digest], c.kept = true, c.kept+1
		return c.Keep(page, err)
	case errors.Is(err, errForbidden):
		c.Gone, c.Forbidden = append(c.Gone, page.URL), c.Forbidden+1
	case errors.Is(err, statusError(http.StatusNotFound)), errors.Is(err, statusError(http.StatusGone)):
		fail()
		c.Gone = append(c.Gone, page.URL)
	case errors.Is(err, errStayAway):
		c.Refusal, c.isUnsure = err, true
		c.Refused++
		return c.Keep(page, err)
	default:
		fail()
		c.isUnsure = true
		return c.Keep(page, err)
	}
	return nil
}

// follow queues a redirect's target like any link, so that it passes the same checks.
func (c *crawl) follow(page Page) {
	switch {
	case !c.isInside(page.MovedTo):
		c.Failures = append(c.Failures, fmt.Errorf("%s: it redirects out of the site", redact.Text(page.URL)))
	case keyOf(page.MovedTo) != keyOf(page.URL):
		c.enqueue([]string{page.MovedTo})
	case !c.seen[page.MovedTo]:
		// It is another spelling, such as https for http.
		c.seen[page.MovedTo], c.queue = true, append(c.queue, page.MovedTo)
	}
}
