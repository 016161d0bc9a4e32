package state

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// format2Store returns the path of a store with some bookmarks, named and written as the second release did.
func format2Store(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "history.db")
	db, err := sql.Open("sqlite3", path)
	check(t, err)
	for _, file := range []string{"../../testdata/format1.sql", "../../index/format2.sql"} {
		script, err := os.ReadFile(file)
		check(t, err)
		_, err = db.Exec(string(script) + "; PRAGMA user_version = 2")
		check(t, err)
	}
	for name, value := range map[string]string{
		"record r1":                 "first",
		"follows first r1":          "1700000000000",
		"guided first":              "abc 120",
		"handoff second":            "first",
		"gap first":                 "1",
		"pin n1":                    "true",
		"pin n2":                    "false",
		"guides given":              "7",
		"sync shop":                 `{"Remotes":[{"URL":"Checked"}]}`,
		"page shop http://a.test":   `{"Checked":"2026-01-01T00:00:00Z","FirstRow":"gone"}`,
		"page shop http://b.test":   `{"Links":["http://a.test"],"Checked":"2026-01-01T00:00:00Z"}`,
		"forgotten shop":            `[{"Since":"2026-01-01T12:00:00.5+02:00","Until":"2026-01-01T13:00:00.123456789+02:00"}]`,
		ScheduledKey("first", "go"): "scheduled",
	} {
		_, err = db.Exec("INSERT INTO bookmarks (name, value) VALUES (?, ?)", index.Key(name), value)
		check(t, err)
	}
	_, err = db.Exec(`INSERT INTO bookmarks VALUES (?, '{"Session":"first","Offset":9}', 'claude', 1)`, index.Key("transcript /a.jsonl"))
	check(t, err)
	check(t, db.Close())
	return path
}

func open(t *testing.T, path string) *index.Index {
	ix, err := index.Open(t.Context(), path, index.Options{})
	check(t, err)
	t.Cleanup(func() { check(t, ix.Close()) })
	return ix
}

// is returns a function that checks one result and its error.
func is[T comparable](t *testing.T, want T) func(T, error) {
	return func(got T, err error) {
		t.Helper()
		if got != want || err != nil {
			t.Errorf("got %v (%v), want %v", got, err, want)
		}
	}
}

func TestFormat2sBookmarksSurviveAMigrationAndASalvage(t *testing.T) {
	ctx := t.Context()
	salvaged := open(t, filepath.Join(t.TempDir(), "new.db"))
	_, _, err := salvaged.Salvage(ctx, format2Store(t), Tables()...)
	check(t, err)
	for _, ix := range []*index.Index{open(t, format2Store(t)), salvaged} {
		is(t, "first")(RecordOwner(ctx, ix, "r1"))
		is(t, time.UnixMilli(1700000000000))(FirstPromptAfter(ctx, ix, Junction{"first", "r1"}))
		is(t, "abc 120")(GuideCursor(ctx, ix, "first"))
		is(t, "first")(HandedOver(ctx, ix, "second"))
		is(t, "1")(Format2Bookmark(ctx, ix, "gap first"))
		is(t, `{"Remotes":[{"URL":"Checked"}]}`)(Format2Bookmark(ctx, ix, "sync shop"))
		is(t, 7)(GuidesGiven(ctx, ix))
		is(t, true)(IsScheduled(ctx, ix, ScheduledKey("first", "go")))
		is(t, false)(IsScheduled(ctx, ix, ScheduledKey("first", "stop")))
		for note, want := range map[string][2]bool{"n1": {true, true}, "n2": {false, true}, "n3": {false, false}} {
			isPinned, hasChosen, err := PinChoice(ctx, ix, note)
			is(t, want)([2]bool{isPinned, hasChosen}, err)
		}
		since := time.Date(2026, 1, 1, 10, 0, 0, 5e8, time.UTC)
		for after, want := range map[time.Duration]bool{-time.Second: false, 0: true, time.Hour - 377*time.Millisecond: true, time.Hour: false} {
			is(t, want)(MayQuoteForgotten(ctx, ix, "shop", since.Add(after)))
		}
		is(t, false)(MayQuoteForgotten(ctx, ix, "other", since))
	}
}

func TestWhatNamesAForgottenThingGoesWithIt(t *testing.T) {
	ctx, ix := t.Context(), open(t, format2Store(t))
	known := func() (all [3]bool, err error) {
		transcript, err := TranscriptAt(ctx, ix, "/a.jsonl")
		withRows, _ := Page(ctx, ix, "shop", "http://a.test")
		withoutRows, _ := Page(ctx, ix, "shop", "http://b.test")
		return [3]bool{transcript.Client == "claude" && transcript.Version == 1, withRows != nil, withoutRows != nil}, err
	}
	check(t, ix.Transact(ctx, func(tx *sql.Tx) error { return DropTranscripts(tx, []string{"second"}) }))
	is(t, [3]bool{true, true, true})(known())
	check(t, ix.Transact(ctx, func(tx *sql.Tx) error { return DropTranscripts(tx, []string{"first"}) }))
	check(t, ix.Transact(ctx, DropRemovedPages))
	is(t, [3]bool{false, false, true})(known())
	left, err := ix.Column(ctx, "SELECT value FROM format2_bookmarks WHERE value LIKE '%Offset%' OR value LIKE '%a.test%'")
	is(t, 0)(len(left), err)
}

func TestANewEntryHidesFormat2s(t *testing.T) {
	ctx, ix := t.Context(), open(t, format2Store(t))
	check(t, ix.Transact(ctx, func(tx *sql.Tx) error { return SetGuideCursor(tx, "first", "abc 900") }))
	is(t, "abc 900")(GuideCursor(ctx, ix, "first"))
}
