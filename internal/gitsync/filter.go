package gitsync

import (
	"math"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/mask"
	"github.com/backtrail-dev/backtrail/internal/proof"
	"github.com/backtrail-dev/backtrail/internal/secrets"
	"github.com/backtrail-dev/backtrail/query"
)

// A filter says what one level lets out. All that is sent passes through its release methods.
type filter struct {
	level Level
	proof *proof.Proof
	mask  mask.Mask
	// chosen holds the rows that the level pushed lets out, by their IDs, and titled the sessions whose titles it does.
	chosen map[string]index.Row
	titled map[string]bool
	// missing holds for each session the times of the prompts that it keeps back.
	missing map[string][]time.Time
	// described holds what that level has said of each session before.
	described map[string]index.Session
}

func (t *team) newFilter(r *Remote, b base, p *proof.Proof) (*filter, error) {
	f := &filter{
		level: r.Level, proof: p, mask: mask.New(secrets.NewFinder(t.w.Store).Of(t.p.Checkout)),
		chosen: map[string]index.Row{}, titled: map[string]bool{}, described: map[string]index.Session{},
		missing: map[string][]time.Time{},
	}
	if !r.Level.needsProof() {
		return f, nil
	}
	branches, err := t.branchNames()
	if err != nil {
		return nil, err
	}
	f.mask.HideBranches(slices.DeleteFunc(branches, func(name string) bool { return p.Branches[name] }))
	if r.Level == Pushed {
		err = t.choosePushed(f, r, b)
	}
	return f, err
}

// branchNames returns the clone's branches, and those that rows were recorded on.
func (t *team) branchNames() ([]string, error) {
	names, err := t.w.Index.Column(t.ctx, "SELECT DISTINCT branch FROM work WHERE project = ? AND worktree <> ?", t.p.ID,
		ancestry.Elsewhere)
	if err != nil || t.p.Checkout.GitDir == "" {
		return names, err
	}
	inClone, err := t.repo().BranchNames(t.ctx)
	return append(names, inClone...), err
}

// choosePushed applies the rule to each session with an edit. Rows that only the remote has count as its rows too.
func (t *team) choosePushed(f *filter, r *Remote, b base) error {
	carried, wasSent := map[string][]index.Row{}, map[string]bool{}
	err := t.eachSegment(b, func(s segment) error {
		rows := slices.DeleteFunc(s.rows, func(row index.Row) bool { return !slices.Contains(proof.Kinds(), row.Kind) })
		if b.isSigned() && b.Level == Pushed {
			for _, row := range rows {
				wasSent[row.ID], f.described[row.Session] = true, s.sessions[row.Session]
			}
		}
		absent, err := t.findAbsent(r, b, rows)
		for _, row := range absent.carried {
			carried[row.Session] = append(carried[row.Session], row)
		}
		return err
	})
	if err != nil {
		return err
	}
	groups, err := query.Tally(t.ctx, t.w.Index, query.Filter{Project: t.p.ID, Own: true, Kinds: []index.Kind{index.Edit}}, query.BySession)
	if err != nil {
		return err
	}
	for _, group := range groups {
		carried[group.Key] = slices.Clip(carried[group.Key])
	}
	delete(carried, "")
	isBehind, branches := t.ancestryCheck(), proof.NewBranches(t.ctx, t.w.Index, t.p)
	topics, err := t.p.Topics()
	if err != nil {
		return err
	}
	for id, rows := range carried {
		session, err := t.sessionWith(id, rows, f.mask)
		if err != nil {
			return err
		}
		session.WasSent, session.IsBehind, session.TipOf, session.Topics = wasSent, isBehind, t.repo().TipOf, topics
		session.Branches = branches
		choice := f.proof.Choose(session)
		f.titled[id], f.missing[id] = choice.HasTitle, choice.MissingPrompts
		for _, row := range choice.Rows {
			f.chosen[row.ID] = row
		}
	}
	return branches.Err
}

// ancestryCheck returns a function that says whether a commit is another or behind it. If git cannot answer, it is not.
func (t *team) ancestryCheck() func(commit, later string) bool {
	known := map[[2]string]bool{}
	return func(commit, later string) bool {
		pair := [2]string{commit, later}
		if _, isKnown := known[pair]; !isKnown {
			known[pair] = commit == later || t.repo().IsBehind(t.ctx, commit, later)
		}
		return known[pair]
	}
}

// sessionWith returns a session's stored rows together with some more.
func (t *team) sessionWith(id string, more []index.Row, m mask.Mask) (s proof.Session, err error) {
	s.Project = t.p.ID
	filter := query.Filter{Session: id, Own: true, Kinds: proof.Kinds()}
	rows, err := query.Oldest(t.ctx, t.w.Index, filter, math.MaxInt32)
	if err == nil && slices.ContainsFunc(rows, func(row index.Row) bool { return row.Agent != "" && row.Kind == index.Edit }) {
		// The other kinds show when a subagent began.
		filter.Kinds = nil
		rows, err = query.Oldest(t.ctx, t.w.Index, filter, math.MaxInt32)
	}
	if err != nil {
		return s, err
	}
	rows = append(rows, more...)
	slices.SortStableFunc(rows, func(a, b index.Row) int { return a.Time.Compare(b.Time) })
	forgotten, err := t.w.Index.ForgottenAt(t.ctx, id, index.Prompt)
	if err != nil {
		return s, err
	}
	for _, row := range proof.Relevant(rows, forgotten) {
		// The rule must see each line as it would be sent.
		s.Rows = append(s.Rows, m.Clean(row))
	}
	s.GapUntil, err = t.w.Index.GapUntil(t.ctx, id)
	return s, err
}

// release returns the rows that may go out, as they may.
func (f *filter) release(rows []index.Row) (released []index.Row) {
	for _, row := range rows {
		switch chosen, isChosen := f.chosen[row.ID]; {
		case f.level == All, f.level != None && row.Kind == index.Note:
			row = f.mask.Clean(row)
		case isChosen:
			row = chosen
		default:
			continue
		}
		if row.Kind != index.Edit {
			row.Text = f.mask.WithoutBranches(row.Text)
		}
		row.Worktree, row.Branch = "", f.releaseBranch(row.Branch)
		released = append(released, row)
	}
	return released
}

func (f *filter) releaseBranch(name string) string {
	if f.level == All || f.proof.Branches[name] {
		return name
	}
	return ""
}

func (f *filter) releaseSession(id string, about index.Session) index.Session {
	about.Folder = ""
	about.MissingPrompts = slices.Concat(about.MissingPrompts, f.missing[id])
	slices.SortFunc(about.MissingPrompts, time.Time.Compare)
	about.MissingPrompts = slices.CompactFunc(about.MissingPrompts, time.Time.Equal)
	about.Title = f.mask.WithoutBranches(f.mask.Clean(index.Row{Text: about.Title}).Text)
	if f.level == All || f.titled[id] {
		return about
	}
	if before := f.described[id]; about.Title != before.Title {
		about.Title, about.TitledByUser = "", false
	}
	if before := f.described[id]; about.PullRequest != before.PullRequest {
		about.PullRequest = ""
	}
	return about
}

// releaseRecords takes out of the git work what the remote's commits do not show.
func (f *filter) releaseRecords(records []ancestry.Record) []ancestry.Record {
	if f.level == All {
		return records
	}
	for i, record := range records {
		records[i] = record.Keeping(func(hashes []byte) []byte { return lines.FromBytes(hashes).Filter(f.proof.Holds).Bytes() })
		records[i].Branch = f.releaseBranch(record.Branch)
	}
	return records
}
