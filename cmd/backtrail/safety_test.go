//go:build unix

package main

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/hook"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

func (u user) checkStore() {
	ix, err := index.Open(context.Background(), u.Store(), index.Options{})
	check(u.t, err)
	check(u.t, ix.Check(context.Background()))
	check(u.t, ix.Close())
}

// files returns all the bytes in the store's folder.
func (u user) files() (all string) {
	check(u.t, filepath.WalkDir(filepath.Dir(u.Store()), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(path)
			all += string(data)
		}
		return err
	}))
	return all
}

func TestThirtyTwoWritersLoseNothing(t *testing.T) {
	u := newUser(t)
	var writers sync.WaitGroup
	for writer := range 32 {
		writers.Go(func() {
			for i := range 25 {
				if out, code := u.try(u.prompt(fmt.Sprint("event ", writer, " ", i)), "hook"); code != 0 || out != "" {
					t.Errorf("exit %d: %s", code, out)
				}
			}
		})
	}
	writers.Wait()
	if texts := u.texts(); len(slices.Compact(slices.Sorted(slices.Values(texts)))) != 800 || len(texts) != 800 {
		t.Errorf("stored %d of 800:\n%s", len(texts), u.run("", "stats"))
	}
	u.checkStore()
}

func TestKillsLeaveTheStoreConsistent(t *testing.T) {
	u, random := newUser(t), rand.New(rand.NewPCG(1, 1))
	u.run(u.prompt("first"), "hook")
	start := time.Now()
	u.run(u.prompt("second"), "hook")
	lifetime, finished := time.Since(start), []string{"first", "second"}
	for i, kills := 0, 0; kills < 200; i++ {
		text := fmt.Sprint("event ", i)
		cmd := u.Command(u.repo, binary, "hook")
		cmd.Stdin = strings.NewReader(u.prompt(text))
		check(t, cmd.Start())
		time.Sleep(time.Duration(random.Int64N(int64(lifetime * 3 / 2))))
		_ = cmd.Process.Kill() // It may have ended already.
		if cmd.Wait() == nil {
			finished = append(finished, text)
		} else {
			kills++
		}
	}
	u.checkStore()
	stored := u.texts()
	for _, text := range finished {
		if !slices.Contains(stored, text) {
			t.Errorf("%q was lost", text)
		}
	}
	if visible := strings.Count(u.run("", "search", "--limit", "9999"), " prompt "); visible != len(stored) {
		t.Errorf("%d rows are stored, and %d visible", len(stored), visible)
	}
}

func TestALockedStoreSpoolsRedactedEventsThatComeInOnce(t *testing.T) {
	u, secret := newUser(t), "ghp_"+strings.Repeat("Zq7", 12)
	u.run(u.prompt("before "+secret), "hook")
	db, err := sql.Open("sqlite3", u.Store()+"?_txlock=immediate")
	check(t, err)
	lock, err := db.Begin()
	check(t, err)
	_, err = u.Run(u.repo, "", "git", "switch", "-qc", "topic")
	check(t, err)
	u.run(u.prompt("during the lock "+secret), "hook")
	u.run(u.prompt(""), "session", "snapshot")
	has(t, u.run(u.prompt(""), "session", "resume", "--if-snapshot"), "during the lock [redacted]")
	has(t, u.run("", "search", "before"), "before")
	check(t, lock.Rollback())
	check(t, db.Close())
	has(t, u.files(), "during the lock", "!"+secret)

	_, err = u.Run(u.repo, "", "git", "switch", "-q", "main")
	check(t, err)
	has(t, u.run("", "search", "during"), "!during")
	has(t, u.run("", "search", "--all-branches", "--kind", "prompt", "during"), "prompt  topic\n")
	if texts := u.texts(); len(texts) != 3 {
		t.Errorf("got %q", texts)
	}
}

func TestAReadOnlyStoreIsStillSearched(t *testing.T) {
	u := newUser(t)
	u.run("", "note", "closed cleanly")
	for _, want := range []string{"closed cleanly", "still in the WAL"} {
		folder := filepath.Dir(u.Store())
		for _, args := range [][]string{{"search"}, {"hook"}} {
			cmd := u.Command(u.repo, binary, args...)
			cmd.Stdin = strings.NewReader(u.prompt("nowhere to go"))
			if os.Geteuid() == 0 {
				// Modes do not bind root, so another user tries.
				cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
				for _, dir := range []string{filepath.Dir(binary), filepath.Dir(string(u.Home)), string(u.Home), u.Path("data")} {
					check(t, os.Chmod(dir, 0o755))
				}
			}
			chmodAll(t, folder, 0o444, 0o555)
			out, err := cmd.Output()
			chmodAll(t, folder, 0o600, 0o700)
			check(t, err)
			if args[0] == "search" {
				has(t, string(out), want)
			}
		}
		u.run(u.prompt("still in the WAL"), "hook")
	}
}

func chmodAll(t *testing.T, folder string, files, self os.FileMode) {
	names, err := filepath.Glob(folder + "/*")
	check(t, err)
	for _, name := range names {
		check(t, os.Chmod(name, files))
	}
	check(t, os.Chmod(folder, self))
}

func TestAFullDiskDoesNotHurtTheAgent(t *testing.T) {
	u := newUser(t)
	u.run("", "note", "kept")
	// With a file size limit of zero, every write fails.
	out, err := u.Run(u.repo, u.prompt("no room"), "sh", "-c", `trap "" XFSZ; ulimit -f 0; exec backtrail hook 2>&1`)
	if err != nil || out != "" {
		t.Errorf("got %q, %v", out, err)
	}
	has(t, u.texts(), "kept", "!no room")
	u.checkStore()
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("forced") }

func TestBadPayloadsAndPanicsExitZeroAndLoseNothing(t *testing.T) {
	u := newUser(t)
	u.run(u.prompt("kept"), "hook")
	for _, payload := range []string{"", "{", "[]", "null", "\x00\xff", `{"hook_event_name":"Future"}`, `{"hook_event_name":7}`,
		`{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":"x","tool_response":[]}`} {
		for _, args := range [][]string{{"hook"}, {"hook", "--future"}, {"session", "resume", "--if-snapshot"}} {
			if out, code := u.try(payload, args...); code != 0 || out != "" {
				t.Errorf("%v with %q: exit %d: %s", args, payload, code, out)
			}
		}
	}
	config := workspace.Config{Store: u.Store(), Dir: u.repo}
	hook.Run(context.Background(), config, hook.Line{}, panicking{}, io.Discard)
	hook.Run(context.Background(), config, hook.Line{Wants: agent.Wants{Guide: true}}, panicking{}, io.Discard)
	logged, err := os.ReadFile(u.Store() + ".log")
	check(t, err)
	has(t, string(logged), "hook: panic: forced\n", "not valid")
	if texts := u.texts(); !slices.Equal(texts, []string{"kept"}) {
		t.Errorf("got %q", texts)
	}
}

func TestNothingWaitsOnASilentStdinOrAHangingGit(t *testing.T) {
	u := newUser(t)
	u.run(u.prompt("the request"), "hook")
	reader, writer, err := os.Pipe()
	check(t, err)
	defer writer.Close()
	cmd := u.Command(u.repo, binary, "session", "resume")
	cmd.Stdin = reader
	out, err := cmd.Output()
	check(t, err)
	has(t, string(out), "the request")

	check(t, os.Remove(u.Path("bin", "git")))
	check(t, os.WriteFile(u.Path("bin", "git"), []byte("#!/bin/sh\nexec sleep 3600\n"), 0o700))
	u.run(strings.Replace(u.prompt(""), `"UserPromptSubmit"`, `"Stop","last_assistant_message":"the reply"`, 1), "hook")
	has(t, u.run(u.prompt(""), "session", "resume"), "the request", "so it is past", "`main`")
}

// TestLimits runs under caps on memory and processor time, which end a process that does not refuse quickly.
func TestLimits(t *testing.T) {
	u := newUser(t)
	capped := func(stdin string, args ...string) string {
		caps := "ulimit -t 30;"
		if runtime.GOOS == "linux" {
			caps += "ulimit -d 800000;"
		}
		cmd := u.Command(u.repo, "sh", append([]string{"-c", caps + `backtrail "$@"; echo "exit $?"`, "sh"}, args...)...)
		cmd.Stdin = strings.NewReader(stdin)
		out, _ := cmd.CombinedOutput()
		return string(out)
	}
	huge := strings.Repeat("word ", 65<<20/5)
	has(t, capped(u.prompt(huge), "hook"), "exit 0")
	has(t, capped("", "doctor"), "over the limit of 64 MiB")
	has(t, capped(u.prompt("head "+huge[:30<<20]+"tail"), "hook"), "exit 0")
	if texts := u.texts(); len(texts) != 1 || len(texts[0]) > 16<<10 {
		t.Fatalf("got %d rows", len(texts))
	}
	has(t, u.texts(), "head word", "bytes cut", "word tail")
	has(t, capped(`{"text":"`+huge+"\"}\n{\"text\":\"after\"}\n", "import", "-"), "stdin:1: the line is over the limit of 64 MiB", "Imported 1 row")
	has(t, capped("", "search", huge[:5000]), "the limit is 4 KiB", "exit 1")
	check(t, os.WriteFile(u.repo+"/big.md", []byte(huge[:17<<20]), 0o600))
	has(t, capped("", "fetch", "big.md"), "limit of 16 MiB", "exit 1")
	check(t, os.WriteFile(u.repo+"/deep.md", []byte(strings.Repeat("> - ", 200_000)+strings.Repeat("[", 200_000)), 0o600))
	has(t, capped("", "fetch", "deep.md"), "exit 0")
}

func TestForgottenTextLeavesTheFiles(t *testing.T) {
	u := newUser(t)
	u.run(u.prompt("the narwhalplan is private"), "hook")
	u.run(u.prompt(""), "session", "snapshot")
	export := u.run("", "export")
	has(t, u.files(), "narwhalplan")
	id, _, _ := strings.Cut(u.run("", "search", "narwhalplan"), " ")
	has(t, u.run("", "forget", "--yes", id), "1 row (1 prompt) and the text of 1 later snapshot")
	u.run(export+strings.ReplaceAll(export[strings.Index(export, "\n"):], `"id":"`, `"id":"other`), "import", "-")
	has(t, u.files(), "!narwhalplan")
	u.checkStore()
}

func TestProxyPassesSignalsOn(t *testing.T) {
	u := newUser(t)
	cmd := u.Command(u.repo, binary, "proxy", "sh", "-c", "echo ready; exec sleep 60")
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	_, err = stdout.Read(make([]byte, 6))
	check(t, err)
	check(t, cmd.Process.Signal(syscall.SIGTERM))
	has(t, cmd.Wait(), "signal: terminated")
	has(t, u.run("", "export"), `"exit_code":143`, `\nready`)
}

func TestANoteIsKeptWholeOrRefused(t *testing.T) {
	u, longest := newUser(t), strings.Repeat("a word. ", 2048)[:16383]+"!"
	u.run("", "note", longest)
	has(t, u.texts()[0], longest)
	said, _ := u.try("", "note", longest+"!")
	has(t, said, "over the limit of 16 KiB")
}
