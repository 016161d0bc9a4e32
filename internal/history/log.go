package history

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/identity"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A LogRequest selects sessions, with each field as a person types it. Range is git's, such as main..HEAD.
type LogRequest struct {
	Range, Since, Until, Branch string
	AllBranches, AllProjects    bool
	// File keeps the sessions that edited a file, or any in a folder, and reports their work on it.
	File string
	// Limit keeps only the newest sessions, unless it is zero.
	Limit int
	// After is the cursor that an earlier call returned.
	After string
	// isBackward asks for the sessions before the cursor, the oldest first.
	isBackward bool
}

// A LogEntry is one session's work. All but its identity is from the rows that the log selects.
type LogEntry struct {
	identity.Session
	Started time.Time `json:"started"`
	Ended   time.Time `json:"last_active"`
	// Outcome and LastWords are as in [conversation.Outcome].
	Outcome   string   `json:"outcome"`
	LastWords string   `json:"last_words,omitempty"`
	Files     []string `json:"files"`
	Client    string   `json:"client,omitempty"`
	Author    string   `json:"author,omitempty"`

	// focus has those of its files that the log is about. It is nil if that is all of them.
	focus  []string
	cursor string
}

// A logger makes one log.
type logger struct {
	w      *workspace.Workspace
	blamer *blame.Blamer
}

func newLogger(ctx context.Context, w *workspace.Workspace) (*logger, error) {
	p, err := w.Project(ctx)
	if err != nil {
		return nil, err
	}
	return &logger{w: w, blamer: blame.New(w, p)}, nil
}

// Log returns the sessions that did something, the most recently active first.
// If the limit left some out, cursor leads on to them.
func Log(ctx context.Context, w *workspace.Workspace, request LogRequest) (entries []LogEntry, cursor string, err error) {
	l, err := newLogger(ctx, w)
	if err != nil {
		return nil, "", err
	}
	var sessions map[string]bool
	var commits []*blame.Commit
	if request.Range != "" {
		if sessions, commits, err = l.sessionsInRange(ctx, request.Range); err != nil {
			return nil, "", err
		}
	}
	if entries, cursor, err = l.entries(ctx, request, sessions); err != nil {
		return nil, "", err
	}
	if err := l.identify(ctx, entries); err != nil {
		return nil, "", err
	}
	for i := range entries {
		if request.Range != "" {
			entries[i].keepCommitsIn(commits)
		}
		if request.File == "" || entries[i].Project != l.blamer.Project.ID {
			continue
		}
		if err := l.keepCommitsInFocus(ctx, &entries[i]); err != nil {
			return nil, "", err
		}
	}
	return entries, cursor, nil
}

func (l *logger) identify(ctx context.Context, entries []LogEntry) error {
	keys := make([]identity.Key, len(entries))
	for i, entry := range entries {
		keys[i] = identity.Key{Session: entry.ID, Project: entry.Project}
	}
	sessions, err := identity.Of(ctx, l.w, keys)
	for i := range sessions {
		entries[i].Session = sessions[i]
	}
	return err
}

// entries reads the selected rows' part of a log. Unless only is nil, it takes just the sessions in it.
func (l *logger) entries(ctx context.Context, request LogRequest, only map[string]bool) (entries []LogEntry, cursor string, err error) {
	filter, err := l.filterOf(ctx, request)
	if err != nil {
		return nil, "", err
	}
	var file string
	if request.File != "" {
		file = l.w.FileFilter(l.blamer.Project.Checkout, request.File)
		only, err = l.editorsOf(ctx, filter, file, only)
		if err != nil {
			return nil, "", err
		}
	}
	// One more than the limit shows whether any is left out.
	pageSize := math.MaxInt32
	if request.Limit > 0 {
		pageSize = request.Limit + 1
	}
	entries, cursor = []LogEntry{}, request.After
	for {
		lastRows, err := query.LastRows(ctx, l.w.Index, filter, query.Cursor{Row: cursor, IsBackward: request.isBackward}, pageSize)
		if err != nil {
			return nil, "", fmt.Errorf("list the sessions: %w", err)
		}
		for _, last := range lastRows {
			if only != nil && !only[last.Session] {
				cursor = last.ID
				continue
			}
			if request.Limit > 0 && len(entries) == request.Limit {
				return entries, cursor, nil
			}
			cursor = last.ID
			inSession := filter
			inSession.Session = last.Session
			entry, isWork, err := l.entry(ctx, inSession, file)
			if err != nil {
				return nil, "", err
			}
			if isWork {
				entry.cursor = cursor
				entries = append(entries, entry)
			}
		}
		if len(lastRows) < pageSize {
			return entries, "", nil
		}
	}
}

func (l *logger) filterOf(ctx context.Context, request LogRequest) (query.Filter, error) {
	filter := query.Filter{Project: l.blamer.Project.ID, Branch: request.Branch}
	if request.AllProjects {
		filter.Project = ""
	} else if !request.AllBranches && request.Branch == "" && request.Range == "" {
		// If git fails, the filter shows everything.
		scope, _ := workspace.Visible(ctx, l.blamer.Project)
		filter.Visibility = scope.Visibility
	}
	err := filter.SetPeriod(request.Since, request.Until)
	return filter, err
}

// editorsOf returns the sessions that edited a file or folder. Unless among is nil, it takes just those in it.
func (l *logger) editorsOf(ctx context.Context, filter query.Filter, file string, among map[string]bool) (map[string]bool, error) {
	sessions, err := l.editedBy(ctx, filter, file, query.BySession)
	editors := map[string]bool{}
	for _, session := range sessions {
		editors[session] = among == nil || among[session]
	}
	return editors, err
}

// editedBy returns the sessions or the paths of the edits in a file or folder.
func (l *logger) editedBy(ctx context.Context, filter query.Filter, file string, by query.Dimension) (keys []string, err error) {
	filter.File, filter.Kinds = file, []index.Kind{index.Edit}
	groups, err := query.Tally(ctx, l.w.Index, filter, by)
	if err != nil {
		return nil, fmt.Errorf("find the edits of %s: %w", file, err)
	}
	for _, group := range groups {
		keys = append(keys, group.Key)
	}
	return keys, nil
}

// entry describes the session that a filter selects. Unless file is empty, its outcome is that of its work on that file or folder.
// It reports whether the session has a request, an edit or an outcome.
func (l *logger) entry(ctx context.Context, filter query.Filter, file string) (entry LogEntry, isWork bool, err error) {
	filter.NotRewound = true
	rows, err := query.Oldest(ctx, l.w.Index, filter, math.MaxInt32)
	if err != nil {
		return entry, false, fmt.Errorf("read session %s: %w", filter.Session, err)
	}
	// A page that the agent fetched is visible on every branch, which does not bring its session there.
	rows = slices.DeleteFunc(rows, func(row index.Row) bool { return row.Kind == index.Doc })
	if len(rows) == 0 {
		return entry, false, nil
	}
	last := rows[len(rows)-1]
	entry = LogEntry{Started: rows[0].Time, Ended: last.Time, Client: last.Client, Author: last.Author, Files: conversation.Files(rows)}
	entry.ID, entry.Project = last.Session, last.Project
	if file != "" {
		if entry.focus, err = l.editedBy(ctx, filter, file, query.ByPath); err != nil {
			return entry, false, err
		}
	}
	turns := conversation.Split(rows)
	outcome := turns.Outcome(entry.focus)
	entry.Outcome, entry.LastWords = outcome.Report, outcome.LastWords
	return entry, len(turns.Requests()) > 0 || len(entry.Files) > 0 || entry.Outcome != "", nil
}
