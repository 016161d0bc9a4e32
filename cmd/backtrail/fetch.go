package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/backtrail-dev/backtrail/internal/fetch"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/when"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

type fetchCmd struct {
	Targets      []string `arg:"" optional:"" name:"url-or-path" help:"Web pages, PDFs, and markdown, text or HTML files and their folders."`
	TTL          string   `name:"ttl" help:"How long a stored page is fresh enough to skip the request (default: 24h, and 0s for a site)." placeholder:"TIME"`
	Site         bool     `help:"Follow the links below each URL's folder, or the entries of an llms.txt."`
	MaxPages     *int     `help:"With --site, the most pages to fetch (default: 200)." placeholder:"N"`
	AllowPrivate bool     `help:"Allow loopback and private addresses."`
	List         bool     `help:"List what has been fetched."`
	JSON         bool     `name:"json" help:"With --list, print a JSON array."`
}

func (fetchCmd) Help() string {
	return "Examples:\n\n  backtrail fetch https://www.sqlite.org/fts5.html docs/\n  backtrail fetch --site https://go.dev/doc/\n  backtrail search --kind doc prefix index"
}

func (c *fetchCmd) Validate() error {
	if c.List == (len(c.Targets) > 0) {
		return errors.New("give either URLs and paths, or --list")
	}
	if c.MaxPages != nil && (!c.Site || *c.MaxPages < 1 || *c.MaxPages > math.MaxInt32) {
		return errors.New("--max-pages goes with --site, and must be 1 or more")
	}
	return nil
}

func (c *fetchCmd) Run(e *env) (err error) {
	request := fetch.Request{Targets: c.Targets, TTL: fetch.DefaultTTL, AllowPrivate: c.AllowPrivate, Progress: progress("fetched")}
	if c.Site {
		request.TTL, request.MaxPages = 0, *cmp.Or(c.MaxPages, new(fetch.DefaultMaxPages))
	}
	if c.TTL != "" {
		if request.TTL, err = when.Duration(c.TTL); err != nil {
			return err
		}
	}
	return e.withClosing(func(w *workspace.Workspace) error {
		var sources []fetch.Fetched
		if c.List {
			sources, err = fetch.Sources(e.ctx, w, "")
		} else {
			sources, err = fetch.Fetch(e.ctx, w, request)
		}
		if err != nil {
			return err
		}
		var failures error
		err = printResult(c.JSON && c.List, sources, func(p *render.Page) {
			for _, source := range sources {
				if source.Err != nil {
					failures = errors.Join(failures, fmt.Errorf("%s: %w", source.Source, source.Err))
				} else {
					p.Fetched(source)
				}
			}
		})
		for _, source := range sources {
			for _, notice := range source.Notices {
				warn("%s", notice)
			}
		}
		return errors.Join(err, failures)
	})
}
