// Command quality scores a backtrail binary on public data. docs/benchmarks.md explains the measures.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

var (
	binary = flag.String("binary", "bin/backtrail", "the binary to score")
	data   = flag.String("data", "", "the folder with history.tar.xz, pages.tar.xz and locomo*.json.xz")
	only   = flag.String("only", "recorded,search,asked,guides,truth,linking,why,seen,pages,sync", "the parts to run")
	more   = flag.String("asked", "", "further files like the data's asked.json, with commas between")
	keep   = flag.String("keep", "", "work in this new folder, and leave the stores, guides and hints there")
)

// work holds the unpacked data and every throwaway home.
var work string

func main() {
	flag.Parse()
	*binary = must(filepath.Abs(*binary))
	work = *keep
	if work == "" {
		work = must(os.MkdirTemp("", "backtrail-quality"))
		defer os.RemoveAll(work)
	}
	check(os.MkdirAll(work, 0o700))
	for _, archive := range []string{"history.tar.xz", "pages.tar.xz"} {
		check(exec.Command("tar", "-xf", filepath.Join(*data, archive), "-C", work).Run())
	}
	for _, part := range []struct {
		name string
		run  func()
	}{{"recorded", scoreRecorded}, {"search", scoreSearch}, {"asked", scoreAsked}, {"guides", scoreGuides}, {"truth", scoreTruth},
		{"linking", scoreLinking}, {"why", scoreWhy}, {"seen", countSeenBefore}, {"pages", scorePages}, {"sync", scoreSync}} {
		if slices.Contains(strings.Split(*only, ","), part.name) {
			part.run()
			fmt.Println()
		}
	}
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

func decode[T any](text []byte) (value T) {
	check(json.Unmarshal(text, &value))
	return value
}

// A store is a throwaway home in which the binary runs.
type store struct{ sandbox.Home }

func newStore(name string) store {
	return store{must(sandbox.NewHome(filepath.Join(work, "homes", name)))}
}

func (s store) run(stdin string, args ...string) string {
	return must(s.Run(string(s.Home), stdin, *binary, args...))
}

// A row is what the benchmarks use of a hit or an exported line.
type row struct {
	ID      string `json:"id,omitempty"`
	Agent   string `json:"agent_id,omitempty"`
	Text    string `json:"text"`
	Kind    string `json:"kind,omitempty"`
	Session string `json:"session_id"`
	Time    string `json:"time,omitempty"`
	Ref     string `json:"ref,omitempty"`
}

func (s store) rows() (rows []row) {
	for line := range strings.Lines(s.run("", "export", "--all-projects")) {
		rows = append(rows, decode[row]([]byte(line)))
	}
	return rows
}

// A mean is a running average.
type mean struct{ sum, count float64 }

func (m *mean) add(value float64) { m.sum, m.count = m.sum+value, m.count+1 }

func (m *mean) addIf(hit bool) {
	m.count++
	if hit {
		m.sum++
	}
}

func (m mean) value() float64 { return m.sum / m.count }

func (m mean) String() string { return strings.TrimPrefix(fmt.Sprintf("%.3f", m.value()), "0") }
