package pullrequest

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/query"
)

type turn struct {
	conversation.Turn
	request Request
	// agreesTo is the row of the request's AgreesTo.
	agreesTo string
	edits    []index.Row
	// written has every line that an edit added, and change is what the edits come to.
	written, change lines.Set
}

func (t *turn) began() time.Time { return t.Rows[0].Time }

// branch is where the turn last edited, or else where it began.
func (t *turn) branch() string {
	if len(t.edits) > 0 {
		return t.edits[len(t.edits)-1].Branch
	}
	return t.Rows[0].Branch
}

// period returns when work on the branch may have been for this pull request. until is zero while it is open.
func (k *work) period() (since, until time.Time) {
	since = time.Now()
	for _, c := range k.commits {
		if c.AuthorTime.Before(since) {
			since = c.AuthorTime
		}
	}
	if since = since.Add(-blame.Week); since.Before(k.since) {
		since = k.since
	}
	if k.merge.ID != "" {
		until = k.merge.Time.Add(time.Second)
	}
	return since, until
}

func (k *work) lastCommit() (last time.Time) {
	for _, c := range k.commits {
		if c.Time.After(last) {
			last = c.Time
		}
	}
	return last
}

// isTooLate reports whether a turn began too long after the last commit to have lines in it, even if the clocks differ.
func (k *work) isTooLate(t *turn) bool { return t.began().After(k.lastCommit().Add(blame.ClockSlack)) }

// candidates returns the sessions that wrote or made a commit, or ran on the branch.
func (k *work) candidates(ctx context.Context) ([]string, error) {
	var ids []string
	for _, c := range k.commits {
		ids = append(ids, c.ID)
	}
	commits, err := k.blamer.Commits(ctx, ids)
	if err != nil {
		return nil, err
	}
	sessions, err := k.blamer.SessionsOf(ctx, commits)
	if err != nil {
		return nil, err
	}
	if k.branch != "" {
		filter := query.Filter{Project: k.blamer.Project.ID, Branch: k.branch, InSession: true}
		filter.Since, filter.Until = k.period()
		groups, err := query.Tally(ctx, k.w.Index, filter, query.BySession)
		if err != nil {
			return nil, err
		}
		for _, group := range groups {
			sessions[group.Key] = true
		}
	}
	return slices.Sorted(maps.Keys(sessions)), nil
}

func (k *work) findTurns(ctx context.Context) error {
	if len(k.commits) == 0 {
		return nil
	}
	sessions, err := k.candidates(ctx)
	if err != nil {
		return err
	}
	bySession, err := k.readTurns(ctx, sessions)
	if err != nil {
		return err
	}
	if k.branch == "" && k.merge.ID != "" {
		// A squash does not name its branch, but the edits that it holds do.
		if k.branch = k.onlyBranchOf(slices.Concat(bySession...)); k.branch != "" {
			earlier, err := k.resolver.mergesOf(ctx, k.branch)
			if err != nil {
				return err
			}
			k.since = k.timeBefore(earlier)
			return k.findTurns(ctx)
		}
	}
	if err := k.findTopics(slices.Concat(bySession...)); err != nil {
		return err
	}
	for _, turns := range bySession {
		k.turns = append(k.turns, k.choose(turns)...)
	}
	slices.SortStableFunc(k.turns, func(a, b *turn) int { return a.began().Compare(b.began()) })
	return nil
}

func (k *work) readTurns(ctx context.Context, sessions []string) (bySession [][]*turn, err error) {
	isOutside := func(row index.Row) bool {
		return row.Rewound || row.Project != k.blamer.Project.ID && !conversation.IsPrompt(row)
	}
	for _, session := range sessions {
		if k.rows[session] == nil {
			if k.rows[session], err = query.Oldest(ctx, k.w.Index, query.Filter{Session: session}, math.MaxInt32); err != nil {
				return nil, err
			}
		}
		forgotten, err := k.w.Index.ForgottenAt(ctx, session, index.Prompt)
		if err != nil {
			return nil, err
		}
		conversation.MarkGaps(k.rows[session], forgotten)
		bySession = append(bySession, k.turnsOf(lists.Without(conversation.ByCause(k.rows[session], forgotten), isOutside)))
	}
	return bySession, nil
}

func (k *work) turnsOf(rows []index.Row) (turns []*turn) {
	talk := conversation.Split(rows)
	for i, whole := range talk {
		first := whole.Rows[0]
		t := &turn{Turn: whole, edits: k.editsOf(whole)}
		// A prompt that is not known has no ID, and the row after it stands for the turn.
		id := cmp.Or(first.ID, whole.Rows[min(1, len(whole.Rows)-1)].ID)
		t.request = Request{ID: id, Session: first.Session, Time: first.Time, Author: first.Author}
		if whole.Prompt != nil {
			t.request.Text = whole.Prompt.Text
		}
		if asked := talk.Request(i); asked.Consent != nil && asked.Prompt != nil {
			t.request.AgreesTo, t.agreesTo = asked.Prompt.Text, asked.Prompt.ID
		}
		for _, edit := range t.edits {
			change := conversation.ChangeOf(edit)
			t.written, t.change = t.written.With(change.Added()), t.change.Then(change)
		}
		t.request.Files = conversation.Files(t.edits)
		t.request.FilesEdited = len(t.request.Files)
		turns = append(turns, t)
	}
	return turns
}

// editsOf leaves out what a turn that edited on the pull request's branch did on others, unless the commits have it.
func (k *work) editsOf(t conversation.Turn) []index.Row {
	edits := t.Edits()
	if k.branch == "" || !slices.ContainsFunc(edits, func(edit index.Row) bool { return edit.Branch == k.branch }) {
		return edits
	}
	return lists.Without(edits, func(edit index.Row) bool {
		return edit.Branch != k.branch && conversation.ChangeOf(edit).Shared(k.changed) == 0
	})
}

// choose returns those of a session's turns that ran on the branch, whose work the commits hold, or that made a commit.
// With them go the turns without edits on either side, as long as those are on the same branch and before the last commit.
func (k *work) choose(turns []*turn) (chosen []*turn) {
	since, until := k.period()
	isChosen := make([]bool, len(turns))
	for i, t := range turns {
		isOnBranch := k.isOnBranch(t) && !t.began().Before(since) && (until.IsZero() || t.began().Before(until))
		if !isOnBranch && (k.isTooLate(t) || !k.holds(t)) {
			isChosen[i] = isChosen[i] || len(t.edits) == 0 && k.wasMadeBy(t)
			continue
		}
		isChosen[i] = true
		for _, step := range []int{-1, 1} {
			for j := i + step; !isOnBranch && j >= 0 && j < len(turns); j += step {
				if near := turns[j]; len(near.edits) > 0 || near.branch() != t.branch() || k.isTooLate(near) {
					break
				}
				isChosen[j] = true
			}
		}
	}
	for i, t := range turns {
		if isChosen[i] {
			chosen = append(chosen, t)
		}
	}
	return chosen
}

// holds reports whether the commits have a significant share of a turn's work. A line or two may match by chance.
func (k *work) holds(t *turn) bool {
	own := t.change.Added()
	if len(own) == 0 {
		own = t.change
	}
	return len(own) > 0 && lines.IsSignificantShare(own.Shared(k.changed), len(own))
}

func (k *work) wasMadeBy(t *turn) bool {
	for _, command := range blame.CommitCommands(t.Rows) {
		for _, c := range k.commits {
			if command.Made(c.Header) {
				return true
			}
		}
	}
	return false
}
