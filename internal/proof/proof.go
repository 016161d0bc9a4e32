// Package proof decides which rows of a session may be published, given the commits that are public already.
//
// It is a privacy boundary, so it shares no rule with why: that may guess, and this may not.
package proof

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"os"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/system"
)

// A Proof is what a remote holds. The zero value proves nothing.
type Proof struct {
	Branches map[string]bool
	// Commits holds each commit's changes by its id.
	Commits map[string][]Change
	// Own holds the commits that the user wrote.
	Own map[string]bool

	byPath map[lines.Path][]Change
}

// A Change is what one commit did to one file.
type Change struct {
	Path lines.Path
	// Time is the commit's, in seconds.
	Time int64
	// Lines were added or removed. Verbatim has the added ones with their punctuation.
	Lines, Verbatim lines.Set
	// Size counts the added lines, or the removed ones if none was added.
	Size int

	commit string
}

// Read returns the proof that some commits and branch names give. It asks git only for the commits that known lacks.
func Read(ctx context.Context, repo git.Repo, commits []string, branches map[string]bool, known *Proof) (*Proof, error) {
	p := &Proof{Branches: branches, Commits: map[string][]Change{}}
	var unknown []string
	for _, commit := range commits {
		if changes, isKnown := known.Commits[commit]; isKnown {
			p.Commits[commit] = changes
		} else {
			unknown = append(unknown, commit)
		}
	}
	_, err := repo.ReadCommits(ctx, unknown, func(c *git.Commit) { p.Commits[c.ID] = changesOf(c.Change, c.Time) })
	if err != nil {
		return nil, fmt.Errorf("read the pushed commits: %w", err)
	}
	if p.Own, err = repo.AuthoredByUser(ctx, commits); err != nil {
		return nil, fmt.Errorf("find the user's own commits: %w", err)
	}
	return p, nil
}

func changesOf(c *lines.Change, time int64) (changes []Change) {
	all, verbatim, net := c.All().ByFile(), c.Verbatim().ByFile(), c.Net().ByFile()
	for path := range c.Paths {
		changes = append(changes, Change{
			Path: path, Time: time, Lines: all[path], Verbatim: verbatim[path], Size: len(significant(net[path])),
		})
	}
	return changes
}

// significant returns the lines by which work is judged: those that it added, or else those that it removed.
func significant(work lines.Set) lines.Set {
	if added := work.Added(); len(added) > 0 {
		return added
	}
	return work
}

func (p *Proof) changesTo(path lines.Path) []Change {
	if p.byPath == nil {
		p.byPath = map[lines.Path][]Change{}
		for commit, changes := range p.Commits {
			for _, change := range changes {
				change.commit = commit
				p.byPath[change.Path] = append(p.byPath[change.Path], change)
			}
		}
	}
	return p.byPath[path]
}

// Holds reports whether any of the commits has a line.
func (p *Proof) Holds(line lines.Line) bool {
	for _, change := range p.changesTo(line.Path()) {
		if change.Lines.Has(line) {
			return true
		}
	}
	return false
}

// Load returns the proof that was saved in a file. One that is missing or damaged proves nothing.
func Load(path string) *Proof {
	var p Proof
	data, err := os.ReadFile(path)
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&p) != nil {
		return &Proof{}
	}
	return &p
}

// Save writes the proof to a file, whole or not at all.
func (p *Proof) Save(path string) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(p); err != nil {
		return err
	}
	return system.WriteFile(path, data.Bytes(), 0o600)
}
