package main

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A whyScore counts first answers. One is invented if it is given though the true session is not in the store.
type whyScore struct{ precision, coverage, invented mean }

func (s whyScore) String() string {
	return fmt.Sprintf("%.0f | %s | %s | %s", s.coverage.count, s.precision, s.coverage, s.invented)
}

// linesAsked is how many of the lines at the tip are drawn.
const linesAsked = 1500

// linesOf draws from the lines at the tip that blame gives to some commits, and returns FILE:LINE by commit.
func linesOf(c clone, truth map[string][]string) map[string][]string {
	var all [][2]string
	for file := range strings.SplitSeq(strings.TrimSuffix(c.git("grep", "-Ilz", ""), "\x00"), "\x00") {
		number := 0
		for line := range strings.Lines(c.git("blame", "-w", "-ls", "--root", "--", file)) {
			number++
			if _, text, _ := strings.Cut(line, ")"); truth[line[:40]] != nil && strings.TrimSpace(text) != "" {
				all = append(all, [2]string{line[:40], fmt.Sprint(file, ":", number)})
			}
		}
	}
	byCommit := map[string][]string{}
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(all))[:linesAsked] {
		byCommit[all[i][0]] = append(byCommit[all[i][0]], all[i][1])
	}
	return byCommit
}

// scoreWhy takes the sessions in the repository's own commit trailers for the truth.
func scoreWhy() {
	c := realClone()
	truth := decode[map[string][]string](must(os.ReadFile(filepath.Join(work, "history", "commits.json"))))
	lines := linesOf(c, truth)
	// Commits by the same sessions share one store without those.
	bySessions := map[string][]string{}
	for commit, sessions := range truth {
		key := strings.Join(slices.Sorted(slices.Values(sessions)), " ")
		bySessions[key] = append(bySessions[key], commit)
	}
	var ofCommits, ofLines whyScore
	for sessions, commits := range bySessions {
		without := storeWithout(c, strings.Fields(sessions))
		ask := func(s *whyScore, target string) {
			answers := decode[[]row]([]byte(c.run("why", "--json", target)))
			isRight := len(answers) > 0 && strings.Contains(sessions, answers[0].Session)
			if len(answers) > 0 {
				s.precision.addIf(isRight)
			}
			s.coverage.addIf(isRight)
			s.invented.addIf(c.run("--db", without, "why", "--json", target) != "[]\n")
		}
		for _, commit := range commits {
			ask(&ofCommits, commit)
			for _, line := range lines[commit] {
				ask(&ofLines, line)
			}
		}
	}
	fmt.Printf("| why | Asked | Precision | Coverage | Invented |\n|---|---|---|---|---|\n| COMMIT | %s |\n| FILE:LINE | %s |\n", ofCommits, ofLines)
}

// storeWithout returns a copy of the store that lacks the edits of some sessions.
func storeWithout(c clone, sessions []string) string {
	path := c.Path("without.db")
	for _, suffix := range []string{"", "-wal", "-shm"} {
		check(os.RemoveAll(path + suffix))
	}
	db := must(sql.Open("sqlite3", c.Store()))
	db.SetMaxOpenConns(1)
	must(db.Exec("VACUUM INTO ?; ATTACH ? AS copy", path, path))
	for _, session := range sessions {
		must(db.Exec("DELETE FROM copy.observations WHERE kind = 'edit' AND session_id = ?", session))
	}
	check(db.Close())
	return path
}
