package reach

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

const (
	// maxCommits bounds the history that is listed. Of a session from before that, nothing is said.
	maxCommits = 50_000
	// dateSlack is how long before a session the listing begins. git stops at an older commit, whose date may be wrong.
	dateSlack = 7 * 24 * time.Hour
	// nextCommits is how many commits after a session's start are read whatever files they change,
	// since one of its files may have been renamed before it was committed.
	nextCommits = 30
)

// A scan brings some sessions' entries up to date with one clone.
type scan struct {
	blamer *blame.Blamer
	repo   git.Repo
	trunks []ancestry.Trunk
	graph  git.Graph
	// knownSince is the time before which the clone's history is cut off or was not listed.
	knownSince time.Time
}

// A job is one session in a scan.
type job struct {
	*work
	entry *entry
	// unread are the commits since its start that it has not been compared with.
	unread map[string]bool
	// hasMissed is set if one of those could not be read whole.
	hasMissed bool
}

// inClone returns the reach of sessions, which are given with the versions of their rows.
func inClone(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, versions map[string]string) (map[string]Reach, error) {
	s := &scan{blamer: blame.New(w, p), repo: p.Checkout.Repo(), trunks: p.Checkout.Trunks(ctx)}
	tips, err := s.repo.Tips(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the branches: %w", err)
	}
	c := newCache(w.Index, s.repo, tips, s.trunks)
	entries, err := c.read(ctx, versions)
	if err != nil {
		return nil, err
	}
	reaches := map[string]Reach{}
	var jobs []*job
	for session, e := range entries {
		if e.refs == c.refs {
			reaches[session] = e.Reach
			continue
		}
		work, err := readWork(ctx, w.Index, p.ID, session)
		if err != nil {
			return reaches, err
		}
		jobs = append(jobs, &job{work: work, entry: e})
	}
	if err := s.run(ctx, tips, lists.Without(jobs, func(j *job) bool { return j.began.IsZero() })); err != nil {
		return reaches, err
	}
	for _, j := range jobs {
		reaches[j.session] = j.entry.Reach
	}
	// A store that is locked or read-only only costs the next call time.
	_ = c.write(ctx, jobs)
	return reaches, nil
}

func (s *scan) run(ctx context.Context, tips []string, jobs []*job) (err error) {
	if len(jobs) == 0 {
		return nil
	}
	oldest := slices.MinFunc(jobs, func(a, b *job) int { return a.began.Compare(b.began) })
	s.graph, err = s.repo.GraphSince(ctx, tips, oldest.began.Add(-dateSlack), maxCommits)
	if err != nil {
		return fmt.Errorf("list the commits: %w", err)
	}
	s.findCutOff()
	ids, err := s.worthReading(ctx, jobs)
	if err != nil {
		return fmt.Errorf("find the commits of the sessions' files: %w", err)
	}
	edges := s.repo.ShallowEdges()
	err = s.blamer.EachCommit(ctx, ids, func(commit *blame.Commit) {
		for _, j := range jobs {
			j.compare(commit, slices.Contains(edges, commit.ID))
		}
	})
	if err != nil {
		return err
	}
	return s.conclude(ctx, jobs)
}

func (s *scan) findCutOff() {
	if len(s.graph.Commits) == maxCommits {
		s.knownSince = s.graph.Commits[0].Time
	}
	for _, edge := range s.repo.ShallowEdges() {
		if commit, found := s.graph.Find(edge); found && commit.Time.After(s.knownSince) {
			s.knownSince = commit.Time
		}
	}
}

// worthReading finds each job's unread commits, and returns those of them that may have a session's lines.
func (s *scan) worthReading(ctx context.Context, jobs []*job) ([]string, error) {
	isRead := map[string]map[string]bool{}
	unread, wanted, paths := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, j := range jobs {
		if isRead[j.entry.refs] == nil {
			isRead[j.entry.refs] = s.graph.Behind(j.entry.readTips)
		}
		j.unread = map[string]bool{}
		since := s.commitsSince(j.began)
		for i, id := range since {
			if !isRead[j.entry.refs][id] && len(j.paths) > 0 {
				j.unread[id], unread[id] = true, true
				wanted[id] = wanted[id] || i < nextCommits
			}
		}
		for _, path := range j.paths {
			paths[path] = true
		}
	}
	touching, err := s.repo.Touching(ctx, slices.Collect(maps.Keys(unread)), slices.Collect(maps.Keys(paths)))
	for _, id := range touching {
		wanted[id] = true
	}
	return lists.Keep(s.commitsSince(time.Time{}), func(id string) bool { return wanted[id] }), err
}

// commitsSince leaves out merges, which add no lines of their own.
func (s *scan) commitsSince(since time.Time) (ids []string) {
	since = since.Add(-blame.ClockSlack)
	for _, commit := range s.graph.Commits {
		if len(commit.Parents) < 2 && !commit.Time.Before(since) {
			ids = append(ids, commit.ID)
		}
	}
	return ids
}

// compare makes a commit one of the session's carriers if it is one.
// The commit at the edge of a shallow clone seems to add all that came before it, so it is nobody's own.
func (j *job) compare(commit *blame.Commit, isEdge bool) {
	if !j.unread[commit.ID] {
		return
	}
	j.hasMissed = j.hasMissed || commit.IsIncomplete
	carrier := Carrier{ID: commit.ID}
	carrier.Lines, carrier.Renamed = j.linesIn(commit)
	session, branch := splitPart(j.session)
	carrier.IsOwn = commit.HasSession(session) && !isEdge && (branch == "" || len(carrier.Lines) > 0)
	if len(carrier.Lines) > 0 || carrier.IsOwn {
		j.entry.Carriers = append(lists.Without(j.entry.Carriers, func(c Carrier) bool { return c.ID == commit.ID }), carrier)
	}
}
