package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	members    = 20
	memberRows = 100_000
)

// A team is the commits of one project, in a repository that each member clones.
type team struct {
	code    place
	commits []string
}

func (t team) clone(p place) { p.git("clone", "-q", t.code.dir, ".") }

// record adds rows to a member's store, on the commits in turn.
func (t team) record(p place, rows int) {
	w, start := newWriter(randomSeed()), time.Now().Add(-time.Duration(rows)*time.Minute)
	p.load(*binary, func(out *json.Encoder) {
		var session string
		for i := range rows {
			if i%sessionRows == 0 {
				session = w.uuid()
			}
			r := w.row(i)
			r.Session, r.Project, r.Worktree, r.Branch = session, p.dir, p.dir, "main"
			r.Commit, r.Time = t.commits[i/rowsPerStamp%len(t.commits)], start.Add(time.Duration(i)*time.Minute).Format(time.RFC3339)
			check(out.Encode(r))
		}
	})
}

// member returns a store that has sent all of its rows to a remote of its own.
func (t team) member(name string, rows int) place {
	return newPlace(name, func(p place) {
		t.clone(p)
		t.record(p, rows)
		p.git("init", "-q", "--bare", p.Path("remote"))
		p.run("", "sync", "--remote", p.Path("remote"), "--share", "all", "--yes")
	})
}

func timeSync() {
	t := team{code: newPlace("team", func(p place) { p.history(p.dir, memberRows/rowsPerStamp) })}
	t.commits = strings.Fields(must(t.code.Run(t.code.dir, "", "git", "rev-list", "--reverse", "HEAD")))
	t.timeNewRows()
	t.timeFirstSync()
}

// timeNewRows times sending 100 new rows, and receiving them, beside a small history and a large one.
func (t team) timeNewRows() {
	var all []*series
	for _, rows := range []int{memberRows / 10, memberRows} {
		sender := t.member(fmt.Sprint("sender", rows), rows)
		receiver := newPlace(fmt.Sprint("receiver", rows), func(p place) {
			t.clone(p)
			p.run("", "sync", "--remote", sender.Path("remote"), "--share", "none", "--yes")
		})
		all = append(all, &series{name: fmt.Sprint("send 100 new rows beside ", rows), expect: "sent 100 rows",
			command: func(int) *exec.Cmd {
				t.record(sender, 100)
				return sender.Command(sender.dir, *binary, "sync")
			}}, &series{name: fmt.Sprint("receive 100 new rows beside ", rows), expect: "received 100.", command: func(int) *exec.Cmd {
			return receiver.Command(receiver.dir, *binary, "sync")
		}})
	}
	interleave(*runs/10, all...)
	printTimes(all...)
}

// timeFirstSync has a newcomer receive every member's rows, and then sync with nothing new.
func (t team) timeFirstSync() {
	// The members' refs are gathered on one remote, so that none of them has to receive the others' rows.
	shared := newPlace("shared", func(p place) {
		p.git("init", "-q", "--bare")
		for i := range members {
			m := t.member(fmt.Sprint("member", i), memberRows)
			p.git("fetch", "-q", m.Path("remote"), "refs/backtrail/*:refs/backtrail/*")
			check(os.WriteFile(p.Path(fmt.Sprint(i, ".jsonl")), []byte(m.run("", "export")), 0o600))
			check(os.RemoveAll(string(m.Home)))
		}
	})
	importer, newcomer := newPlace(fmt.Sprint("importer", randomSeed()), t.clone), newPlace(fmt.Sprint("newcomer", randomSeed()), t.clone)
	start := time.Now()
	importer.run("", append([]string{"import"}, must(filepath.Glob(shared.Path("*.jsonl")))...)...)
	imported := time.Since(start)
	memory := newcomer.peakMB("", "sync", "--remote", shared.dir, "--share", "notes", "--yes")
	synced := time.Since(start) - imported
	if got, wanted := newcomer.stats().Rows, importer.stats().Rows; got != wanted || got != members*memberRows {
		log.Panicf("sync gave %d rows, and import %d", got, wanted)
	}
	fmt.Printf("A first sync of %d rows took %.0f s in %.0f MB, which is %.2f times their import.\n\n",
		members*memberRows, synced.Seconds(), memory, synced.Seconds()/imported.Seconds())

	// With no cache to read a segment from, a sync that wanted one would make it again.
	caches := newcomer.Store() + ".sync"
	for _, objects := range must(filepath.Glob(filepath.Join(caches, "*", "objects"))) {
		check(os.RemoveAll(filepath.Dir(objects)))
	}
	idle := &series{name: "sync with nothing new", command: func(int) *exec.Cmd { return newcomer.Command(newcomer.dir, *binary, "sync") }}
	list, hook := newcomer.gitSeries("ls-remote", shared.dir), importer.hook("hook, command", newEvents(importer.dir).command)
	interleave(*runs/3, idle, list, hook)
	if len(must(filepath.Glob(filepath.Join(caches, "*", "objects")))) > 0 {
		log.Panic("a sync with nothing new opened its cache")
	}
	printTimes(idle, list, hook)
	fmt.Printf("With nothing new, a sync costs %.2f of two git ls-remote calls and a hook.\n",
		idle.median()/(2*list.median()+hook.median()))
}
