package snapshot

import (
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/toolchain"
)

const (
	maxCommits = 12
	maxSpeech  = 1600
	// A message of this length says something, where a shorter one mostly announces the next call.
	substantial = 200
)

func isSpeech(row index.Row) bool {
	return row.Agent == "" && (row.Kind == index.Reply || row.Kind == index.Message)
}

// lastIndex returns the position of the last row that is wanted, or -1.
func lastIndex(rows []index.Row, wanted func(index.Row) bool) int {
	for i, row := range slices.Backward(rows) {
		if wanted(row) {
			return i
		}
	}
	return -1
}

// progress says how far the work has got. shown are the places of rows that stand elsewhere.
func (s Signals) progress(runs []*run, shown []int) section {
	out := section{title: "Progress", floor: 12, share: 30}
	lastPrompt, _ := lastRequest(s.Rows)
	quote := func(place, at int, label string) *item {
		if at < lastPrompt {
			label += ", before the last request"
		}
		it := out.add(place, quotes(label, s.Rows[at], plain.Ends, 200, maxSpeech)...)
		it.bare = true
		return it
	}
	last := lastIndex(s.Rows, isSpeech)
	if last >= 0 && !slices.Contains(shown, last) {
		quote(1, last, "The agent's last words")
	}
	for _, line := range s.running() {
		out.add(2, line)
	}
	for _, note := range slices.Backward(s.Notes) {
		out.add(3, growing(160, 1000, func(limit int) string { return "Noted: " + code(note.Text, limit) + " (" + span(note.ID) + ")" })...)
	}
	commits := commitsOf(runs)
	for i, c := range slices.Backward(commits[max(0, len(commits)-maxCommits):]) {
		out.add(4+i, "Committed: "+code(c.ID+" "+c.Subject, 120))
	}
	out.omitted = max(0, len(commits)-maxCommits)
	if last >= 0 && len(s.Rows[last].Text) < substantial && s.Rows[last].Kind == index.Message {
		finding := lastIndex(s.Rows, func(row index.Row) bool { return isSpeech(row) && len(row.Text) >= substantial })
		if finding > lastPrompt {
			quote(0, finding, "Earlier in this turn, the agent said").spare = true
		}
	}
	return out
}

func commitsOf(runs []*run) (commits []toolchain.Commit) {
	for _, r := range runs {
		for _, c := range r.commits() {
			if c.Amends && len(commits) > 0 {
				commits = commits[:len(commits)-1]
			}
			commits = append(commits, c)
		}
	}
	return commits
}

// running tells of the commands and subagents that were started in the background and have not been seen to end.
func (s Signals) running() (lines []string) {
	hasReported := map[string]bool{}
	for _, row := range slices.Backward(s.Rows) {
		if row.Kind == index.Reply && row.Agent != "" {
			hasReported[row.Agent] = true
		}
		if row.Status != index.Background || hasReported[row.Ref] {
			continue
		}
		what := code(row.Command, 120)
		if row.Command == "" {
			what = "the subagent " + code(row.Text, 120)
		}
		line := "Started in the background " + plain.Age(row.Time, s.Now) + ", and no end seen: " + what
		if row.Ref != "" {
			line += ", with the id " + code(row.Ref, 64)
		}
		lines = append(lines, line)
	}
	return first(lines, 5)
}
