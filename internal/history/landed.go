package history

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// hasEdits reports whether git can know anything of a session.
func (t *tracer) hasEdits(s Logged) bool {
	return s.Project == t.p.ID && len(s.stamps) > 0 && t.p.Checkout.Head != ""
}

// creditsFor credits the commits that may hold some sessions' work.
func (t *tracer) creditsFor(sessions []Logged) ([]*credit, error) {
	var times []time.Time
	var paths []string
	for _, s := range sessions {
		if t.hasEdits(s) {
			times, paths = append(times, s.Started.Add(-clockSlack), s.Ended.Add(lookBack/2)), append(paths, s.Files...)
		}
	}
	if len(times) == 0 {
		return nil, nil
	}
	if len(paths) > maxFiles {
		// So many would not narrow the search.
		paths = nil
	}
	ids, err := t.repo().Between(t.ctx, slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare), paths, maxLogged)
	if err != nil {
		return nil, err
	}
	return t.creditAll(ids)
}

// addGit gives this project's sessions their commits, and says whether they merged.
func (t *tracer) addGit(sessions []Logged, credits []*credit) (err error) {
	for i := range sessions {
		if s := &sessions[i]; t.hasEdits(*s) && err == nil {
			s.addCommits(credits)
			s.Merged, err = t.merged(s.stamps)
			if s.Merged != nil && t.isDoubtful(*s) {
				s.Merged = nil
			}
			s.dropOutOfFocus(credits)
		}
	}
	return err
}

// isDoubtful reports whether a session's commits and files belie what its stamps say of its merging.
func (t *tracer) isDoubtful(s Logged) bool {
	if *s.Merged {
		// A branch may merge without what was only tried out on it.
		return !t.leftAnything(s)
	}
	// Stamps learn of a commit when the turn ends, and a turn that was killed never does.
	return len(s.Commits) > 0 && slices.ContainsFunc(s.stamps, ancestry.IsProvisional) && t.p.Checkout.IsTrunk(s.Branch)
}

// leftAnything reports whether a session has a commit, or a file that is still there.
func (t *tracer) leftAnything(s Logged) bool {
	exists := func(path string) bool { return workspace.Exists(filepath.Join(t.p.Checkout.Root, path)) }
	return len(s.Commits) > 0 || slices.ContainsFunc(s.Files, exists)
}

// merged says whether most of the edits with some stamps have reached the trunk, or nil if that cannot be told.
func (t *tracer) merged(stamps []string) (isMerged *bool, err error) {
	if len(stamps) == 0 || slices.Contains(stamps, "") || t.p.Checkout.Head == "" {
		return nil, nil
	}
	if t.isOnTrunk == nil {
		if t.isOnTrunk, err = t.p.Merged(t.ctx); err != nil {
			return nil, err
		}
	}
	left := slices.DeleteFunc(slices.Clone(stamps), t.isOnTrunk)
	return new(2*len(left) < len(stamps)), nil
}

func (s *Logged) addCommits(credits []*credit) {
	for _, c := range credits {
		// A commit that was rebased or picked keeps its subject and its author's time, and is told once.
		at := slices.IndexFunc(s.Commits, func(made Commit) bool {
			return made.Subject == c.Subject && (made.authored.IsZero() || made.authored.Equal(c.Time))
		})
		switch {
		case !c.names(s.ID):
		case at >= 0:
			s.Commits[at] = Commit{c.ID, c.Subject, c.Time}
		default:
			s.Commits = append(s.Commits, Commit{c.ID, c.Subject, c.Time})
		}
	}
}

// dropOutOfFocus drops the commits that are known to change only other files than those that the log is about.
func (s *Logged) dropOutOfFocus(credits []*credit) {
	if s.focus == nil {
		return
	}
	for _, c := range credits {
		if !slices.ContainsFunc(s.focus, c.changes) {
			s.Commits = slices.DeleteFunc(s.Commits, func(made Commit) bool { return made.SHA == c.ID })
		}
	}
}
