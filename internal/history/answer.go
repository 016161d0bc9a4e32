package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/query"
)

// How an answer is tied to its target, the surest first.
const (
	MatchLine   = "line"   // the edit wrote that line
	MatchNear   = "near"   // the line is too short to tell, and the edit wrote the nearest that is not
	MatchMoved  = "moved"  // the edit wrote the lines in another file, from which they were moved
	MatchCommit = "commit" // the session wrote much of the commit, and maybe not that line
)

var matches = []string{MatchLine, MatchNear, MatchMoved, MatchCommit}

// An Answer is one conversation behind some code.
type Answer struct {
	Session string `json:"session_id"`
	// ShortSession is as much of the id as tells it from the others.
	ShortSession string `json:"-"`
	// ID is the edit's row, and Path its file.
	ID   string    `json:"id"`
	Path string    `json:"path"`
	Time time.Time `json:"time"`
	// CommitSHA is null for lines that are not committed.
	CommitSHA *string `json:"commit_sha"`
	Subject   string  `json:"subject,omitempty"`
	Turn
	// Passages are what in the conversation comes closest to the lines.
	Passages []Passage `json:"passages,omitempty"`
	// OtherTurns are the session's next largest parts in a file or a commit.
	OtherTurns []OtherTurn `json:"other_turns,omitempty"`
	Match      string      `json:"match"`
	// Lines counts those of the target that it accounts for.
	Lines  int    `json:"lines"`
	Title  string `json:"title"`
	Client string `json:"client,omitempty"`
	Author string `json:"author,omitempty"`
}

func (a Answer) isSameTurn(other Answer) bool {
	return a.Session == other.Session && a.began.Equal(other.began)
}

// An attribution ties some lines of a target to an edit.
type attribution struct {
	*edit
	credit *credit
	match  string
	lines  int
	// subject is nil unless passages are wanted.
	subject *subject
	// isGuess is set for lines of a range that the edit did not write.
	isGuess bool
}

// answers tells of each turn behind some lines, by its surest edit with the most of them.
func (t *tracer) answers(found []attribution) ([]Answer, error) {
	found, err := t.byTurn(found)
	if err != nil {
		return nil, err
	}
	answers := []Answer{}
	for _, a := range found {
		// A guess from the commit names a session, and no turn of it.
		at := slices.IndexFunc(answers, func(told Answer) bool { return told.Session == a.Session })
		if at >= 0 && a.match == MatchCommit {
			answers[at].Lines += a.lines
			continue
		}
		answer, err := t.answer(a)
		if err != nil {
			return nil, err
		}
		answers = append(answers, answer)
	}
	return answers, nil
}

// byTurn joins the attributions of each turn. The surest come first, and then those with the most lines.
func (t *tracer) byTurn(found []attribution) (joined []attribution, err error) {
	if len(found) < 2 {
		return found, nil
	}
	order := func(a, b attribution) int {
		return cmp.Or(slices.Index(matches, a.match)-slices.Index(matches, b.match), b.lines-a.lines)
	}
	slices.SortStableFunc(found, order)
	rows := make([]index.Row, len(found))
	for i, a := range found {
		rows[i] = a.Row
	}
	prompts, err := query.Turns(t.ctx, t.w.Index, rows, index.Prompt)
	if err != nil {
		return nil, err
	}
	places := map[string]int{}
	for i, a := range found {
		turn := a.Session
		if len(prompts[i]) > 0 {
			turn = prompts[i][0].ID
		}
		if at, isKnown := places[turn]; isKnown {
			joined[at].lines += a.lines
		} else {
			places[turn], joined = len(joined), append(joined, a)
		}
	}
	slices.SortStableFunc(joined, order)
	return joined, nil
}

func (t *tracer) answer(a attribution) (answer Answer, err error) {
	answer = Answer{
		Session: a.Session, ShortSession: t.w.ShortID(t.ctx, a.Session), ID: a.ID, Path: a.Path, Time: a.Time,
		Subject: a.credit.Subject, Match: a.match, Lines: a.lines, Client: a.Client, Author: a.Author,
	}
	if a.credit.ID != "" {
		answer.CommitSHA = &a.credit.ID
	}
	if answer.Turn, err = TurnOf(t.ctx, t.w, a.Row); err != nil {
		return answer, err
	}
	switch {
	case a.isGuess:
		err = t.guessTurn(&answer, a)
	case a.subject != nil:
		answer.Passages, err = t.passagesOn(a.subject, a.Row, answer.Turn)
	}
	if err != nil {
		return answer, err
	}
	answer.Title, err = Title(t.ctx, t.w, a.Session)
	return answer, err
}
