package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An askedQuestion is what a teammate might type weeks later. One without a session has no answer.
type askedQuestion struct {
	Query, Style string
	answer
	Also []answer
}

// An answer is a turn, known by a phrase in it.
type answer struct{ Session, Phrase string }

// turnsOf returns for each row's id that of the prompt that began its turn.
func turnsOf(rows []row) map[string]string {
	turns, latest := map[string]string{}, map[string]string{}
	for _, r := range rows {
		if r.Kind == "prompt" && r.Agent == "" {
			latest[r.Session] = r.ID
		}
		turns[r.ID] = cmp.Or(latest[r.Session], r.ID)
	}
	return turns
}

// rightTurns returns those that answer a question.
func (q askedQuestion) rightTurns(rows []row, turns map[string]string) (right []string) {
	for _, a := range append(q.Also, q.answer) {
		for _, r := range rows {
			if r.Session == a.Session && strings.Contains(r.Text, a.Phrase) {
				right = append(right, turns[r.ID])
			}
		}
	}
	return right
}

// places counts the questions whose right turn is among the first 1, 3 and 10 hits.
type places struct{ asked, first, three, ten, warned int }

func (p *places) add(place int, isWarned bool) {
	p.asked++
	for count, isCounted := range map[*int]bool{&p.first: place == 0, &p.three: place >= 0 && place < 3, &p.ten: place >= 0,
		&p.warned: isWarned} {
		if isCounted {
			*count++
		}
	}
}

func scoreAsked() {
	s := realSessions().store
	rows := s.rows()
	turns := turnsOf(rows)
	fmt.Println("| Questions | Words | Count | Right turn in the first 1 / 3 / 10 | Nothing matches well |\n|---|---|---|---|---|")
	for _, file := range strings.FieldsFunc(filepath.Join(*data, "asked.json")+","+*more, func(r rune) bool { return r == ',' }) {
		byStyle := map[string]*places{"own": {}, "project": {}, "no answer": {}}
		for _, q := range decode[[]askedQuestion](must(os.ReadFile(file))) {
			var notices strings.Builder
			search := s.Command(string(s.Home), *binary, "search", "--json", "--all-projects", "--", q.Query)
			search.Stderr = &notices
			right := q.rightTurns(rows, turns)
			hits := decode[[]row](must(search.Output()))
			if q.Session == "" {
				q.Style = "no answer"
			}
			place := slices.IndexFunc(hits, func(hit row) bool { return slices.Contains(right, turns[hit.ID]) })
			byStyle[q.Style].add(place, len(hits) == 0 || strings.Contains(notices.String(), "nothing matches well"))
		}
		for _, style := range []string{"project", "own", "no answer"} {
			p := byStyle[style]
			fmt.Printf("| %s | %s | %d | %d / %d / %d | %d |\n", filepath.Base(file), style, p.asked, p.first, p.three, p.ten, p.warned)
		}
	}
}
