package ancestry

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// Two repositories that were begun from one template share a root commit, as two clones do.
// They are distinguished by what came after: other addresses, other trunks, and no work in common.

// A lineage is what a clone is compared by. It is stored, so that it counts after the clone is gone.
type lineage struct {
	// Config and Head are what it was read at.
	Config, Head string `json:",omitempty"`
	// Origin and Remotes are hashes of addresses. Origin is the only remote, if that has another name.
	Origin  string   `json:",omitempty"`
	Remotes []string `json:",omitempty"`
	// First is the commit that the clone began at.
	First string `json:",omitempty"`
	// Tips are the trunks'. Made are some of the commits that were made in this clone, and MadeOnTrunk says if any was on one.
	Tips, Made  []string `json:",omitempty"`
	MadeOnTrunk bool     `json:",omitempty"`
}

// A clone is a repository that the store knows.
type clone struct {
	folder, project string
	checkoutState
}

func (c *clone) checkout() Checkout {
	if repo := git.Find(c.folder); repo.Folder() == c.folder && "git"+repo.BirthVersion() == c.Birth {
		return Checkout{Root: repo.Root, GitDir: repo.GitDir}
	}
	if bare := (git.Repo{Root: c.folder, GitDir: c.folder}); "git"+bare.BirthVersion() == c.Birth && c.Birth != "git" {
		return Checkout{Root: c.folder, GitDir: c.folder}
	}
	return Checkout{}
}

func (c *clone) isGone() bool { return c.checkout().GitDir == "" }

// clonesOf returns a project's clones, in the order in which the store met them.
func clonesOf(db *sql.DB, project string) (clones []*clone, err error) {
	err = eachRow(db, func(rows *sql.Rows) error {
		c := &clone{project: project}
		var value []byte
		if err := rows.Scan(&c.folder, &value); err != nil {
			return err
		}
		if json.Unmarshal(value, &c.checkoutState) == nil && c.Final {
			clones = append(clones, c)
		}
		return nil
	}, "SELECT substr(name, 10), value FROM ancestry_state WHERE name > 'checkout:' AND name < 'checkout;' AND project = ? ORDER BY rowid", project)
	return clones, err
}

// Clones returns the project as seen from each of its clones that is still there, in the order in which the store met them.
// Their checkouts only say where they are.
func (p *Project) Clones() (found []*Project, err error) {
	clones, err := clonesOf(p.db, p.ID)
	if err != nil {
		return nil, fmt.Errorf("list the project's clones: %w", err)
	}
	for _, c := range clones {
		if checkout := c.checkout(); checkout.GitDir != "" {
			found = append(found, &Project{ID: p.ID, Checkout: checkout, db: p.db})
		}
	}
	return found, nil
}

// addressKey leaves out the host, which differs between ssh aliases and after a move.
func addressKey(path string) string { return digest(strings.ToLower(strings.TrimSuffix(path, ".git"))) }

// keptCommits is how many of a clone's first commits are kept, and how many of its last.
const keptCommits = 20

// read brings a lineage up to date. It starts git only if the clone's settings have changed.
func (l *lineage) read(ctx context.Context, c Checkout) error {
	if config := c.Repo().ConfigVersion(); config != l.Config {
		remotes, err := c.Repo().Remotes(ctx)
		if err != nil {
			return err
		}
		l.Config, l.Origin, l.Remotes = config, "", nil
		for _, remote := range remotes {
			l.Remotes = append(l.Remotes, addressKey(remote.Path))
			if remote.Name == "origin" || len(remotes) == 1 {
				l.Origin = addressKey(remote.Path)
			}
		}
	}
	l.Tips, l.Made, l.MadeOnTrunk = slices.Compact(c.trunkTips()), nil, false
	if len(l.Tips) == 0 {
		// Its trunk has a name of its own.
		l.Tips = []string{c.Repo().Head().Commit}
	}
	trunks := c.trunkNames()
	for _, move := range c.Repo().HeadLog(c.Repo().Head().Branch) {
		l.First = cmp.Or(l.First, move.Commit)
		if move.IsCommit() {
			l.Made, l.MadeOnTrunk = append(l.Made, move.Commit), l.MadeOnTrunk || slices.Contains(trunks, move.Branch)
		}
	}
	if len(l.Made) > 2*keptCommits {
		l.Made = slices.Delete(l.Made, keptCommits, len(l.Made)-keptCommits)
	}
	return nil
}

// pointsAt reports whether one of a clone's remotes is another clone, or that one's origin.
func (c *clone) pointsAt(other *clone) bool {
	return slices.Contains(c.Remotes, addressKey(other.folder)) || other.Origin != "" && slices.Contains(c.Remotes, other.Origin)
}

func (c *clone) isLinkedTo(other *clone) bool {
	// A clone that was moved is known under both of its places.
	return c.pointsAt(other) || other.pointsAt(c) || c.Birth == other.Birth && (c.isGone() || other.isGone())
}

// A relation is what a clone is to one that the store met before it.
type relation int

const (
	// Nothing shows yet that they are one repository, or two.
	undecided relation = iota
	// One points at the other, or has commits that were made there.
	same
	sibling
)

func (c *clone) relationTo(ctx context.Context, earlier *clone) (relation, error) {
	if c.isLinkedTo(earlier) {
		return same, nil
	}
	own, err := c.compare(ctx, earlier)
	if err != nil {
		return undecided, err
	}
	// Of one that is gone, all that is known is that it never had this one's work.
	theirs := comparison{lacksTrunk: true}
	if !earlier.isGone() {
		if theirs, err = earlier.compare(ctx, c); err != nil {
			return undecided, err
		}
	}
	hasDiverged := own.lacksTrunk && theirs.lacksTrunk
	switch {
	case own.tookWork || theirs.tookWork:
		return same, nil
	case own.hasWork && (!hasDiverged || earlier.isGone()), theirs.hasWork && !hasDiverged:
		return same, nil
	// A copy of the template that has no commit of its own yet is no stale clone of what was built on it elsewhere.
	case hasDiverged, own.lacksTrunk && earlier.MadeOnTrunk && earlier.Origin != "":
		return sibling, nil
	}
	return undecided, nil
}

// A comparison is what one clone has of another.
type comparison struct {
	lacksTrunk bool
	// hasWork is set if it has a commit that was made in the other, and tookWork if that came after it was cloned.
	hasWork, tookWork bool
}

func (c *clone) compare(ctx context.Context, other *clone) (comparison, error) {
	repo := c.checkout().Repo()
	// A folder that was copied brings its reflog along.
	made := lists.Without(other.Made, func(commit string) bool { return slices.Contains(c.Made, commit) })
	present, err := repo.Existing(ctx, slices.Concat(other.Tips, made))
	if err != nil {
		return comparison{}, err
	}
	isMissing := func(commit string) bool { return !slices.Contains(present, commit) }
	made = slices.DeleteFunc(made, isMissing)
	var later []string
	if c.First != "" {
		later, err = repo.History(ctx, made, []string{c.First})
	}
	return comparison{slices.ContainsFunc(other.Tips, isMissing), len(made) > 0, len(later) > 0}, err
}

// among compares a clone with a project's. It returns one that it is a sibling of, or else whether it is the same as any.
func (c *clone) among(ctx context.Context, older []*clone) (siblingOf *clone, isSame bool, err error) {
	var siblings []*clone
	sameOrigins := map[string]bool{}
	for _, earlier := range older {
		if !earlier.isGone() && !c.isLinkedTo(earlier) {
			// It may have changed since backtrail last ran there.
			if err := earlier.read(ctx, earlier.checkout()); err != nil {
				return nil, false, err
			}
		}
		switch r, err := c.relationTo(ctx, earlier); {
		case err != nil:
			return nil, false, err
		case r == same:
			isSame, sameOrigins[earlier.Origin] = true, earlier.Origin != ""
		case r == sibling:
			siblings = append(siblings, earlier)
		}
	}
	for _, earlier := range siblings {
		// Clones of one origin are one repository, though only one of them may show the work that is shared.
		if !sameOrigins[earlier.Origin] {
			return earlier, false, nil
		}
	}
	return nil, isSame, nil
}

// chooseProject returns the first of some projects that a clone is known to belong to.
// Failing that it returns likely, unless the clone has a sibling there.
func (c *clone) chooseProject(ctx context.Context, db *sql.DB, projects []string, likely string) (string, error) {
	for _, project := range projects {
		clones, err := clonesOf(db, project)
		if err != nil {
			return "", err
		}
		siblingOf, isSame, err := c.among(ctx, clones)
		switch {
		case err != nil:
			return "", err
		case isSame:
			return project, nil
		case siblingOf != nil && project == likely:
			likely = ""
		}
	}
	return likely, nil
}
