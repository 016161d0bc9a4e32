package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/fetch"
	"github.com/backtrail-dev/backtrail/internal/guide"
	"github.com/backtrail-dev/backtrail/internal/note"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/search"
	"github.com/backtrail-dev/backtrail/internal/session"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

const (
	maxHits     = 30
	maxAround   = 20
	maxPassages = 3
	maxSources  = 20
)

type searchInput struct {
	Query       string `json:"query,omitempty" jsonschema:"Words, \"a phrase\", -excluded, prefix*. Empty: newest first"`
	Kind        string `json:"kind,omitempty" jsonschema:"prompt, reply, message, command, failure, edit, plan, note, doc; comma-separated"`
	File        string `json:"file,omitempty" jsonschema:"A file's edits, with the request behind each"`
	Since       string `json:"since,omitempty" jsonschema:"3d, 2w, yesterday or a date"`
	Session     string `json:"session_id,omitempty" jsonschema:"Search within one session"`
	Branch      string `json:"branch,omitempty" jsonschema:"What was recorded on it, merged or not"`
	Limit       int    `json:"limit,omitempty"`
	AllBranches bool   `json:"all_branches,omitempty"`
}

func runSearch(ctx context.Context, w *workspace.Workspace, in searchInput) (string, error) {
	result, err := search.Search(ctx, w, search.Request{
		Query: in.Query, Kinds: strings.FieldsFunc(in.Kind, func(r rune) bool { return r == ',' }), File: in.File,
		Since: in.Since, Session: in.Session, Branch: in.Branch,
		AllBranches: in.AllBranches, Limit: min(cmp.Or(in.Limit, search.DefaultLimit), maxHits), ExceptOpenPrompt: true,
	})
	if err != nil {
		return "", err
	}
	page := newPage()
	page.Hits(result.Hits, false)
	if result.Hidden > 0 {
		result.Notices = append(result.Notices, render.Hidden(result, "all_branches"))
	}
	return cmp.Or(page.String(), "No hits.\n") + strings.Join(result.Notices, "\n"), nil
}

type showInput struct {
	IDs    []string `json:"ids"`
	Around int      `json:"around,omitempty" jsonschema:"Rows of context on each side"`
}

func show(ctx context.Context, w *workspace.Workspace, in showInput) (string, error) {
	if len(in.IDs) == 0 {
		return "", errors.New("ids is empty; give ids from search or the guide")
	}
	rows, err := search.Show(ctx, w, in.IDs[:min(len(in.IDs), maxHits)], min(in.Around, maxAround))
	page := newPage()
	page.Shown(rows)
	return page.String(), err
}

type noteInput struct {
	Text        string `json:"text"`
	Pin         bool   `json:"pin,omitempty" jsonschema:"Put it in every guide"`
	AllBranches bool   `json:"all_branches,omitempty"`
}

func addNote(ctx context.Context, w *workspace.Workspace, in noteInput) (string, error) {
	id, err := note.Note(ctx, w, in.Text, in.Pin, in.AllBranches)
	if err != nil {
		return "", err
	}
	if warning := note.PinWarning(ctx, w); in.Pin && warning != "" {
		return "Stored note " + id + ", but " + warning + ".", nil
	}
	return "Stored note " + id + ".", nil
}

type fetchInput struct {
	URL   string `json:"url" jsonschema:"An http(s) URL, or a path in the project"`
	Query string `json:"query,omitempty" jsonschema:"What to look for in it"`
	Site  bool   `json:"site,omitempty" jsonschema:"Also the pages below it, up to 50"`
}

// maxSitePages keeps a call short.
const maxSitePages = 50

func (o Options) fetch(ctx context.Context, w *workspace.Workspace, in fetchInput) (string, error) {
	if strings.TrimSpace(in.URL) == "" {
		return "", errors.New("url is empty; give a URL or a path in the project")
	}
	request := fetch.Request{Targets: []string{in.URL}, TTL: fetch.DefaultTTL, AllowPrivate: o.AllowPrivate, Confined: true}
	if in.Site {
		request.MaxPages = maxSitePages
	}
	sources, err := fetch.Fetch(ctx, w, request)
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
	for _, source := range sources {
		for _, notice := range source.Notices {
			text += plain.Line(notice) + "\n"
		}
	}
	if in.Query != "" {
		passages, searchErr := fetch.Passages(ctx, w, sources, in.Query, maxPassages)
		err = errors.Join(err, searchErr)
		if len(passages) == 0 {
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

func giveGuide(ctx context.Context, w *workspace.Workspace, in guideInput) (string, error) {
	w, session, err := session.Find(ctx, w, in.Session)
	if err != nil {
		return "", err
	}
	text, err := guide.Render(ctx, w, guide.Request{Session: session})
	if text != "" {
		return text, nil
	}
	return "Nothing is recorded for this session yet.\n", err
}
