// Command kills stops backtrail at random moments, and checks that the store stays whole and loses nothing that was acknowledged.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

var (
	binary = flag.String("binary", "bin/backtrail", "the binary to kill")
	kills  = flag.Int("kills", 2000, "how many processes to kill")
	seed   = flag.Uint64("seed", 1, "chooses the commands and the moments")
)

// A trial is one store, and what must be true of it.
type trial struct {
	sandbox.Home
	repo   string
	random *rand.Rand
	// kept are the texts that a command which ran to its end has stored, by session.
	kept map[string][]string
	// forgotten sessions must be gone. Those whose forget was killed must be gone or whole.
	forgotten, doubtful []string
	// took is how long each sort of command last needed, and killed how often it was stopped.
	took   map[string]time.Duration
	killed map[string]int
	serial int
}

func main() {
	flag.Parse()
	dir := must(os.MkdirTemp("", "backtrail-kills"))
	defer os.RemoveAll(dir)
	*binary = must(filepath.Abs(*binary))
	t := trial{
		Home: must(sandbox.NewHome(dir)), random: rand.New(rand.NewPCG(*seed, 0)),
		kept: map[string][]string{}, took: map[string]time.Duration{}, killed: map[string]int{},
	}
	t.repo = t.Path("shop")
	must(t.Run(dir, "", "sh", "-c", "git init -q -b main shop && cd shop && git commit -q --allow-empty -m start"))
	for total, checked := 0, 0; total < *kills; {
		if []func() bool{t.hook, t.hook, t.load, t.forget, t.prune}[t.random.IntN(5)]() {
			total++
		}
		if total == checked+50 || total == *kills {
			t.verify()
			checked = total
		}
	}
	fmt.Printf("%d kills %v left the store whole. %d sessions are as acknowledged, and %d are forgotten.\n", *kills,
		t.killed, len(t.kept), len(t.forgotten))
}

// run starts a command and may kill it, at any moment of the time that it usually takes.
func (t *trial) run(stdin string, args ...string) (wasKilled bool) {
	cmd := t.Command(t.repo, *binary, args...)
	var output bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &output
	start := time.Now()
	check(cmd.Start())
	if usual := t.took[args[0]]; usual > 0 && t.random.IntN(4) > 0 {
		defer time.AfterFunc(time.Duration(t.random.Int64N(int64(usual))), func() { _ = cmd.Process.Kill() }).Stop()
	}
	err := cmd.Wait()
	if !cmd.ProcessState.Exited() {
		t.killed[args[0]]++
		return true
	}
	if err != nil {
		log.Panicf("%v: %v\n%s", args, err, &output)
	}
	t.took[args[0]] = time.Since(start)
	return false
}

func (t *trial) name(sort string) string {
	t.serial++
	return fmt.Sprintf("%s%07dz", sort, t.serial)
}

func (t *trial) hook() bool {
	p := sandbox.Payload{Event: "UserPromptSubmit", Session: t.name("session"), Turn: "t", Dir: t.repo}
	text := "said in " + p.Session
	p.Prompt, p.Reply = text, text
	if t.random.IntN(2) == 0 {
		p.Event = "Stop"
	}
	wasKilled := t.run(p.String(), "hook")
	if !wasKilled {
		t.kept[p.Session] = []string{text}
	}
	return wasKilled
}

// load imports a session of notes, and of reads for prune to drop.
func (t *trial) load() bool {
	session, lines := t.name("session"), ""
	var texts []string
	for range 30 {
		texts = append(texts, t.name("note")+" in "+session)
		lines += fmt.Sprintf(`{"text":%q,"session_id":%q}`+"\n"+`{"kind":"read","text":%q}`+"\n", texts[len(texts)-1], session, t.name("read"))
	}
	wasKilled := t.run(lines, "import", "-")
	if !wasKilled {
		t.kept[session] = texts
	}
	return wasKilled
}

func (t *trial) forget() bool {
	sessions := slices.DeleteFunc(slices.Sorted(maps.Keys(t.kept)), func(s string) bool { return slices.Contains(t.doubtful, s) })
	if len(sessions) < 20 {
		return false
	}
	session := sessions[t.random.IntN(len(sessions))]
	wasKilled := t.run("", "forget", "--yes", "--session", session)
	if wasKilled {
		t.doubtful = append(t.doubtful, session)
	} else {
		t.forgotten = append(t.forgotten, session)
		delete(t.kept, session)
	}
	return wasKilled
}

func (t *trial) prune() bool { return t.run("", "prune", "--older-than", "0s") }

func (t *trial) verify() {
	exported := must(t.Run(t.repo, "", *binary, "export"))
	for _, session := range t.doubtful {
		if !strings.Contains(exported, session) {
			t.forgotten = append(t.forgotten, session)
			delete(t.kept, session)
		}
	}
	t.doubtful = nil
	stored := map[string]bool{}
	for line := range strings.Lines(exported) {
		var row struct{ Text string }
		check(json.Unmarshal([]byte(line), &row))
		stored[row.Text] = true
	}
	for _, text := range slices.Concat(slices.Collect(maps.Values(t.kept))...) {
		if !stored[text] {
			log.Panicf("%q was lost", text)
		}
	}
	wal, _ := os.ReadFile(t.Store() + "-wal")
	file := append(must(os.ReadFile(t.Store())), wal...)
	for _, session := range t.forgotten {
		if bytes.Contains(file, []byte("in "+session)) {
			log.Panicf("%s was forgotten, and is still in the file", session)
		}
	}
	ix := must(index.Open(context.Background(), t.Store(), index.Options{}))
	check(errors.Join(ix.Check(context.Background()), ix.Close()))
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
