package history

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

// neighbours is how many lines on each side help to tell which edit wrote one.
const neighbours = 3

// A Line is one line of a file, with the edit that wrote it if that is known.
type Line struct {
	git.BlamedLine
	edit   *edit
	credit *credit
	match  string
}

// isSure holds for the lines that tell a file's story: those that an edit is known to have written.
func (l Line) isSure() bool { return l.edit != nil && l.match != MatchCommit }

// written returns the time of a line's edit, else of its commit, else zero.
func (l Line) written() time.Time {
	switch {
	case l.isSure():
		return l.edit.Time
	case l.credit != nil:
		return l.credit.Time
	}
	return time.Time{}
}

// explainFile explains a file's lines from one number to another, or all of them if from is zero.
func (t *tracer) explainFile(file string, from, to int) (e Explanation, err error) {
	path := t.p.Checkout.Relative(file)
	text, err := t.readFile(path)
	if err != nil {
		return e, err
	}
	texts := slices.Collect(strings.Lines(text))
	all, err := t.blame(path, texts, from, to)
	if err != nil {
		return e, err
	}
	// An origin costs a second blame. A range wants those of its own lines, and a file only those of lines that have no edit.
	origins, err := t.originsOf(all, path, func(l Line) bool { return from <= l.Number && l.Number <= to || from == 0 && !l.isSure() })
	if err != nil {
		return e, err
	}
	for i, origin := range origins {
		// What a person moved is told by its origin alone.
		if origin.edit != nil && !all[i].isSure() {
			all[i], origins[i] = origin, Line{}
		}
	}
	if from > 0 {
		return t.explainRange(all, origins, from, to, subjectOf(texts, from, to))
	}
	e = Explanation{IsFile: true, Total: len(texts), Unknown: "No recorded conversation has lines in this file."}
	e.Rest = chiefCommit(slices.DeleteFunc(slices.Clone(all), Line.isSure))
	e.Answers, err = t.story(attributions(slices.DeleteFunc(all, func(l Line) bool { return !l.isSure() })))
	return e, err
}

// attributions counts lines by the edit behind them.
func attributions(all []Line) (found []attribution) {
	for _, line := range all {
		at := slices.IndexFunc(found, func(a attribution) bool { return a.edit == line.edit && a.match == line.match })
		if at < 0 {
			at, found = len(found), append(found, attribution{edit: line.edit, credit: line.credit, match: line.match})
		}
		found[at].lines++
	}
	return found
}

// chiefCommit names the commit that most of some lines are from, or returns "" if none is committed.
func chiefCommit(some []Line) string {
	var chief *credit
	counts := map[*credit]int{}
	for _, line := range some {
		if line.Commit == "" || line.credit == nil {
			continue
		}
		counts[line.credit]++
		if counts[line.credit] > counts[chief] {
			chief = line.credit
		}
	}
	if chief == nil {
		return ""
	}
	named := fmt.Sprintf("%s, %s: %s", chief.ID[:7], chief.Time.Format("2 Jan 2006"), chief.Subject)
	if counts[chief] < len(some) {
		return fmt.Sprintf("git has %d of those lines from %s", counts[chief], named)
	}
	if len(some) > 1 {
		return "git has those lines from " + named
	}
	return "git has it from " + named
}

// maxFile bounds a file that is read.
const maxFile = 16 << 20

func (t *tracer) readFile(path string) (string, error) {
	file := path
	if !filepath.IsAbs(path) {
		file = filepath.Join(t.p.Checkout.Root, path)
	}
	info, err := os.Stat(file)
	switch {
	case err != nil:
		return "", fmt.Errorf("there is no file %s", path)
	case !filepath.IsLocal(path):
		return "", fmt.Errorf("%s is outside the repository at %s", path, t.p.Checkout.Root)
	case !info.Mode().IsRegular():
		return "", hint.With(fmt.Errorf("%s is not a file", path), "for a folder, use `backtrail search --file "+shell.Join(path)+"`")
	case info.Size() > maxFile:
		return "", fmt.Errorf("%s is over the limit of 16 MiB", path)
	}
	data, err := os.ReadFile(file)
	return string(data), err
}

// commit returns the one whose files are read, or "" for the worktree.
func (t *tracer) commit() string {
	if t.w.Branch == "" {
		return ""
	}
	return t.p.Checkout.Head
}

func (t *tracer) blame(path string, texts []string, from, to int) ([]Line, error) {
	if to > len(texts) {
		return nil, fmt.Errorf("%s has %s, so there is no line %d", path, plain.Count(len(texts), "line"), to)
	}
	if len(texts) == 0 {
		return nil, nil
	}
	first, last := max(from-neighbours, 1), min(cmp.Or(to, len(texts))+neighbours, len(texts))
	blamed, err := t.repo().Blame(t.ctx, t.commit(), path, first, last)
	if errors.Is(err, git.ErrUntracked) {
		for i, text := range texts[first-1 : last] {
			blamed = append(blamed, git.BlamedLine{Number: first + i, Text: strings.TrimSuffix(text, "\n"), Path: path})
		}
	} else if err != nil {
		return nil, err
	}
	all := unattributed(blamed)
	var wanted []string
	for _, line := range blamed {
		if (from == 0 || from <= line.Number && line.Number <= to) && !slices.Contains(wanted, line.Commit) && len(wanted) < maxMerged {
			wanted = append(wanted, line.Commit)
		}
	}
	return all, t.attribute(all, path, wanted)
}

func unattributed(blamed []git.BlamedLine) []Line {
	all := make([]Line, len(blamed))
	for i, line := range blamed {
		all[i].BlamedLine = line
	}
	return all
}

// attribute finds the edit behind each line that is from one of commits, of which "" is the worktree.
func (t *tracer) attribute(all []Line, path string, commits []string) error {
	credits, err := t.creditAll(slices.DeleteFunc(slices.Clone(commits), func(id string) bool { return id == "" }))
	if err == nil && slices.Contains(commits, "") {
		var uncommitted *credit
		uncommitted, err = t.creditUncommitted(path)
		credits = append(credits, uncommitted)
	}
	if err != nil {
		return err
	}
	for i := range all {
		if at := slices.IndexFunc(credits, func(c *credit) bool { return c.ID == all[i].Commit }); at >= 0 {
			all[i].credit = credits[at]
			all[i].edit, all[i].match = t.writerOf(all, i)
		}
	}
	return nil
}
