package recorder

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/sandbox"
	"github.com/backtrail-dev/backtrail/internal/spool"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// openShop returns a workspace in a new repository, and a function that runs a script there.
func openShop(t *testing.T) (*workspace.Workspace, func(script string)) {
	home, err := sandbox.NewHome(t.TempDir())
	check(t, err)
	t.Setenv("HOME", string(home))
	sh := func(script string) {
		_, err := home.Run(string(home), "", "sh", "-c", "git init -q -b main shop; cd shop; "+script)
		check(t, err)
	}
	sh("git commit -q --allow-empty -m start")
	w, err := workspace.Open(t.Context(), workspace.Config{Store: home.Store(), Dir: home.Path("shop")})
	check(t, err)
	t.Cleanup(func() { check(t, w.Close()) })
	return w, sh
}

func TestAWorkspaceOutlivesADeadlineAndABranchSwitch(t *testing.T) {
	w, sh := openShop(t)
	_, err := w.Project(t.Context())
	check(t, err)
	sh("git switch -qc topic")
	p, err := w.Project(t.Context())
	check(t, err)
	late := timeouts.With(t.Context(), timeouts.Limits{Until: time.Now()})
	if _, err := FinalizeTurn(late, p, ""); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a call with no time left gave %v", err)
	}
	if stamp, err := FinalizeTurn(workspace.Interactive(t.Context()), p, ""); stamp == "" || err != nil || p.Checkout.Branch != "topic" {
		t.Errorf("the next call gave %q on %q: %v", stamp, p.Checkout.Branch, err)
	}
}

func TestDrainStoresOnceAndEmptiesTheSpool(t *testing.T) {
	w, _ := openShop(t)
	entry := spool.Entry{Checkout: w.Locate(t.Context()), Rows: []index.Row{{ID: index.Key("a"), Text: "spooled"}}}
	check(t, errors.Join(spool.Beside(w.Store).Put(entry), spool.Beside(w.Store).Put(entry), Drain(t.Context(), w)))
	rows, err := query.Newest(t.Context(), w.Index, query.Filter{}, 9)
	if err != nil || len(rows) != 1 || rows[0].Stamp == "" || len(spool.Beside(w.Store).Names()) > 0 {
		t.Errorf("got %+v, %v, and %q are left", rows, err, spool.Beside(w.Store).Names())
	}
}
