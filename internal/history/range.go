package history

import (
	"slices"
	"strings"
)

// explainRange explains those of some lines that are from one number to another. origins has one for each.
func (t *tracer) explainRange(all, origins []Line, from, to int, about *subject) (e Explanation, err error) {
	isOutside := func(l Line) bool { return l.Number < from || l.Number > to }
	// A guess from the commit is worth telling only if no line is known for sure.
	sure := slices.IndexFunc(all, func(l Line) bool { return l.isSure() && !isOutside(l) })
	var traced, untraced []Line
	for _, line := range all {
		switch {
		case isOutside(line):
		case line.isSure(), line.edit != nil && sure < 0:
			traced = append(traced, line)
		case strings.TrimSpace(line.Text) != "":
			untraced, e.Untraced = append(untraced, line), append(e.Untraced, line.Number)
		}
	}
	e.Unknown, e.Rest = "No recorded conversation wrote this.", restOf(traced, untraced)
	origins = slices.DeleteFunc(origins, func(l Line) bool { return l.edit == nil })
	if len(origins) == 0 && sure >= 0 && all[sure].match != MatchMoved {
		origin, err := t.originInSession(all, all[sure])
		if err != nil {
			return e, err
		}
		if origin.edit != nil {
			origins = append(origins, origin)
		}
	}
	found := attributions(traced)
	for _, origin := range attributions(origins) {
		// The lines are counted for whoever moved them.
		origin.lines = 0
		found = append(found, origin)
	}
	for i := range found {
		found[i].subject, found[i].isGuess = about, found[i].match == MatchCommit
	}
	if e.Answers, err = t.answers(found); err != nil {
		return e, err
	}
	if len(e.Answers) == 0 {
		e.Name = nameIn(headingOf(about.texts, from-1))
	}
	if len(traced) == 0 {
		traced = untraced
	}
	e.Forerunner, err = t.forerunnerOf(traced, about)
	if e.Forerunner != nil && !e.Forerunner.addsTo(e.Answers) {
		e.Forerunner = nil
	}
	return e, err
}

// restOf says what git knows of a range's untraced lines.
func restOf(traced, untraced []Line) string {
	if len(untraced) == 0 {
		return ""
	}
	commit := untraced[0].Commit
	isInIt := func(l Line) bool { return l.Commit == commit }
	isOnlyOne := len(slices.DeleteFunc(slices.Clone(untraced), isInIt)) == 0
	if commit != "" && isOnlyOne && slices.ContainsFunc(traced, isInIt) {
		return "Also from " + commit[:7] + ", but in no recorded edit."
	}
	return chiefCommit(untraced)
}
