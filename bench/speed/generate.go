package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
)

// A writer makes up text with the word frequencies of real text: a few words everywhere, most of them rare.
type writer struct {
	*rand.Rand
	zipf *rand.Zipf
}

const vocabulary = 60_000

func newWriter(seed uint64) writer {
	random := rand.New(rand.NewPCG(seed, 1))
	return writer{random, rand.NewZipf(random, 1.1, 2, vocabulary)}
}

var commonWords = strings.Fields("the to a and of in is it for that we this with not on be as should when are")

// wordAt returns the word of a rank; 0 is the most common.
func wordAt(rank int) string {
	if rank < len(commonWords) {
		return commonWords[rank]
	}
	const consonants, vowels = "bdfgklmnprstvz", "aeiou"
	var word []byte
	for n := rank + 60; n > 0; n /= len(consonants) * len(vowels) {
		word = append(word, consonants[n%len(consonants)], vowels[n/len(consonants)%len(vowels)])
	}
	return string(word) + "k"
}

func (w writer) word() string { return wordAt(int(w.zipf.Uint64())) }

func (w writer) name() string {
	second := wordAt(len(commonWords) + int(w.zipf.Uint64()))
	return wordAt(len(commonWords)+int(w.zipf.Uint64())) + strings.ToUpper(second[:1]) + second[1:]
}

func (w writer) prose(least, most int) string {
	words := make([]string, least+w.IntN(most-least+1))
	for i := range words {
		words[i] = w.word()
		if w.IntN(25) == 0 {
			words[i] = w.name()
		}
	}
	return strings.Join(words, " ") + "."
}

func (w writer) path() string {
	return fmt.Sprintf("internal/%s/%s.go", wordAt(100+w.IntN(30)), wordAt(200+w.IntN(40)))
}

func (w writer) lines(least, most int, line func() string) string {
	lines := make([]string, least+w.IntN(most-least+1))
	for i := range lines {
		lines[i] = line()
	}
	return strings.Join(lines, "\n")
}

func (w writer) code() string {
	return w.lines(2, 26, func() string { return fmt.Sprintf("\t%s := %s(%s, %s)", w.word(), w.name(), w.word(), w.word()) })
}

func (w writer) testOutput() string {
	return w.lines(1, 16, func() string {
		return fmt.Sprintf("ok  \texample.test/%s/%s\t0.%03ds", w.word(), w.word(), w.IntN(1000))
	})
}

func (w writer) errors() string {
	return w.lines(1, 8, func() string { return fmt.Sprintf("%s:%d:2: undefined: %s", w.path(), w.IntN(400), w.name()) })
}

func (w writer) uuid() string {
	return fmt.Sprintf("%08x-%04x-4%03x-8%03x-%012x", w.Uint32(), w.IntN(1<<16), w.IntN(1<<12), w.IntN(1<<12), w.Int64N(1<<48))
}

type importLine struct {
	Kind     string        `json:"kind"`
	Text     string        `json:"text"`
	Command  string        `json:"command,omitempty"`
	Path     string        `json:"path,omitempty"`
	Time     string        `json:"time"`
	Session  string        `json:"session_id"`
	Project  string        `json:"project"`
	Worktree string        `json:"worktree"`
	Branch   string        `json:"branch"`
	Commit   string        `json:"commit_sha"`
	Work     ancestry.Work `json:"work,omitzero"`
}

// row follows the mix of kinds in the sample sessions, and their 350 bytes of text to a row.
func (w writer) row(position int) (r importLine) {
	switch roll := w.IntN(100); {
	case position%10 == 0:
		r.Kind, r.Text = "prompt", w.prose(5, 70)
	case position%10 == 9:
		r.Kind, r.Text = "reply", w.prose(30, 330)
	case roll < 32:
		r.Kind, r.Path = "read", w.path()
		r.Text = r.Path
	case roll < 62:
		r.Kind, r.Path = "edit", w.path()
		r.Text = r.Path + "\n" + w.code()
	case roll < 95:
		r.Kind, r.Command = "command", "go test ./internal/"+w.word()+"/..."
		r.Text = r.Command + "\n" + w.testOutput()
	default:
		r.Kind, r.Command = "failure", "go build ./..."
		r.Text = r.Command + "\n" + w.errors()
	}
	return r
}

const (
	projects    = 10
	stamps      = 5000
	sessionRows = 100
	// A turn has ten rows, and four turns make a commit.
	rowsPerStamp = 40
)

// history makes a repository at dir with that many commits on main, and returns them oldest first.
func (p place) history(dir string, commits int) []string {
	check(os.MkdirAll(dir, 0o700))
	must(p.Run(dir, "", "git", "init", "-q", "-b", "main"))
	var script strings.Builder
	for i := range commits {
		content := fmt.Sprintf("setting_%d = %s\n", i, dir)
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter dev <dev@example.test> %d +0000\ndata 6\nchange\nM 644 inline f%d.txt\ndata %d\n%s\n",
			1_500_000_000+60*i, i%20, len(content), content)
	}
	must(p.Run(dir, script.String(), "git", "fast-import", "--quiet"))
	must(p.Run(dir, "", "git", "reset", "-q", "--hard"))
	return strings.Fields(must(p.Run(dir, "", "git", "rev-list", "--reverse", "HEAD")))
}

// load imports the lines that write produces.
func (p place) load(program string, write func(*json.Encoder)) {
	reader, pipe := io.Pipe()
	go func() {
		buffered := bufio.NewWriter(pipe)
		write(json.NewEncoder(buffered))
		pipe.CloseWithError(buffered.Flush())
	}()
	cmd := p.Command(p.dir, program, "import", "-")
	cmd.Stdin, cmd.Stderr = reader, os.Stderr
	check(cmd.Run())
}

// store returns a place whose store has that many rows, over ten projects and a year. Its repository is the fifth project.
func store(rows int) place { return fill(fmt.Sprint("store", rows), *binary, rows) }

// fill has program make such a store.
func fill(name, program string, rows int) place {
	return newPlace(name, func(p place) {
		var dirs [projects]string
		var commits [projects][]string
		for i := range projects {
			dirs[i] = p.Path(fmt.Sprint("other", i))
			if i == projects/2 {
				dirs[i] = p.dir
			}
			commits[i] = p.history(dirs[i], max(rows/projects/rowsPerStamp, 50))
		}
		w, start := newWriter(1), time.Now().AddDate(-1, 0, 0)
		p.load(program, func(out *json.Encoder) {
			var session string
			for i := range rows {
				if i%sessionRows == 0 {
					session = w.uuid()
				}
				project, inProject := i/sessionRows%projects, i/(sessionRows*projects)*sessionRows+i%sessionRows
				r := w.row(i)
				r.Session, r.Project, r.Worktree, r.Branch = session, dirs[project], dirs[project], "main"
				r.Commit = commits[project][inProject*len(commits[project])/(rows/projects)]
				r.Time = start.Add(time.Duration(i) * (360 * 24 * time.Hour / time.Duration(rows))).Format(time.RFC3339Nano)
				check(out.Encode(r))
			}
		})
	})
}
