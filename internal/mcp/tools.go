package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/app"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/render"
)

const (
	maxHits     = 30
	maxAround   = 20
	maxPassages = 3
	maxSources  = 20
)

type searchInput struct {
	Query       string `json:"query,omitempty" jsonschema:"Words, \"a phrase\", -excluded, prefix*. Empty: newest first"`
	Kind        string `json:"kind,omitempty" jsonschema:"prompt, reply, command, failure, edit, plan, note, doc; comma-separated"`
	File        string `json:"file,omitempty" jsonschema:"A file's edits, with the request behind each"`
	Since       string `json:"since,omitempty" jsonschema:"3d, 2w, yesterday or a date"`
	Limit       int    `json:"limit,omitempty"`
	AllBranches bool   `json:"all_branches,omitempty"`
}

func search(ctx context.Context, a *app.App, in searchInput) (string, error) {
	result, err := a.Search(ctx, app.SearchRequest{
		Query: in.Query, Kinds: strings.FieldsFunc(in.Kind, func(r rune) bool { return r == ',' }), File: in.File, Since: in.Since,
		AllBranches: in.AllBranches, Limit: min(cmp.Or(in.Limit, app.DefaultLimit), maxHits), ExceptOpenPrompt: true,
	})
	if err != nil {
		return "", err
	}
	page := newPage()
	page.Hits(result.Hits, false)
	if result.Hidden > 0 {
		result.Notices = append(result.Notices, render.Hidden(result.Hidden, "all_branches"))
	}
	return cmp.Or(page.String(), "No hits.\n") + strings.Join(result.Notices, "\n"), nil
}

type showInput struct {
	IDs    []string `json:"ids"`
	Around int      `json:"around,omitempty" jsonschema:"Rows of context on each side"`
}

func show(ctx context.Context, a *app.App, in showInput) (string, error) {
	if len(in.IDs) == 0 {
		return "", errors.New("ids is empty; give ids from search or the guide")
	}
	rows, err := a.Show(ctx, in.IDs[:min(len(in.IDs), maxHits)], min(in.Around, maxAround))
	page := newPage()
	page.Shown(rows)
	return page.String(), err
}

type noteInput struct {
	Text        string `json:"text"`
	Pin         bool   `json:"pin,omitempty" jsonschema:"Put it in every guide"`
	AllBranches bool   `json:"all_branches,omitempty"`
}

func note(ctx context.Context, a *app.App, in noteInput) (string, error) {
	id, err := a.Note(ctx, in.Text, in.Pin, in.AllBranches)
	if err != nil {
		return "", err
	}
	return "Stored note " + id + ".", nil
}

type fetchInput struct {
	URL   string `json:"url" jsonschema:"An http(s) URL, or a path in the project"`
	Query string `json:"query,omitempty" jsonschema:"What to look for in it"`
}

func (o Options) fetch(ctx context.Context, a *app.App, in fetchInput) (string, error) {
	if strings.TrimSpace(in.URL) == "" {
		return "", errors.New("url is empty; give a URL or a path in the project")
	}
	sources, err := a.Fetch(ctx, app.FetchRequest{Targets: []string{in.URL}, TTL: app.DefaultTTL, AllowPrivate: o.AllowPrivate, Confined: true})
	page := newPage()
	for i, source := range sources {
		if source.Err != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", source.Source, source.Err))
		} else if i < maxSources {
			page.Fetched(source)
		}
	}
	if page.String() == "" {
		return "", err
	}
	text := "[" + render.OutsideContent + "]\n" + page.String()
	if in.Query != "" {
		passages, searchErr := a.Passages(ctx, sources, in.Query, maxPassages)
		if err = errors.Join(err, searchErr); len(passages) == 0 {
			text += "\nNo passage matches the query.\n"
		}
		for _, hit := range passages {
			text += "\n[" + hit.ID + ", " + render.OutsideContent + "]\n" + plain.Text(hit.Text) + "\n"
		}
	}
	return text, err
}

type guideInput struct {
	Session string `json:"session_id,omitempty" jsonschema:"From the guide's header. Default: this worktree's latest"`
}

func guide(ctx context.Context, a *app.App, in guideInput) (string, error) {
	session, err := a.Aim(ctx, in.Session)
	if err != nil {
		return "", err
	}
	text, err := a.Guide(ctx, app.GuideRequest{Session: session})
	if text != "" {
		return text, nil
	}
	return "Nothing is recorded for this session yet.\n", err
}
