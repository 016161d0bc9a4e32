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
	"github.com/backtrail-dev/backtrail/internal/sessionid"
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
}

// A LogEntry is one session's work.
type LogEntry struct {
	ID      string    `json:"session_id"`
	ShortID string    `json:"-"`
	Project string    `json:"project"`
	Branch  string    `json:"branch"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"last_active"`
	Title   string    `json:"title"`
	// Outcome and LastWords are as in [conversation.Outcome].
	Outcome     string   `json:"outcome"`
	LastWords   string   `json:"last_words,omitempty"`
	Commits     []Commit `json:"commits"`
	Files       []string `json:"files"`
	Client      string   `json:"client,omitempty"`
	Author      string   `json:"author,omitempty"`
	PullRequest string   `json:"pull_request,omitempty"`
	// Merged says whether its edits have reached the trunk. It is absent if it has none, or that is unknown.
	Merged *bool `json:"merged,omitempty"`

	// stamps are those of its edits.
	stamps []string
	// focus has those of its files that the log is about. It is nil if that is all of them.
	focus []string
}

// A Commit has some of a session's work. SHA is abbreviated or empty if the commit is known only from a command's output.
type Commit struct {
	SHA     string `json:"commit_sha"`
	Subject string `json:"subject"`

	// authored is zero unless the commit was found in git.
	authored time.Time
}

// A logger makes one log.
type logger struct {
	w      *workspace.Workspace
	blamer *blame.Blamer
	// isOnTrunk is nil until it is first needed.
	isOnTrunk func(stamp string) bool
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
	if request.Range == "" {
		entries, cursor, err = l.entries(ctx, request, nil)
		if err != nil {
			return nil, "", err
		}
		return entries, cursor, l.addRecentCommits(ctx, entries)
	}
	sessions, commits, err := l.sessionsInRange(ctx, request.Range)
	if err != nil {
		return nil, "", err
	}
	entries, cursor, err = l.entries(ctx, request, sessions)
	if err != nil {
		return nil, "", err
	}
	return entries, cursor, l.addGitFacts(ctx, entries, commits)
}

// EntryOf returns the work of one session. If only git fails, the entry still has what the store knows.
func EntryOf(ctx context.Context, w *workspace.Workspace, session string) (LogEntry, error) {
	l, err := newLogger(ctx, w)
	if err != nil {
		return LogEntry{}, err
	}
	entry, err := l.entry(ctx, query.Filter{Session: session}, "")
	if err != nil {
		return LogEntry{}, err
	}
	entries := []LogEntry{entry}
	err = l.addRecentCommits(ctx, entries)
	return entries[0], err
}

// entries reads the store's part of a log. Unless only is nil, it takes just the sessions in it.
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
		lastRows, err := query.LastRows(ctx, l.w.Index, filter, cursor, pageSize)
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
			entry, err := l.entry(ctx, inSession, file)
			if err != nil {
				return nil, "", err
			}
			if entry.Title != "" || len(entry.Files) > 0 {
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
func (l *logger) entry(ctx context.Context, filter query.Filter, file string) (entry LogEntry, err error) {
	rows, err := query.Oldest(ctx, l.w.Index, filter, math.MaxInt32)
	if err != nil {
		return entry, fmt.Errorf("read session %s: %w", filter.Session, err)
	}
	// A page that the agent fetched is visible on every branch, which does not bring its session there.
	rows = slices.DeleteFunc(rows, func(row index.Row) bool { return row.Rewound || row.Kind == index.Doc })
	if len(rows) == 0 {
		return entry, nil
	}
	entry = newEntry(rows)
	entry.ShortID = sessionid.Short(ctx, l.w.Index, entry.ID)
	if file != "" {
		entry.focus, err = l.editedBy(ctx, filter, file, query.ByPath)
		if err != nil {
			return entry, err
		}
	}
	about, err := l.w.Index.Session(ctx, entry.ID)
	if err != nil {
		return entry, err
	}
	turns := conversation.Split(rows)
	outcome := turns.Outcome(entry.focus)
	entry.Outcome, entry.LastWords = outcome.Report, outcome.LastWords
	entry.Title, entry.PullRequest = turns.Title(about.Title), about.PullRequest
	if !filter.Since.IsZero() {
		// The rows may begin after the request that names the session.
		entry.Title, err = Title(ctx, l.w, entry.ID)
	}
	return entry, err
}

// newEntry fills in what a session's rows say by themselves.
func newEntry(rows []index.Row) LogEntry {
	last := rows[len(rows)-1]
	entry := LogEntry{
		ID: last.Session, Project: last.Project, Branch: last.Branch, Started: rows[0].Time, Ended: last.Time,
		Client: last.Client, Author: last.Author, Commits: []Commit{}, Files: []string{},
	}
	for _, row := range rows {
		if !conversation.IsProjectEdit(row) {
			continue
		}
		// The session's branch is where it last changed something.
		entry.Branch = row.Branch
		entry.stamps = append(entry.stamps, row.Stamp)
		if !slices.Contains(entry.Files, row.Path) {
			entry.Files = append(entry.Files, row.Path)
		}
	}
	for _, commit := range conversation.Commits(rows) {
		entry.Commits = append(entry.Commits, Commit{SHA: commit.ID, Subject: commit.Subject})
	}
	return entry
}
