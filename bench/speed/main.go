// Command speed times whole backtrail processes beside a bare program and a peer. docs/benchmarks.md explains the method.
package main

import (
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
	binary = flag.String("binary", "bin/backtrail", "the binary to time")
	only   = flag.String("only", "", "the parts to run, with commas between them (default: all)")
	keep   = flag.String("keep", "", "work in this folder, and reuse the stores and repositories that are there")
	data   = flag.String("data", "", "the folder with history.tar.xz; see docs/benchmarks.md")
	size   = flag.Int("rows", 1_000_000, "the rows of the large store")
	runs   = flag.Int("runs", 300, "how many times to run each quick process")
)

const workVariable = "BACKTRAIL_BENCH_WORK"

// work holds every generated store, repository and home.
var work = os.Getenv(workVariable)

func main() {
	flag.Parse()
	*binary = must(filepath.Abs(*binary))
	if work == "" {
		prepare()
	}
	check(sandbox.OnlyLoopback())
	if *keep == "" {
		defer os.RemoveAll(work)
	}
	for _, part := range []struct {
		name string
		run  func()
	}{{"hooks", timeHooks}, {"search", timeSearch}, {"why", timeWhy}, {"accounts", timeAccounts}, {"web", timeWeb},
		{"history", timeRealHistory}, {"clients", timeClients},
		{"catchup", timeCatchUp}, {"turns", timeTurns}, {"tree", timeLargeTree}, {"ancestry", timeAncestry},
		{"real", timeRealImport}, {"import", timeImport}, {"upgrade", timeUpgrade},
		{"sync", timeSync}} {
		if wanted(part.name) {
			part.run()
			fmt.Println()
		}
	}
}

func wanted(part string) bool { return *only == "" || slices.Contains(strings.Split(*only, ","), part) }

// prepare does all that needs the network, before the benchmark gives it up.
func prepare() {
	work = *keep
	if work == "" {
		work = must(os.MkdirTemp("", "backtrail-speed"))
	}
	work = must(filepath.Abs(work))
	check(os.MkdirAll(work, 0o700))
	check(os.Setenv(workVariable, work))
	steps := [][]string{{"go", "build", "-tags", "fts5", "-ldflags", "-s -w", "-o", filepath.Join(work, "bare"), "./bench/speed/bare"}}
	if peer := filepath.Join(work, "peer"); wanted("hooks") && !exists(peer) {
		steps = append(steps, []string{
			"npm", "install", "--prefix", peer, "--ignore-scripts", "--no-audit", "--no-fund", "context-mode@1.0.169", "bun",
		})
	}
	if wanted("upgrade") && !exists(releaseBinary()) {
		steps = append(steps, []string{"sh", "-c", buildRelease()})
	}
	for _, step := range steps {
		if out, err := exec.Command(step[0], step[1:]...).CombinedOutput(); err != nil {
			log.Fatalf("%v: %v\n%s", step, err, out)
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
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

// A place is a throwaway home with a repository in it.
type place struct {
	sandbox.Home
	dir string
}

// newPlace calls fill only if the place was not finished by an earlier run.
func newPlace(name string, fill func(place)) place {
	root := filepath.Join(work, name)
	done := filepath.Join(root, "done")
	if exists(done) {
		return place{sandbox.Home(root), filepath.Join(root, "repo")}
	}
	check(os.RemoveAll(root))
	p := place{Home: must(sandbox.NewHome(root))}
	p.dir = p.Path("repo")
	check(os.Mkdir(p.dir, 0o700))
	fill(p)
	check(os.WriteFile(done, nil, 0o600))
	return p
}

func (p place) git(args ...string) { must(p.Run(p.dir, "", "git", args...)) }

func (p place) run(stdin string, args ...string) string {
	return must(p.Run(p.dir, stdin, *binary, args...))
}
