//go:build unix

package main

import (
	"compress/gzip"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAStoreAndAnExportOfFormatOneOpenWhole(t *testing.T) {
	export := readFile(t, "../../testdata/format1.jsonl")
	stored, imported := newUser(t), newUser(t)
	check(t, os.MkdirAll(filepath.Dir(stored.Store()), 0o700))
	db, err := sql.Open("sqlite3", stored.Store())
	check(t, err)
	_, err = db.Exec(readFile(t, "../../testdata/format1.sql"))
	check(t, err)
	check(t, db.Close())
	imported.run(export, "import", "-")
	for _, u := range []user{stored, imported} {
		if got := u.run("", "export", "--all-projects"); got != export {
			t.Errorf("got\n%s\nwant\n%s", got, export)
		}
		has(t, u.run("", "search", "--all-projects", "percent", "rate"), "coupon.py")
		u.checkStore()
	}
}

// These folders hold what each release wrote.
const (
	formatOne = "../../testdata/format1/"
	formatTwo = "../../testdata/format2/"
)

// inTheStory returns a user with the repository that a release's files were recorded in.
func inTheStory(t *testing.T, release string) user {
	u := newUser(t)
	check(t, os.RemoveAll(u.repo))
	_, err := u.Run(string(u.Home), readFile(t, release+"story.sh"), "sh")
	check(t, err)
	return u
}

// restore puts a release's store and spool in place.
func (u user) restore(release string) {
	packed, err := gzip.NewReader(strings.NewReader(readFile(u.t, release+"history.db.gz")))
	check(u.t, err)
	store, err := io.ReadAll(packed)
	check(u.t, err)
	check(u.t, os.RemoveAll(filepath.Dir(u.Store())))
	check(u.t, os.MkdirAll(u.Store()+".spool", 0o700))
	check(u.t, os.WriteFile(u.Store(), store, 0o600))
	entries, err := os.ReadDir(release + "spool")
	check(u.t, err)
	for _, entry := range entries {
		moved := strings.NewReplacer(`"root":"/tmp/story/shop`, `"root":"`+u.repo, `"git_dir":"/tmp/story/shop`, `"git_dir":"`+u.repo).
			Replace(readFile(u.t, release+"spool/"+entry.Name()))
		check(u.t, os.WriteFile(filepath.Join(u.Store()+".spool", entry.Name()), []byte(moved), 0o600))
	}
}

// exportedRows reads an export without what the ledger learns as time goes on.
func exportedRows(t *testing.T, export string) (rows []string) {
	for line := range strings.Lines(export) {
		row, _, _ := strings.Cut(line, `,"work":`)
		rows = append(rows, row)
	}
	if len(rows) < 15 {
		t.Fatalf("the export has only %d rows", len(rows))
	}
	return rows
}

func (u user) checkWhole(release string) {
	u.t.Helper()
	got, want := exportedRows(u.t, u.run("", "export")), exportedRows(u.t, readFile(u.t, release+"export.jsonl"))
	if !slices.Equal(got, want) {
		u.t.Fatalf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	for view := range strings.Lines(readFile(u.t, release+"views.txt")) {
		branch, want, _ := strings.Cut(strings.TrimSpace(view), " ")
		_, err := u.Run(u.repo, "", "git", "switch", "-q", branch)
		check(u.t, err)
		var hits []struct{ ID string }
		check(u.t, json.Unmarshal([]byte(u.run("", "search", "--json", "--limit", "99")), &hits))
		var ids []string
		for _, hit := range hits {
			ids = append(ids, hit.ID)
		}
		slices.Sort(ids)
		if got := strings.Join(ids, " "); got != want {
			u.t.Errorf("%s sees\n%s\nwant\n%s", branch, got, want)
		}
	}
	u.checkStore()
}

func TestTheFirstReleasesStoreSpoolAndExportKeepEveryRowAndView(t *testing.T) {
	stored, imported := inTheStory(t, formatOne), inTheStory(t, formatOne)
	stored.restore(formatOne)
	stored.checkWhole(formatOne)
	has(t, stored.run(readFile(t, formatOne+"forgotten.jsonl"), "import", "-"), "Imported 0 rows", "1 row stored already, or forgotten")
	has(t, stored.run("", "note", "--list", "--all-branches"), "pinned\n  Prices are cents", "pinned\n  Invoices round half up")

	imported.run(readFile(t, formatOne+"export.jsonl"), "import", "-")
	imported.checkWhole(formatOne)
}

func TestTheSecondReleasesStoreSpoolAndExportKeepEveryRowAndView(t *testing.T) {
	stored, imported := inTheStory(t, formatTwo), inTheStory(t, formatTwo)
	stored.restore(formatTwo)
	stored.checkWhole(formatTwo)
	imported.run(readFile(t, formatTwo+"export.jsonl"), "import", "-")
	imported.checkWhole(formatTwo)
}

// withSecondReleasesRefs returns the user of the story with its store, and the remote with what was sent there.
func withSecondReleasesRefs(t *testing.T) (u user, remote string) {
	u = inTheStory(t, formatTwo)
	remote = u.Path("origin.git")
	bundle, err := filepath.Abs(formatTwo + "refs.bundle")
	check(t, err)
	u.git("-C", remote, "fetch", "-q", bundle, "refs/backtrail/*:refs/backtrail/*")
	u.restoreWithRemote(remote)
	return u, remote
}

func (u user) restoreWithRemote(remote string) {
	u.restore(formatTwo)
	u.sql(fmt.Sprintf("UPDATE bookmarks SET value = replace(value, '/tmp/story/origin.git', '%s')", remote))
}

func TestForgettingClearsTheRefsThatTheSecondReleaseLeftBehind(t *testing.T) {
	u, remote := withSecondReleasesRefs(t)
	for ref := range strings.FieldsSeq(u.git("-C", remote, "for-each-ref", "--format=%(refname)", "refs/backtrail")) {
		if strings.Contains(u.git("-C", remote, "show", ref), "Prices") {
			u.git("-C", remote, "update-ref", "refs/backtrail/orphan", ref)
		}
	}
	u.run("", "forget", "--yes", "--matching", "Prices")
	has(t, u.run("", "sync"), "gone from the ref")
	has(t, u.published(remote), "!Prices", "Invoices", "Tuesdays")

	// A backup from before the upgrade gets another key, and cannot sign that ref.
	u.restoreWithRemote(remote)
	u.run("", "forget", "--yes", "--matching", "Invoices")
	out, _ := u.try("", "sync")
	has(t, out, "removed refs/backtrail/", "Teammates who received it keep it")
	has(t, u.published(remote), "!Invoices", "Tuesdays")
}

func TestWhatTheSecondReleaseSentIsReceivedAndThenTakenBack(t *testing.T) {
	u, remote := withSecondReleasesRefs(t)
	leaked := []string{"takeover", "unpushed_line", "private-plan"}

	mate := newUser(t)
	mate.git("clone", "-q", remote, "../clone")
	mate.repo = mate.Path("clone")
	has(t, mate.run("", "sync", "--remote", "origin", "--share", "none", "--yes"), "received 11", "is unsigned")
	has(t, mate.run("", "export"), leaked...)
	has(t, mate.run("", "sync", "--status"), "first, who shares pushed; unsigned", "second, who shares notes; unsigned")

	has(t, u.run("", "sync"), "received 0", "gone from the ref", "second has pinned")
	has(t, u.run("", "note", "--list"), "by second", "!by second  pinned")
	has(t, mate.run("", "sync"), "removed 2")
	has(t, mate.run("", "sync", "--status"), "first, who shares pushed; key")
	has(t, u.git("-C", remote, "for-each-ref", "--format=x", "refs/backtrail"), "x\nx\n", "!x\nx\nx")
	for _, text := range []string{u.published(remote), mate.run("", "export")} {
		has(t, text, "Add the cart", "cart_rate", "Add the coupon", "Invoices round", "Tuesdays")
	}
	for _, word := range leaked {
		has(t, u.published(remote), "!"+word)
		if mate.onDisk(word) {
			t.Errorf("the teammate still has %s", word)
		}
	}
}

func TestKillsDuringTheMigrationLoseNothing(t *testing.T) {
	u := inTheStory(t, formatOne)
	u.restore(formatOne)
	start := time.Now()
	u.run("", "stats")
	lifetime := time.Since(start)
	want := exportedRows(t, readFile(t, formatOne+"export.jsonl"))
	const kills = 40
	for i := range kills {
		u.restore(formatOne)
		cmd := u.Command(u.repo, binary, "stats")
		check(t, cmd.Start())
		time.Sleep(lifetime * time.Duration(i) / kills)
		_ = cmd.Process.Kill() // It may have ended already.
		_ = cmd.Wait()
		if got := exportedRows(t, u.run("", "export")); !slices.Equal(got, want) {
			t.Fatalf("after kill %d:\n%s", i, strings.Join(got, "\n"))
		}
		u.checkStore()
	}
}

func TestDoctorRepairsADamagedStoreOfEitherFormat(t *testing.T) {
	for _, migrated := range []bool{false, true} {
		// The first table is read by the migration, and the second only by a search.
		for _, table := range []string{"bookmarks", "observations_fts_data"} {
			u := inTheStory(t, formatOne)
			u.restore(formatOne)
			if migrated {
				u.run("", "enable")
			}
			if migrated && table == "bookmarks" {
				table = "transcripts"
			}
			u.wipeRootPage(table)
			out, _ := u.try("", "doctor", "--fix")
			has(t, out, "repair", "intact")
			u.checkWhole(formatOne)
		}
	}
}

func TestDoctorSavesAStoreWhoseHeaderIsDamaged(t *testing.T) {
	u := inTheStory(t, formatOne)
	u.restore(formatOne)
	u.run("", "prune", "--older-than", "9999d")
	file, err := os.OpenFile(u.Store(), os.O_WRONLY, 0)
	check(t, err)
	_, err = file.WriteString(strings.Repeat("x", 100))
	check(t, errors.Join(err, file.Close()))
	out, _ := u.try("", "doctor", "--fix")
	has(t, out, "; 0 rows lost", "intact", "!could not read")
	u.checkWhole(formatOne)

	u.run("", "prune", "--older-than", "9999d")
	check(t, os.WriteFile(u.Store(), []byte(strings.Repeat("no store ", 3000)), 0o600))
	out, _ = u.try("", "doctor", "--fix")
	has(t, out, "could not read the old store", "may bring back what was forgotten")
}

func (u user) wipeRootPage(table string) {
	db, err := sql.Open("sqlite3", u.Store())
	check(u.t, err)
	var page, size int64
	check(u.t, db.QueryRow("SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = ?", table).Scan(&page, &size))
	check(u.t, db.Close())
	file, err := os.OpenFile(u.Store(), os.O_WRONLY, 0)
	check(u.t, err)
	_, err = file.WriteAt(make([]byte, size), (page-1)*size)
	check(u.t, errors.Join(err, file.Close()))
}
