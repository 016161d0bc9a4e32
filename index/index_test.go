package index

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.SeedProperties()
	m.Run()
}

var ctx = context.Background()

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openAt(t testing.TB, path string) *Index {
	t.Helper()
	ix, err := Open(ctx, path, Options{Wait: 50 * time.Millisecond})
	check(t, err)
	t.Cleanup(func() { _ = ix.Close() })
	return ix
}

func openTemp(t testing.TB) *Index {
	return openAt(t, filepath.Join(t.TempDir(), "a b?#%", "history.db"))
}

func (ix *Index) ask(t testing.TB, query string) (answer string) {
	t.Helper()
	check(t, ix.db.QueryRow(query).Scan(&answer))
	return answer
}

func (ix *Index) expect(t testing.TB, query, want string) {
	t.Helper()
	if got := ix.ask(t, query); got != want {
		t.Errorf("%s = %q, want %q", query, got, want)
	}
}

func (ix *Index) mustAdd(t testing.TB, want int, rows ...Row) {
	t.Helper()
	if added, err := ix.Add(ctx, rows...); err != nil || added != want {
		t.Fatalf("added %d rows, want %d; error: %v", added, want, err)
	}
}

func TestNewStoreIsPrivateAndInWALMode(t *testing.T) {
	ix := openTemp(t)
	ix.mustAdd(t, 2, Row{Project: "p", Text: "one", Stamp: "abc"}, Row{Project: "p", Kind: Snapshot, Text: "two", Stamp: "def"})
	ix.expect(t, "PRAGMA journal_mode", "wal")
	ix.expect(t, "PRAGMA user_version", "3")
	ix.expect(t, "SELECT commit_sha FROM observations_fts('one')", "abc")
	ix.expect(t, "SELECT commit_sha FROM snapshots_fts('two')", "def")
	for _, path := range []string{filepath.Dir(ix.path), ix.path, ix.path + "-wal", ix.path + "-shm"} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private: %v, %v", path, info, err)
		}
	}
}

func TestOpenRefusesWhatItCannotRead(t *testing.T) {
	ix := openTemp(t)
	_, err := ix.db.Exec("PRAGMA user_version = 4")
	check(t, err)
	if _, err := Open(ctx, ix.path, Options{}); !errors.Is(err, ErrNewer) {
		t.Errorf("a newer store gave %v", err)
	}
	_, err = ix.db.Exec("PRAGMA user_version = 0")
	check(t, err)
	if _, err := Open(ctx, ix.path, Options{}); err == nil || !strings.Contains(err.Error(), "another program's") {
		t.Errorf("a foreign database gave %v", err)
	}
	garbage := filepath.Join(t.TempDir(), "garbage")
	check(t, os.WriteFile(garbage, []byte(strings.Repeat("not a database ", 100)), 0o600))
	if _, err := Open(ctx, garbage, Options{}); !errors.Is(err, ErrCorrupt) {
		t.Errorf("garbage gave %v", err)
	}
}

func TestALockedStoreIsBusyAndStillReadable(t *testing.T) {
	ix := openTemp(t)
	tx, err := ix.db.Begin()
	check(t, err)
	other := openAt(t, ix.path)
	if _, err := other.Add(ctx, Row{Project: "p", Text: "late"}); !errors.Is(err, ErrBusy) {
		t.Errorf("got %v", err)
	}
	other.expect(t, "SELECT count(*) FROM observations", "0")
	check(t, tx.Rollback())
	other.mustAdd(t, 1, Row{Project: "p", Text: "late"})
}

func TestRepeatsTombstonesAndDisabledProjects(t *testing.T) {
	ix := openTemp(t)
	row := Row{ID: Key("call", "1"), Project: "p", Text: "zebrafish"}
	ix.mustAdd(t, 1, row, row)
	check(t, ix.Remove(ctx, []string{row.ID}))
	ix.mustAdd(t, 0, row)
	revived := NewBatch(row)
	revived.Revive = true
	if added, err := ix.Write(ctx, revived); added != 1 {
		t.Errorf("revived %d rows: %v", added, err)
	}
	check(t, ix.SetDisabled(ctx, "p", true))
	ix.mustAdd(t, 1, Row{Project: "p", Text: "dropped"}, Row{Project: "q", Text: "kept"})
	check(t, ix.Check(ctx))
}

func TestCompactLeavesNoByteOfARemovedRow(t *testing.T) {
	ix := openTemp(t)
	for i := range 300 {
		ix.mustAdd(t, 1, Row{ID: Key(fmt.Sprint(i)), Project: fmt.Sprint(i % 3), Text: fmt.Sprintf("filler %d qzx%dmarker", i, i)})
	}
	ix.mustAdd(t, 1, Row{ID: "snapshot", Project: "0", Kind: Snapshot, Text: "quotes qzx150marker"})
	check(t, ix.Blank(ctx, []string{"snapshot"}))
	check(t, ix.Remove(ctx, []string{Key("150")}))
	check(t, ix.Compact(ctx))
	check(t, ix.Check(ctx))
	for _, suffix := range []string{"", "-wal"} {
		data, err := os.ReadFile(ix.path + suffix)
		check(t, err)
		if strings.Contains(string(data), "150marker") || suffix == "" && !strings.Contains(string(data), "151marker") {
			t.Errorf("history.db%s has the removed row, or lacks a kept one", suffix)
		}
	}
}

func TestSalvageSavesRowsFromADamagedStore(t *testing.T) {
	ix := openTemp(t)
	ix.mustAdd(t, 2, Row{Project: "p", Text: "precious note"}, Row{Project: "q", Text: "another"})
	var page int64
	check(t, ix.db.QueryRow("SELECT rootpage FROM sqlite_schema WHERE name = 'observations_fts_data'").Scan(&page))
	check(t, ix.Close())
	file, err := os.OpenFile(ix.path, os.O_WRONLY, 0)
	check(t, err)
	_, err = file.WriteAt(make([]byte, 8192), (page-1)*8192)
	check(t, errors.Join(err, file.Close()))
	if err := openAt(t, ix.path).Check(ctx); !errors.Is(err, ErrCorrupt) {
		t.Fatalf("Check gave %v", err)
	}
	fresh := openTemp(t)
	if saved, lost, err := fresh.Salvage(ctx, ix.path); saved != 2 || lost != nil || err != nil {
		t.Fatalf("saved %d rows: %v", saved, err)
	}
	fresh.expect(t, "SELECT project FROM observations WHERE id IN (SELECT rowid FROM observations_fts('precious'))", "p")
}

func TestLongTextKeepsItsHeadTailAndErrors(t *testing.T) {
	filler := strings.Repeat("compiling one more module\n", 2000)
	row := Row{Command: "make", Text: "make\nfirst\n" + filler + "a.c:3:1: error: no such type\n" + filler + "last"}.Clean()
	for _, want := range []string{"make\nfirst\n", "bytes cut", "a.c:3:1: error: no such type", "last"} {
		if !strings.Contains(row.Text, want) || len(row.Output()) > maxOutput {
			t.Errorf("%q is missing, or the output has %d bytes", want, len(row.Output()))
		}
	}
	if size := len(Row{Text: strings.Repeat("語", 1<<20)}.Clean().Text); size > MaxText || size < MaxText/2 {
		t.Errorf("kept %d bytes", size)
	}
}

func TestSplittingLosesNothing(t *testing.T) {
	ix := openTemp(t)
	pieces := rapid.SampledFrom([]string{"get", "Checkout", "ID", "HTTPServer", "_", " ", "\n", "C++", "F#", "数据库", "é", "Привет", "\x1f", "\uE000", "-", "42"})
	rapid.Check(t, func(rt *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 1, 20).Draw(rt, "pieces"), "")
		id := Key(text)
		_, err := ix.Add(ctx, Row{ID: id, Project: "p", Text: text})
		check(t, err)
		var stored string
		check(t, ix.db.QueryRow("SELECT text FROM observations WHERE key = ?", id).Scan(&stored))
		if stored != text {
			rt.Fatalf("stored %q", stored)
		}
		for _, word := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \n_-+#\x1f", r) }) {
			var found bool
			check(t, ix.db.QueryRow(`SELECT EXISTS (SELECT 1 FROM observations_fts(?) f JOIN observations o ON o.id = f.rowid WHERE key = ?)`,
				`"`+word+`"`, id).Scan(&found))
			if !found {
				rt.Fatalf("%q is not found", word)
			}
		}
	})
}

func FuzzClean(f *testing.F) {
	for _, seed := range []string{"", "password: |\n  x", "<private>a", "-----BEGIN PRIVATE KEY-----", `token=\"`, "DB_PASSWORD\n value: x", "+++ b/.env\n+x", "curl \\\n -u a:b"} {
		f.Add("cat .env > a.pem", seed)
		f.Add("", seed)
	}
	f.Fuzz(func(t *testing.T, command, text string) {
		secret := "ghp_" + strings.Repeat("a1B", 12)
		row := Row{Command: command, Text: command + "\n" + text + " " + secret}.Clean()
		if !utf8.ValidString(row.Text) || len(row.Text) > MaxText || !strings.HasPrefix(row.Text, row.Command) || strings.Contains(row.Text, " "+secret) {
			t.Errorf("got %q", row.Text)
		}
	})
}

func TestAFullDiskIsCalledFull(t *testing.T) {
	ix, err := Open(t.Context(), filepath.Join(t.TempDir(), "db"), Options{})
	check(t, err)
	defer ix.Close()
	_, err = ix.DB().Exec("PRAGMA max_page_count = 1")
	check(t, err)
	if _, err := ix.Add(t.Context(), Row{Project: "p", Text: strings.Repeat("word ", 3000)}); !errors.Is(err, ErrFull) {
		t.Errorf("got %v", err)
	}
}
