package history

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
	"github.com/backtrail-dev/backtrail/snapshot"
)

// A LogRequest selects sessions as a person words it. Range is git's, such as main..HEAD.
type LogRequest struct {
	Range, Since, Until, Branch string
	AllBranches, AllProjects    bool
	// File keeps the sessions that edited a file, or any in a folder, and tells of their work on it.
	File string
	// Limit keeps only the newest sessions, unless it is zero.
	Limit int
	// After is the Next of an earlier answer.
	After string
}

// A Logged is one session's work.
type Logged struct {
	ID      string    `json:"session_id"`
	ShortID string    `json:"-"`
	Project string    `json:"project"`
	Branch  string    `json:"branch"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"last_active"`
	Title   string    `json:"title"`
	// Outcome is the agent's report on the main work, and LastWords what it said at the end, if that is something else.
	Outcome     string   `json:"outcome"`
	LastWords   string   `json:"last_words,omitempty"`
	Commits     []Commit `json:"commits"`
	Files       []string `json:"files"`
	Client      string   `json:"client,omitempty"`
	Author      string   `json:"author,omitempty"`
	PullRequest string   `json:"pull_request,omitempty"`
	// Merged says whether its edits have reached the trunk. It is absent where there are none, or that cannot be told.
	Merged *bool `json:"merged,omitempty"`

	// stamps are those of its edits.
	stamps []string
	// focus has those of its files that the log is about. It is nil if that is all of them.
	focus []string
}

// A Commit holds some of a session's work. SHA is abbreviated or empty if only the session's own output tells of it.
type Commit struct {
	SHA     string `json:"commit_sha"`
	Subject string `json:"subject"`

	// authored is zero until git has told of it.
	authored time.Time
}

// maxLogged bounds the commits that are read for a log.
const maxLogged = 3000

// Log returns the sessions that did something, the most recently active first. If a limit left some out, next leads on to them.
func Log(ctx context.Context, w *workspace.Workspace, request LogRequest) (sessions []Logged, next string, err error) {
	p, err := w.Project(ctx)
	if err != nil {
		return nil, "", err
	}
	t := newTracer(ctx, w, p)
	var credits []*credit
	var inRange map[string]bool
	if request.Range != "" {
		if inRange, credits, err = t.inRange(request.Range); err != nil {
			return nil, "", err
		}
	}
	sessions, next, err = t.log(request, inRange)
	if err == nil && request.Range == "" {
		credits, err = t.creditsFor(sessions)
	}
	if err == nil {
		err = t.addGit(sessions, credits)
	}
	return sessions, next, err
}

// log reads the store's part of a log. It takes only the sessions in only, unless that is nil.
func (t *tracer) log(request LogRequest, only map[string]bool) (sessions []Logged, next string, err error) {
	filter := query.Filter{Project: t.p.ID, Branch: request.Branch}
	switch {
	case request.AllProjects:
		filter.Project = ""
	case !request.AllBranches && request.Branch+request.Range == "":
		// If git fails, the filter shows everything.
		scope, _ := workspace.Visible(t.ctx, t.p)
		filter.Visibility = scope.Visibility
	}
	if err := workspace.Within(&filter, request.Since, request.Until); err != nil {
		return nil, "", err
	}
	var file string
	if request.File != "" {
		file = t.w.FileFilter(t.p.Checkout, request.File)
		if only, err = t.editors(filter, file, only); err != nil {
			return nil, "", err
		}
	}
	sessions, next = []Logged{}, request.After
	for step := cmp.Or(request.Limit, math.MaxInt32-1) + 1; ; {
		lastRows, err := query.LastRows(t.ctx, t.w.Index, filter, next, step)
		for _, last := range lastRows {
			if only == nil || only[last.Session] {
				if request.Limit > 0 && len(sessions) == request.Limit {
					return sessions, next, nil
				}
				inSession := filter
				inSession.Session = last.Session
				s, err := t.logged(inSession, file)
				if err != nil {
					return nil, "", err
				}
				if s.Title != "" || len(s.Files) > 0 {
					sessions = append(sessions, s)
				}
			}
			next = last.ID
		}
		if len(lastRows) < step {
			return sessions, "", err
		}
	}
}

// editors returns the sessions that edited a file, of those in among unless that is nil.
func (t *tracer) editors(filter query.Filter, file string, among map[string]bool) (map[string]bool, error) {
	filter.File, filter.Kinds = file, []index.Kind{index.Edit}
	groups, err := query.Tally(t.ctx, t.w.Index, filter, query.BySession)
	editors := map[string]bool{}
	for _, group := range groups {
		editors[group.Key] = among == nil || among[group.Key]
	}
	return editors, err
}

// editedIn returns the paths that were edited in a file or folder.
func (t *tracer) editedIn(filter query.Filter, file string) (paths []string, err error) {
	filter.File, filter.Kinds = file, []index.Kind{index.Edit}
	groups, err := query.Tally(t.ctx, t.w.Index, filter, query.ByPath)
	for _, group := range groups {
		paths = append(paths, group.Key)
	}
	return paths, err
}

// One returns the work of one session.
func One(ctx context.Context, w *workspace.Workspace, session string) (Logged, error) {
	p, err := w.Project(ctx)
	if err != nil {
		return Logged{}, err
	}
	t := newTracer(ctx, w, p)
	s, err := t.logged(query.Filter{Session: session}, "")
	sessions := []Logged{s}
	credits, creditErr := t.creditsFor(sessions)
	err = cmp.Or(err, creditErr, t.addGit(sessions, credits))
	return sessions[0], err
}

// logged tells of one session, and by its work in a file or folder unless file is empty.
func (t *tracer) logged(filter query.Filter, file string) (s Logged, err error) {
	rows, err := query.Oldest(t.ctx, t.w.Index, filter, math.MaxInt32)
	// A page that the agent fetched is seen on every branch, which does not bring its session there.
	rows = slices.DeleteFunc(rows, func(row index.Row) bool { return row.Rewound || row.Kind == index.Doc })
	if len(rows) == 0 {
		return s, err
	}
	last := rows[len(rows)-1]
	s = Logged{
		ID: last.Session, ShortID: t.w.ShortID(t.ctx, last.Session), Project: last.Project, Branch: last.Branch, Started: rows[0].Time, Ended: last.Time,
		Client: last.Client, Author: last.Author, Commits: []Commit{}, Files: []string{},
	}
	if file != "" {
		if s.focus, err = t.editedIn(filter, file); err != nil {
			return s, err
		}
	}
	s.Outcome, s.LastWords = outcomeOf(rows, s.focus)
	for _, row := range rows {
		if !workspace.IsProjectEdit(row) {
			continue
		}
		// The session's branch is where it last changed something.
		s.Branch, s.stamps = row.Branch, append(s.stamps, row.Stamp)
		if !slices.Contains(s.Files, row.Path) {
			s.Files = append(s.Files, row.Path)
		}
	}
	for _, c := range snapshot.Commits(rows) {
		s.Commits = append(s.Commits, Commit{SHA: c.ID, Subject: c.Subject})
	}
	about, err := t.w.Index.Session(t.ctx, s.ID)
	s.Title, s.PullRequest = snapshot.Title(about, rows), about.PullRequest
	if err == nil && !filter.Since.IsZero() {
		// The rows may begin after the request that names the session.
		s.Title, err = Title(t.ctx, t.w, s.ID)
	}
	return s, err
}

// inRange returns the sessions that wrote a range's commits, or that were held on the topic at its end.
func (t *tracer) inRange(revisions string) (map[string]bool, []*credit, error) {
	if _, err := open(t.ctx, t.w); err != nil {
		return nil, nil, err
	}
	ids, err := t.repo().Range(t.ctx, revisions, maxLogged)
	if err != nil {
		return nil, nil, hint.With(fmt.Errorf("%s is no range of commits here: %w", revisions, err), "write it as for git log, such as main..HEAD")
	}
	credits, err := t.creditAll(ids)
	if err != nil {
		return nil, nil, err
	}
	inRange := map[string]bool{}
	for _, c := range credits {
		for _, s := range c.sessions {
			inRange[s.chief().Session] = true
		}
	}
	// A session that only planned or reviewed has no lines.
	if _, end, ok := strings.Cut(strings.Replace(revisions, "...", "..", 1), ".."); ok && len(credits) > 0 {
		if end == "" || end == "HEAD" {
			end = t.p.Checkout.Branch
		}
		if t.p.Checkout.HasKnown(end) {
			var onTopic []query.Group
			onTopic, err = query.Tally(t.ctx, t.w.Index, query.Filter{Project: t.p.ID, Branch: end, Since: credits[0].Time.Add(-lookBack / 4)}, query.BySession)
			for _, group := range onTopic {
				inRange[group.Key] = true
			}
		}
	}
	return inRange, credits, err
}
