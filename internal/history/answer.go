package history

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/identity"
	"github.com/backtrail-dev/backtrail/internal/sessionid"
	"github.com/backtrail-dev/backtrail/query"
)

// An Answer is one conversation behind some code.
type Answer struct {
	Session string `json:"session_id"`
	// ShortSession is the shortest beginning of the id that no other session has.
	ShortSession string `json:"-"`
	// ID is the edit's row, and Path its file. For a commit that a session only made, ID is the command's row.
	ID   string    `json:"id"`
	Path string    `json:"path"`
	Time time.Time `json:"time"`
	// File is the one that the answer is about, in a folder. Path differs if it was renamed since.
	File string `json:"file,omitempty"`
	// CommitSHA is null for lines that are not committed.
	CommitSHA *string `json:"commit_sha"`
	Subject   string  `json:"subject,omitempty"`
	Turn
	// Passages are the paragraphs of the conversation that share the most words with the lines.
	Passages []Passage `json:"passages,omitempty"`
	// OtherTurns are the session's next largest parts in a file or a commit.
	OtherTurns []OtherTurn `json:"other_turns,omitempty"`
	Match      blame.Match `json:"match"`
	// Lines counts those of the target that it accounts for.
	Lines  int    `json:"lines"`
	Title  string `json:"title"`
	Client string `json:"client,omitempty"`
	Author string `json:"author,omitempty"`

	edit *blame.Edit
	// searchedUntil is the end of the part of the session in which passages are looked for.
	searchedUntil time.Time
}

// An OtherTurn is a further request that left lines in a file or a commit. ID is the row of its largest edit.
type OtherTurn struct {
	ID      string `json:"id"`
	Request string `json:"request"`
	Reply   string `json:"reply,omitempty"`
	Lines   int    `json:"lines"`
}

const (
	// An answer lists up to maxOtherTurns, each with at least minOtherLines.
	maxOtherTurns, minOtherLines = 3, 3
	// maxWithPassage is how many of a file's answers get a passage.
	maxWithPassage = 3
)

func (a Answer) isSameTurn(other Answer) bool {
	return a.Session == other.Session && a.began.Equal(other.began)
}

// answersByTurn gives an answer for each turn behind a range of lines, the surest first.
func (x explainer) answersByTurn(ctx context.Context, found []blame.Attribution, terms termSet) ([]Answer, error) {
	found, err := x.joinByTurn(ctx, found)
	if err != nil {
		return nil, err
	}
	answers := []Answer{}
	for _, a := range found {
		// A guess from the commit names a session, and no turn of it.
		if at := indexOfSession(answers, a.Edit.Session); at >= 0 && a.Match == blame.MatchCommit {
			answers[at].Lines += a.Lines
			continue
		}
		answer, err := x.answer(ctx, a)
		if err != nil {
			return nil, err
		}
		if err := x.addPassages(ctx, &answer, terms, maxPassages); err != nil {
			return nil, err
		}
		answers = append(answers, answer)
	}
	return answers, nil
}

// answersBySession gives an answer for each session behind a file or a commit, the one with the most lines first.
// The answer is the session's largest turn, and lists the requests of the next largest. The first withPassage get a passage.
func (x explainer) answersBySession(ctx context.Context, found []blame.Attribution, withPassage int) ([]Answer, error) {
	found, err := x.joinByTurn(ctx, found)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(found, func(a, b blame.Attribution) int { return b.Lines - a.Lines })
	answers := []Answer{}
	for _, a := range found {
		if at := indexOfSession(answers, a.Edit.Session); at >= 0 {
			if err := x.addOtherTurn(ctx, &answers[at], a); err != nil {
				return nil, err
			}
			continue
		}
		answer, err := x.answer(ctx, a)
		if err != nil {
			return nil, err
		}
		// A commit or a file is often a small part of its turn, whose reply is about the rest.
		if a.Match == blame.MatchCommit {
			err = x.addPassages(ctx, &answer, termsOfEdit(a.Edit), maxPassages)
		} else if len(answers) < withPassage {
			err = x.addPassages(ctx, &answer, termsOfEdit(a.Edit), 1)
		}
		if err != nil {
			return nil, err
		}
		answers = append(answers, answer)
	}
	slices.SortStableFunc(answers, func(a, b Answer) int { return b.Lines - a.Lines })
	return answers, nil
}

func indexOfSession(answers []Answer, session string) int {
	return slices.IndexFunc(answers, func(a Answer) bool { return a.Session == session })
}

func (x explainer) addOtherTurn(ctx context.Context, answer *Answer, a blame.Attribution) error {
	answer.Lines += a.Lines
	if a.Lines < minOtherLines || len(answer.OtherTurns) == maxOtherTurns {
		return nil
	}
	turn, err := TurnOf(ctx, x.w, a.Edit.Row)
	if err != nil {
		return err
	}
	// Turns that began with "go on" share one request.
	if at := slices.IndexFunc(answer.OtherTurns, func(o OtherTurn) bool { return o.Request == turn.Request }); at >= 0 {
		answer.OtherTurns[at].Lines += a.Lines
	} else if turn.Request != answer.Request {
		answer.OtherTurns = append(answer.OtherTurns, OtherTurn{a.Edit.ID, turn.Request, turn.Reply, a.Lines})
	}
	return nil
}

// joinByTurn leaves one attribution for each turn: its surest edit, with the lines of all.
// The surest come first, and then those with the most lines.
func (x explainer) joinByTurn(ctx context.Context, found []blame.Attribution) (joined []blame.Attribution, err error) {
	if len(found) < 2 {
		return found, nil
	}
	order := func(a, b blame.Attribution) int { return cmp.Or(a.Match.Compare(b.Match), b.Lines-a.Lines) }
	slices.SortStableFunc(found, order)
	edits := make([]index.Row, len(found))
	for i, a := range found {
		edits[i] = a.Edit.Row
	}
	prompts, err := query.Turns(ctx, x.w.Index, edits, index.Prompt)
	if err != nil {
		return nil, fmt.Errorf("find the edits' prompts: %w", err)
	}
	indexOfTurn := map[string]int{}
	for i, a := range found {
		turn := a.Edit.Session
		if len(prompts[i]) > 0 {
			turn = prompts[i][0].ID
		}
		if at, isKnown := indexOfTurn[turn]; isKnown {
			joined[at].Lines += a.Lines
			continue
		}
		indexOfTurn[turn] = len(joined)
		joined = append(joined, a)
	}
	slices.SortStableFunc(joined, order)
	return joined, nil
}

func (x explainer) answer(ctx context.Context, a blame.Attribution) (answer Answer, err error) {
	edit := a.Edit
	answer = Answer{
		Session: edit.Session, ShortSession: sessionid.Short(ctx, x.w.Index, edit.Session), ID: edit.ID, Path: edit.Path, Time: edit.Time,
		Subject: a.Commit.Subject, Match: a.Match, Lines: a.Lines, Client: edit.Client, Author: edit.Author, edit: edit,
	}
	if a.Commit.ID != "" {
		answer.CommitSHA = &a.Commit.ID
	}
	if slices.Contains(x.blamer.Repo().ShallowEdges(), a.Commit.ID) {
		answer.Subject = "(this commit or an earlier one, which the shallow clone lacks)"
	}
	answer.Turn, err = TurnOf(ctx, x.w, edit.Row)
	if err != nil {
		return answer, err
	}
	answer.searchedUntil = answer.ended
	if a.Match == blame.MatchCommit && a.Commit.AuthorTime.Add(blame.ClockSlack).After(answer.ended) {
		// Lines that no edit added may be from any turn before their commit.
		answer.searchedUntil = a.Commit.AuthorTime.Add(blame.ClockSlack)
	}
	answer.Title, err = identity.Title(ctx, x.w.Index, edit.Session)
	return answer, err
}
