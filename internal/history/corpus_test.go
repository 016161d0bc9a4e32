package history

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/sandbox"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

var update = flag.Bool("update", false, "rewrite testdata/scores.txt")

// A shop is a real repository and a real store, which a test fills row by row.
type shop struct {
	*testing.T
	home    sandbox.Home
	dir     string
	w       *workspace.Workspace
	session string
	now     time.Time
	files   map[string]string
}

func newShop(t *testing.T) *shop {
	home, err := sandbox.NewHome(t.TempDir())
	s := &shop{T: t, home: home, dir: home.Path("shop"), now: time.Now().Add(-24 * time.Hour), files: map[string]string{}}
	s.check(err)
	s.check(os.Mkdir(s.dir, 0o700))
	for _, variable := range home.Env() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	s.git("init", "-q", "-b", "main")
	s.commit()
	s.w, err = workspace.Open(workspace.Interactive(t.Context()), workspace.Config{Store: home.Store(), Dir: s.dir})
	s.check(err)
	t.Cleanup(func() { s.check(s.w.Close()) })
	return s
}

func (s *shop) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *shop) git(args ...string) {
	command := s.home.Command(s.dir, "git", args...)
	date := s.now.Format(time.RFC3339)
	command.Env = append(command.Env, "GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date)
	s.check(command.Run())
}

func (s *shop) commit() {
	s.git("add", "-A")
	s.git("commit", "-q", "--allow-empty", "-m", "Work")
}

func (s *shop) write(path, text string) {
	s.files[path] += text + "\n"
	s.check(os.WriteFile(filepath.Join(s.dir, path), []byte(s.files[path]), 0o600))
}

// record stores a row ten minutes after the last. An edit's text is its path, a space and its new lines.
func (s *shop) record(kind index.Kind, text string) {
	p, err := s.w.Project(s.Context())
	s.check(err)
	s.now = s.now.Add(10 * time.Minute)
	row := index.Row{Project: p.ID, Session: s.session, Branch: "main", Time: s.now, Kind: kind, Text: text}
	if kind == index.Command {
		row.Command, _, _ = strings.Cut(text, "\n")
	}
	if kind == index.Edit {
		row.Path, text, _ = strings.Cut(text, " ")
		row.Text = row.Path + "\n" + text
		row.Lines = index.LineHashes(lines.OfEdit(row.Path, "", text).Bytes())
	}
	_, err = s.w.Index.Add(s.Context(), row)
	s.check(err)
}

// why asks about the line of a file that contains some text.
func (s *shop) why(path, text string) []Answer {
	before, _, _ := strings.Cut(s.files[path], text)
	e, err := Why(workspace.Interactive(s.Context()), s.w, fmt.Sprint(path, ":", 1+strings.Count(before, "\n")))
	s.check(err)
	return e.Answers
}

// score returns a line of scores.txt.
func score(answers []Answer, question []string) string {
	line, request, context, reason := question[0], question[1], question[2], question[3]
	if len(answers) == 0 {
		return "no answer  " + line + "\n"
	}
	a := answers[0]
	place := "-"
	if reason == "-" {
		place = fmt.Sprint("none: ", len(a.Passages) == 0)
	} else if reason != "" {
		place = fmt.Sprint(1+slices.IndexFunc(a.Passages, func(p Passage) bool { return strings.Contains(p.Text, reason) }), " of ", len(a.Passages))
	}
	hasContext := strings.Contains(a.Earlier+a.Proposal+a.PreviousReply, context)
	return fmt.Sprintf("%-8v %-8v %-11s %s\n", strings.HasPrefix(a.Request, request), hasContext, place, line)
}

// The scores are checked in, so that any change of rule shows in review. A weight stays only if a score falls without it.
func TestTheCorpusScoresAsRecorded(t *testing.T) {
	s := newShop(t)
	corpus, err := os.ReadFile("testdata/corpus.txt")
	s.check(err)
	type question struct {
		path   string
		fields []string
	}
	var questions []question
	var path string
	for line := range strings.Lines(string(corpus)) {
		kind, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		text = strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(text)
		switch kind {
		case "", "#":
		case "=":
			s.commit()
			s.session = text
		case "?":
			fields := strings.Split(text, "|")
			for i := range fields {
				fields[i] = strings.TrimSpace(fields[i])
			}
			questions = append(questions, question{path, fields})
		case "edit":
			s.record(index.Edit, text)
			path, text, _ = strings.Cut(text, " ")
			s.write(path, text)
		default:
			s.record(index.Kind(kind), text)
		}
	}
	s.commit()
	got := "request  context  reason      line (reason: its place among the passages, 0 if absent)\n"
	for _, q := range questions {
		got += score(s.why(q.path, q.fields[0]), q.fields)
	}
	if *update {
		s.check(os.WriteFile("testdata/scores.txt", []byte(got), 0o600))
	}
	if want, _ := os.ReadFile("testdata/scores.txt"); got != string(want) {
		t.Errorf("the scores differ; if that is meant, run with -update\n%s", got)
	}
}

func TestAnEditAfterItsCommitIsNotItsWriter(t *testing.T) {
	const code = "def total(cart):\n    subtotal = sum(cart)\n    return subtotal"
	s := newShop(t)
	s.write("cart.py", code)
	s.commit()
	s.session = "later"
	s.record(index.Edit, "cart.py "+code)
	if answers := s.why("cart.py", "subtotal"); len(answers) != 0 {
		t.Errorf("got %+v", answers)
	}
	s.git("commit", "-q", "--amend", "--no-edit")
	if answers := s.why("cart.py", "subtotal"); len(answers) != 1 {
		t.Errorf("after an amend: got %+v", answers)
	}
}
