package query

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

var update = flag.Bool("update", false, "rewrite testdata/scores.txt")

// The scores are checked in, so that any change of ranking shows in review.
func TestTheCorpusScoresAsRecorded(t *testing.T) {
	corpus, err := os.ReadFile("testdata/corpus.txt")
	if err != nil {
		t.Fatal(err)
	}
	var rows []index.Row
	var questions [][2]string
	for line := range strings.Lines(string(corpus)) {
		f := strings.SplitN(strings.TrimSpace(line), " ", 3)
		switch f[0] {
		case "#":
		case "?":
			questions = append(questions, [2]string{strings.Join(f[1:], " "), rows[len(rows)-1].Text})
		default:
			// Rows this old gain nothing from recency, whenever the test runs.
			rows = append(rows, index.Row{Session: f[0], Kind: index.Kind(f[1]), Text: f[2], Time: time.Unix(int64(1e9+len(rows)), 0)})
		}
	}
	ix, got := store(t, rows...), "place  score  question (place 0: not in the first ten)\n"
	for _, q := range questions {
		result, err := Search(ctx, ix, q[0], Filter{}, 10)
		if err != nil {
			t.Fatal(err)
		}
		at, score := slices.IndexFunc(result.Hits, func(hit Hit) bool { return hit.Text == q[1] }), 0.0
		if at >= 0 {
			score = result.Hits[at].Score
		}
		got += fmt.Sprintf("%5d %6.1f  %s\n", at+1, score, q[0])
	}
	if *update {
		err = os.WriteFile("testdata/scores.txt", []byte(got), 0o600)
	}
	if want, _ := os.ReadFile("testdata/scores.txt"); err != nil || got != string(want) {
		t.Errorf("the scores differ (%v); if that is meant, run with -update\n%s", err, got)
	}
}
