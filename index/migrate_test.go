package index

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

func TestMigrationsApplyInOrderOrNotAtAll(t *testing.T) {
	ix := openTemp(t)
	ix.mustAdd(t, 1, Row{Project: "p", Text: "kept"})
	if ix.migrate(ctx, []string{format2, format3, "DELETE FROM observations", "not SQL"}) == nil {
		t.Fatal("a broken migration succeeded")
	}
	ix.expect(t, "SELECT text || user_version FROM observations, pragma_user_version", "kept3")
	check(t, ix.migrate(ctx, []string{format2, format3, "CREATE TABLE later (n)", "INSERT INTO later VALUES (7)"}))
	ix.expect(t, "SELECT n || user_version FROM later, pragma_user_version", "75")
}

func TestAKilledMigrationLeavesTheOldStoreWhole(t *testing.T) {
	const variable = "BACKTRAIL_TEST_MIGRATE"
	if path := os.Getenv(variable); path != "" {
		// The second step never ends, and spills the first one's changes into the WAL.
		check(t, openAt(t, path).migrate(ctx, []string{format2, format3, "DELETE FROM observations", `CREATE TABLE later AS
			WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT randomblob(100) FROM n`}))
	}
	ix := openTemp(t)
	ix.mustAdd(t, 1, Row{Project: "p", Text: "kept"})
	check(t, ix.Close())
	cmd := sandbox.Home(t.TempDir()).Command("", os.Args[0], "-test.run", "^"+t.Name()+"$")
	cmd.Env = append(cmd.Env, variable+"="+ix.path)
	check(t, cmd.Start())
	for deadline, size := time.Now().Add(time.Minute), int64(0); size < 1<<20; time.Sleep(time.Millisecond) {
		if info, err := os.Stat(ix.path + "-wal"); err == nil {
			size = info.Size()
		}
		if time.Now().After(deadline) {
			t.Error("the migration never began")
			break
		}
	}
	check(t, cmd.Process.Kill())
	_ = cmd.Wait()
	ix = openAt(t, ix.path)
	ix.expect(t, "SELECT text || user_version FROM observations, pragma_user_version", "kept3")
	check(t, ix.Check(ctx))
}

// formatOne makes a store as the first release wrote it, with more rows added.
func formatOne(t *testing.T, rows int) string {
	dump, err := os.ReadFile("../testdata/format1.sql")
	check(t, err)
	path := filepath.Join(t.TempDir(), "history.db")
	db, err := sql.Open("sqlite3", path)
	check(t, err)
	_, err = db.Exec(string(dump)+`; WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO observations SELECT (1 << 32) + 1000 + i, i, (SELECT project FROM projects WHERE number = 1), 's', 'edit', i, 'stamp' || i,
			'', '', '', 'added.go', '', '', '', '', NULL, 0, 0, 0, 'text', '' FROM n`, rows)
	check(t, errors.Join(err, db.Close()))
	return path
}

func TestAMigratedStoreHasTheShapeOfANewOne(t *testing.T) {
	const shape = `SELECT group_concat(line, char(10)) FROM (
		SELECT concat_ws(' ', s.name, c.cid, c.name, c.type, c."notnull", c.dflt_value, c.pk) AS line
		FROM sqlite_schema s LEFT JOIN pragma_table_info(s.name) c ORDER BY s.name, c.cid)`
	openAt(t, formatOne(t, 1)).expect(t, shape, openTemp(t).ask(t, shape))
}

func TestOldRowsEnterTheLookupsInSteps(t *testing.T) {
	ix := openAt(t, formatOne(t, 2*lookupStep))
	const entered = "SELECT count(*) FROM edits_by_path WHERE path = 'added.go'"
	ix.expect(t, entered, "0")
	ix.mustAdd(t, 1, Row{Project: ix.ask(t, "SELECT project FROM projects WHERE number = 1"), Text: "a hook's row"})
	ix.expect(t, entered, fmt.Sprint(lookupStep-1000))
	check(t, ix.Optimize(ctx))
	ix.expect(t, entered, fmt.Sprint(2*lookupStep))
	ix.expect(t, "SELECT count(*) FROM sessions_by_stamp WHERE stamp LIKE 'stamp%'", fmt.Sprint(2*lookupStep))
}

func TestAFormatOneStoreCanBeSalvaged(t *testing.T) {
	fresh := openTemp(t)
	saved, lost, err := fresh.Salvage(ctx, formatOne(t, 100), "work")
	if saved <= 100 || lost != nil || err != nil {
		t.Errorf("saved %d rows and lost %v: %v", saved, lost, err)
	}
	check(t, fresh.Check(ctx))
}

func TestATombstoneSaysWhy(t *testing.T) {
	ix := openTemp(t)
	check(t, ix.Prune(ctx, []string{"a", "b"}))
	check(t, ix.Remove(ctx, []string{"b", "c"}))
	check(t, ix.Prune(ctx, []string{"c"}))
	ix.expect(t, "SELECT group_concat(key || ' ' || reason) FROM tombstones", "a pruned,b forgotten,c forgotten")
}

func TestAPostponedTurnOfAnOlderFormatStaysPostponed(t *testing.T) {
	path := formatOne(t, 1)
	db, err := sql.Open("sqlite3", path)
	check(t, err)
	_, err = db.Exec("UPDATE work SET session = iif(id = (SELECT min(id) FROM work), '!ended', 'running')")
	check(t, errors.Join(err, db.Close()))
	const turns = "SELECT group_concat(turn) FROM (SELECT DISTINCT session || ' ' || postponed AS turn FROM work ORDER BY 1)"
	openAt(t, path).expect(t, turns, "ended 1,running 0")
}
