package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	_ "github.com/mattn/go-sqlite3"
)

// A corpus is rows in a store of their own, and questions about them.
type corpus struct {
	store     store
	questions []question
}

type question struct {
	Text     string   `json:"question"`
	Evidence []string `json:"evidence"`
	Category int      `json:"category"`
	// For a commit subject.
	Query    string   `json:"query"`
	Sessions []string `json:"sessions"`
}

var turnID = regexp.MustCompile(`D\d+:\d+`)

// conversations are LoCoMo's, with each line as a turn of its own, since two people are talking.
var conversations = sync.OnceValue(func() (all []corpus) {
	packed := must(filepath.Glob(filepath.Join(*data, "locomo*.json.xz")))
	for i, c := range decode[[]struct {
		Conversation map[string]json.RawMessage `json:"conversation"`
		QA           []question                 `json:"qa"`
	}](must(exec.Command("xz", "-dc", packed[0]).Output())) {
		var lines strings.Builder
		for n := 1; c.Conversation[fmt.Sprint("session_", n)] != nil; n++ {
			start := must(time.Parse("3:04 pm on 2 January, 2006", decode[string](c.Conversation[fmt.Sprint("session_", n, "_date_time")])))
			for j, turn := range decode[[]struct {
				Speaker, Text string
				ID            string `json:"dia_id"`
				Caption       string `json:"blip_caption"`
			}](c.Conversation[fmt.Sprint("session_", n)]) {
				check(json.NewEncoder(&lines).Encode(row{
					Text: strings.TrimSpace(turn.Speaker + ": " + turn.Text + " " + turn.Caption), Kind: "prompt",
					Session: fmt.Sprint("D", n), Time: start.Add(time.Duration(j) * time.Second).Format(time.RFC3339), Ref: turn.ID,
				}))
			}
		}
		s := newStore(fmt.Sprint("locomo", i))
		s.run(lines.String(), "import", "-")
		for j, q := range c.QA {
			c.QA[j].Evidence = turnID.FindAllString(strings.Join(q.Evidence, " "), -1)
		}
		all = append(all, corpus{s, slices.DeleteFunc(c.QA, func(q question) bool { return len(q.Evidence) == 0 })})
	}
	return all
})

var realSessions = sync.OnceValue(func() corpus {
	s := newStore("sessions")
	s.run("", "import", filepath.Join(work, "history", "transcripts"))
	return corpus{s, decode[[]question](must(os.ReadFile(filepath.Join(work, "history", "questions.json"))))}
})

// An engine returns a function that searches a corpus.
type engine func(corpus) func(text string, limit int) []row

func backtrail(path string) engine {
	return func(c corpus) func(string, int) []row {
		return func(text string, limit int) []row {
			return decode[[]row]([]byte(must(c.store.Run(string(c.store.Home), "", path,
				"search", "--json", "--all-projects", "--limit", strconv.Itoa(limit), "--", text))))
		}
	}
}

var word = regexp.MustCompile(`[\pL\pN]+`)

// plainFTS5 searches the same rows with the porter tokenizer, OR and bm25.
func plainFTS5(c corpus) func(string, int) []row {
	db, rows := must(sql.Open("sqlite3", ":memory:")), c.store.rows()
	db.SetMaxOpenConns(1)
	must(db.Exec("CREATE VIRTUAL TABLE t USING fts5(text, tokenize = 'porter unicode61')"))
	for i, r := range rows {
		must(db.Exec("INSERT INTO t (rowid, text) VALUES (?, ?)", i, r.Text))
	}
	return func(text string, limit int) (hits []row) {
		var ids []byte
		check(db.QueryRow("SELECT json_group_array(rowid) FROM (SELECT rowid FROM t WHERE t MATCH ? ORDER BY rank LIMIT ?)",
			`"`+strings.Join(word.FindAllString(text, -1), `" OR "`)+`"`, limit).Scan(&ids))
		for _, i := range decode[[]int](ids) {
			hits = append(hits, rows[i])
		}
		return hits
	}
}

type searchScore struct{ recall, topSession, first, firstFive, heldFirst, heldFirstFive mean }

// Tune only on the sessions whose ids sort before firstHeldOut.
const firstHeldOut = "4"

func score(e engine) (s searchScore) {
	for _, c := range conversations() {
		search := e(c)
		for _, q := range c.questions {
			hits := search(q.Text, 10)
			if q.Category <= 4 {
				found := slices.DeleteFunc(slices.Clone(q.Evidence), func(id string) bool {
					return !slices.ContainsFunc(hits, func(hit row) bool { return hit.Ref == id })
				})
				s.recall.add(float64(len(found)) / float64(len(q.Evidence)))
			}
			s.topSession.addIf(len(hits) > 0 && slices.ContainsFunc(q.Evidence, func(id string) bool {
				return strings.HasPrefix(id, hits[0].Session+":")
			}))
		}
	}
	search := e(realSessions())
	for _, q := range realSessions().questions {
		var sessions []string
		for _, hit := range search(q.Query, 100) {
			if !slices.Contains(sessions, hit.Session) {
				sessions = append(sessions, hit.Session)
			}
		}
		rank := slices.IndexFunc(sessions, func(id string) bool { return slices.Contains(q.Sessions, id) })
		s.first.addIf(rank == 0)
		s.firstFive.addIf(rank >= 0 && rank < 5)
		if q.Sessions[0] >= firstHeldOut {
			s.heldFirst.addIf(rank == 0)
			s.heldFirstFive.addIf(rank >= 0 && rank < 5)
		}
	}
	return s
}

func scoreSearch() {
	plain, ours := score(plainFTS5), score(backtrail(*binary))
	fmt.Println("| Set | Measure | Plain FTS5 | backtrail |\n|---|---|---|---|")
	fmt.Printf("| LoCoMo, categories 1-4, %.0f questions | share of evidence turns in the top 10 | %s | %s |\n",
		ours.recall.count, plain.recall, ours.recall)
	fmt.Printf("| LoCoMo, all categories, %.0f questions | top hit is in an evidence session | %s | %s |\n",
		ours.topSession.count, plain.topSession, ours.topSession)
	fmt.Printf("| Real sessions, %.0f commit subjects | its session is first / in the first 5 | %s / %s | %s / %s |\n",
		ours.first.count, plain.first, plain.firstFive, ours.first, ours.firstFive)
	fmt.Printf("| Of those, the %.0f held out | the same | %s / %s | %s / %s |\n",
		ours.heldFirst.count, plain.heldFirst, plain.heldFirstFive, ours.heldFirst, ours.heldFirstFive)
}
