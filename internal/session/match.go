package session

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
	"github.com/backtrail-dev/backtrail/internal/sessionid"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A Match is a session that was asked for.
type Match struct {
	Listed
	// Snippet is from its best hit, and At is that hit's time. A session that was found otherwise has neither.
	Snippet string
	At      time.Time
}

// Matches are the sessions that some words or an id mean, best first.
type Matches struct {
	Sessions []Match
	// IsByID is set if the words were one session's id. IsWeak is set if nothing matches well.
	IsByID, IsWeak bool
	Corrections    []query.Correction
	// Unknown are the words that no row holds.
	Unknown []string
}

const (
	maxMatches = 20
	// searchedHits is enough for that many sessions, most of the time.
	searchedHits = 100
)

// A Matcher finds sessions on every branch. It keeps what it has learned of them, since it is asked again at each key.
type Matcher struct {
	w      *workspace.Workspace
	filter query.Filter
	known  map[string]Listed
}

// NewMatcher returns one for this project, or for all.
func NewMatcher(ctx context.Context, w *workspace.Workspace, allProjects bool) (*Matcher, error) {
	filter, err := w.ProjectFilter(ctx, allProjects)
	filter.InSession = true
	return &Matcher{w, filter, map[string]Listed{}}, err
}

// Match returns the sessions for an id or for words. For neither, it returns the latest.
func (m *Matcher) Match(ctx context.Context, words string) (found Matches, err error) {
	id, err := m.byID(ctx, strings.Trim(words, " *"))
	switch {
	case err != nil:
		return found, err
	case id != "":
		listed, err := describe(ctx, m.w, "", []string{id})
		if err != nil {
			return found, err
		}
		return Matches{Sessions: []Match{{Listed: listed[0]}}, IsByID: true}, nil
	case strings.TrimSpace(words) == "":
		err = m.addLatest(ctx, &found)
	default:
		err = m.addByWords(ctx, words, &found)
	}
	if err != nil {
		return found, fmt.Errorf("look for sessions: %w", err)
	}
	return found, m.describe(ctx, found.Sessions)
}

var uuid = regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-`)

// minID is the length below which a word, such as "add", is not taken for the beginning of an id.
const minID = 6

// byID returns "" for a word that is to be searched for.
func (m *Matcher) byID(ctx context.Context, word string) (string, error) {
	if word == "" || m.w.Index.HasSession(ctx, word) {
		return word, nil
	}
	if len(word) < minID {
		return "", nil
	}
	id, err := sessionid.Find(ctx, m.w.Index, word)
	if errors.Is(err, sessionid.ErrUnknown) && !uuid.MatchString(word) {
		return "", nil
	}
	return id, err
}

func (m *Matcher) addLatest(ctx context.Context, found *Matches) error {
	groups, err := query.Tally(ctx, m.w.Index, m.filter, query.BySession)
	for _, group := range groups {
		found.add(group.Key, query.Hit{})
	}
	return err
}

// addByWords puts the sessions whose titles hold the words before those that only speak of them.
func (m *Matcher) addByWords(ctx context.Context, words string, found *Matches) error {
	result, err := query.Search(ctx, m.w.Index, words, m.filter, searchedHits)
	if err != nil {
		return err
	}
	titled, err := query.Titled(ctx, m.w.Index, words, m.filter)
	for _, id := range titled {
		found.add(id, query.Hit{})
	}
	if len(titled) == 0 {
		found.IsWeak, found.Corrections, found.Unknown = result.IsWeak, result.Corrections, result.Unknown
	}
	for _, hit := range result.Hits {
		found.add(hit.Session, hit)
	}
	return err
}

func (found *Matches) add(id string, hit query.Hit) {
	if len(found.Sessions) < maxMatches && !slices.ContainsFunc(found.Sessions, func(m Match) bool { return m.ID == id }) {
		match := Match{Snippet: hit.Snippet, At: hit.Time}
		match.ID = id
		found.Sessions = append(found.Sessions, match)
	}
}

func (m *Matcher) describe(ctx context.Context, matches []Match) error {
	var unknown []string
	for _, match := range matches {
		if _, isKnown := m.known[match.ID]; !isKnown {
			unknown = append(unknown, match.ID)
		}
	}
	listed, err := describe(ctx, m.w, m.filter.Project, unknown)
	if err != nil {
		return err
	}
	for i, id := range unknown {
		m.known[id] = listed[i]
	}
	for i, match := range matches {
		matches[i].Listed = m.known[match.ID]
	}
	return nil
}

// previewedRows fills a tall terminal.
const previewedRows = 40

// Preview returns what was said in a session, from the turn that matched or else from its start.
func (m *Matcher) Preview(ctx context.Context, match Match) ([]rowjson.Row, error) {
	filter := query.Filter{Session: match.ID, MainAgent: true, Kinds: []index.Kind{index.Prompt}}
	var since time.Time
	if !match.At.IsZero() {
		filter.Until = match.At.Add(time.Millisecond)
		prompts, err := query.Newest(ctx, m.w.Index, filter, 1)
		if err != nil {
			return nil, err
		}
		if len(prompts) > 0 {
			since = prompts[0].Time
		}
	}
	filter.Since, filter.Until = since, time.Time{}
	filter.Kinds = []index.Kind{index.Prompt, index.Answer, index.Plan, index.Reply}
	rows, err := query.Oldest(ctx, m.w.Index, filter, previewedRows)
	return rowjson.List(rows), err
}
