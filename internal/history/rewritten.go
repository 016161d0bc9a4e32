package history

import (
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/redact"
	"github.com/backtrail-dev/backtrail/internal/words"
	"github.com/backtrail-dev/backtrail/query"
)

// One line is a form of another if they share leastAlike words, which have leastLikeness of the letters of all their words.
const leastAlike, leastLikeness = 2, 0.6

// leastNeighbours is how many must be the same for a line to have moved with them. One may be boilerplate.
const leastNeighbours = 2

// A Forerunner is what a line was before its commit reworded it.
type Forerunner struct {
	Number int
	Was    string
	// Answer is the turn that wrote that form, or nil if it is not known.
	Answer *Answer
}

// addsTo reports whether an earlier form tells more than some answers do.
func (f *Forerunner) addsTo(answers []Answer) bool {
	if f.Answer == nil {
		// Without it, the turn that reworded the line would be taken for its origin.
		return len(answers) > 0
	}
	return !slices.ContainsFunc(answers, f.Answer.isSameTurn)
}

// forerunnerOf returns the earlier form of one of some lines, or nil if they are new.
// Blame gives a line to whoever last touched it, and the reason was mostly given by the one before.
func (t *tracer) forerunnerOf(asked []Line, about *subject) (*Forerunner, error) {
	// One commit is tried, since each costs a git process.
	first, removed := firstBesideRemoval(asked)
	if len(removed) == 0 || redact.IsSecretFile(first.Path) {
		return nil, nil
	}
	before := t.p.Checkout.Head
	if first.Commit != "" {
		before = first.Commit + "^"
	}
	// A partial clone may lack the file, and the answers stand without it.
	files, _ := t.repo().Files(t.ctx, before, []string{first.Path})
	old := slices.Collect(strings.Lines(string(files[first.Path])))
	written := slices.DeleteFunc(slices.Clone(asked), func(l Line) bool { return l.credit != first.credit })
	line, was := closestPair(written, about.texts, old, removed)
	if was < 0 {
		return nil, nil
	}
	// This text comes from git, and so has not been through the store's redaction.
	f := &Forerunner{Number: line.Number, Was: redact.Text(strings.TrimSpace(old[was]))}
	writer, err := t.writerBefore(line, old, was)
	if writer != nil {
		var answer Answer
		answer, err = t.answer(attribution{edit: writer, credit: &credit{}, subject: about})
		answer.Passages = answer.Passages[:min(len(answer.Passages), 1)]
		f.Answer = &answer
	}
	return f, err
}

// firstBesideRemoval returns the first of some lines whose commit removed any from its file, and those that it removed.
func firstBesideRemoval(some []Line) (first Line, removed lines.Set) {
	tried := map[*credit]bool{}
	for _, l := range some {
		if l.credit == nil || tried[l.credit] {
			continue
		}
		tried[l.credit] = true
		file := lines.HashPath(l.Path)
		removals := l.credit.change.Filter(func(c lines.Line) bool { return c.IsRemoved() && c.Path() == file })
		if len(removals) > 0 {
			return l, removals.Reversed()
		}
	}
	return Line{}, nil
}

// maxPaired is how many of a range's lines are compared with the old ones, and maxPairedBytes how much of each.
const maxPaired, maxPairedBytes = 20, 500

// closestPair finds which of a commit's lines is most like one that it removed from the old file. was is that one's index, or -1.
func closestPair(written []Line, texts, old []string, removed lines.Set) (line Line, was int) {
	most := 0.0
	was = -1
	var ours [][]string
	for _, l := range written[:min(len(written), maxPaired)] {
		ours = append(ours, wordsOf(l.Text))
	}
	for i, text := range old {
		if l, isTelling := lines.OfLine(written[0].Path, text); !isTelling || !removed.Has(l) {
			continue
		}
		theirs := wordsOf(text)
		for j := range ours {
			if alike := likeness(ours[j], theirs); alike >= leastLikeness && alike > most && isSamePlace(texts, written[j].Number-1, old, i) {
				line, was, most = written[j], i, alike
			}
		}
	}
	return line, was
}

// isSamePlace reports whether lines in two versions of a file are in the same function, or among the same neighbours.
// A large commit removes lines all over a file, and some are alike by chance.
func isSamePlace(texts []string, at int, old []string, was int) bool {
	ours, theirs := headingOf(texts, at), headingOf(old, was)
	if ours == theirs || nameIn(ours) != "" && nameIn(ours) == nameIn(theirs) || likeness(wordsOf(ours), wordsOf(theirs)) >= leastLikeness {
		return true
	}
	return neighboursOf("", texts, at).Shared(neighboursOf("", old, was)) >= leastNeighbours
}

// neighboursOf returns the lines on each side of one, as those of the file at path.
func neighboursOf(path string, texts []string, at int) lines.Set {
	around := slices.Concat(texts[max(at-neighbours, 0):at], texts[at+1:min(at+1+neighbours, len(texts))])
	return lines.OfEdit(path, "", strings.Join(around, ""))
}

// likeness goes by letters, since a long name tells more than a keyword.
func likeness(ours, theirs []string) float64 {
	shared := slices.DeleteFunc(slices.Clone(ours), func(word string) bool { return !slices.Contains(theirs, word) })
	if len(shared) < leastAlike {
		return 0
	}
	letters := func(some []string) float64 { return float64(len(strings.Join(some, ""))) }
	return letters(shared) / (letters(ours) + letters(theirs) - letters(shared))
}

// wordsOf returns each of a line's words once. A name is one word, however many parts it has.
func wordsOf(line string) (all []string) {
	for start, end := range words.Tokens(line[:min(len(line), maxPairedBytes)]) {
		all = append(all, words.Fold(line[start:end]))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// writerBefore returns the last edit before a line's own that wrote one of the old file's, or nil.
func (t *tracer) writerBefore(line Line, old []string, at int) (*edit, error) {
	until := line.written()
	edits, err := t.editsBetween(line.Path, until.Add(-lookBack), until.Add(clockSlack))
	wanted, _ := lines.OfLine(line.Path, old[at])
	near := neighboursOf(line.Path, old, at)
	for _, e := range slices.Backward(edits) {
		if !e.added.Has(wanted) || e.Rewound {
			continue
		}
		// Sessions share boilerplate, so the edit must have the line in the same company.
		_, text, _ := strings.Cut(e.Text, "\n")
		if near.Shared(lines.OfText(line.Path, text)) == 0 && strings.TrimSpace(text) != strings.TrimSpace(old[at]) {
			continue
		}
		// A branch that never merged may have written the same line.
		if hidden, err := query.Hidden(t.ctx, t.w.Index, []string{e.ID}, t.visibility()); err != nil || len(hidden) == 0 {
			return e, err
		}
	}
	return nil, err
}
