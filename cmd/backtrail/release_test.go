package main

import (
	"compress/gzip"
	"database/sql"
	"encoding/json"
	"errors"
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

const formatOne = "../../testdata/format1/"

// inTheStory returns a user with the repository that the files of format 1 were recorded in.
func inTheStory(t *testing.T) user {
	u := newUser(t)
	check(t, os.RemoveAll(u.repo))
	_, err := u.Run(string(u.Home), readFile(t, formatOne+"story.sh"), "sh")
	check(t, err)
	return u
}

// restoreFormatOne puts the first release's store and spool in place.
func (u user) restoreFormatOne() {
	packed, err := gzip.NewReader(strings.NewReader(readFile(u.t, formatOne+"history.db.gz")))
	check(u.t, err)
	store, err := io.ReadAll(packed)
	check(u.t, err)
	check(u.t, os.RemoveAll(filepath.Dir(u.Store())))
	check(u.t, os.MkdirAll(u.Store()+".spool", 0o700))
	check(u.t, os.WriteFile(u.Store(), store, 0o600))
	entries, err := os.ReadDir(formatOne + "spool")
	check(u.t, err)
	for _, entry := range entries {
		moved := strings.NewReplacer(`"root":"/tmp/story/shop`, `"root":"`+u.repo, `"git_dir":"/tmp/story/shop`, `"git_dir":"`+u.repo).
			Replace(readFile(u.t, formatOne+"spool/"+entry.Name()))
		check(u.t, os.WriteFile(filepath.Join(u.Store()+".spool", entry.Name()), []byte(moved), 0o600))
	}
}

// exportedRows reads an export without what the ledger learns as time goes on.
func exportedRows(t *testing.T, export string) (rows []string) {
	for line := range strings.Lines(export) {
		row, _, _ := strings.Cut(line, `,"work":`)
		rows = append(rows, row)
	}
	if len(rows) < 20 {
		t.Fatalf("the export has only %d rows", len(rows))
	}
	return rows
}

func (u user) checkFormatOne() {
	u.t.Helper()
	got, want := exportedRows(u.t, u.run("", "export")), exportedRows(u.t, readFile(u.t, formatOne+"export.jsonl"))
	if !slices.Equal(got, want) {
		u.t.Fatalf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	for view := range strings.Lines(readFile(u.t, formatOne+"views.txt")) {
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
	stored, imported := inTheStory(t), inTheStory(t)
	stored.restoreFormatOne()
	stored.checkFormatOne()
	has(t, stored.run(readFile(t, formatOne+"forgotten.jsonl"), "import", "-"), "Imported 0 rows", "1 row stored already, or forgotten")
	has(t, stored.run("", "note", "--list", "--all-branches"), "pinned\n  Prices are cents", "pinned\n  Invoices round half up")

	imported.run(readFile(t, formatOne+"export.jsonl"), "import", "-")
	imported.checkFormatOne()
}

func TestKillsDuringTheMigrationLoseNothing(t *testing.T) {
	u := inTheStory(t)
	u.restoreFormatOne()
	start := time.Now()
	u.run("", "stats")
	lifetime := time.Since(start)
	want := exportedRows(t, readFile(t, formatOne+"export.jsonl"))
	const kills = 40
	for i := range kills {
		u.restoreFormatOne()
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
			u := inTheStory(t)
			u.restoreFormatOne()
			if migrated {
				u.run("", "enable")
			}
			u.wipeRootPage(table)
			out, _ := u.try("", "doctor", "--fix")
			has(t, out, "repair", "intact")
			u.checkFormatOne()
		}
	}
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
