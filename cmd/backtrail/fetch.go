package main

import (
	"errors"
	"fmt"

	"github.com/backtrail-dev/backtrail/internal/app/documents"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/text/when"
)

type fetchCmd struct {
	Targets      []string `arg:"" optional:"" name:"url-or-path" help:"Web pages, and markdown, text or HTML files and their folders."`
	TTL          string   `name:"ttl" default:"24h" help:"How long a stored page is fresh enough to skip the request."`
	AllowPrivate bool     `help:"Allow loopback and private addresses."`
	List         bool     `help:"List what has been fetched."`
	JSON         bool     `name:"json" help:"With --list, print a JSON array."`
}

func (fetchCmd) Help() string {
	return "Examples:\n\n  backtrail fetch https://www.sqlite.org/fts5.html docs/\n  backtrail search --kind doc prefix index"
}

func (c *fetchCmd) Validate() error {
	if c.List == (len(c.Targets) > 0) {
		return errors.New("give either URLs and paths, or --list")
	}
	return nil
}

func (c *fetchCmd) Run(e *env) error {
	ttl, err := when.Duration(c.TTL)
	if err != nil {
		return err
	}
	return e.withClosing(func(w *workspace.Workspace) error {
		var sources []documents.Fetched
		if c.List {
			sources, err = documents.Sources(e.ctx, w, "")
		} else {
			sources, err = documents.Fetch(e.ctx, w, documents.FetchRequest{Targets: c.Targets, TTL: ttl, AllowPrivate: c.AllowPrivate, Progress: progress("fetched")})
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
		return errors.Join(err, failures)
	})
}
