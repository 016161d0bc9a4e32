package git

import (
	"slices"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

func TestAReftableIsReadAsGitReadsIt(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		home, err := sandbox.NewHome(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		if _, err := home.Run(string(home), "", "git", "init", "-b", "main", "--ref-format=reftable", "--object-format="+format, "r"); err != nil {
			t.Skip("reftable needs git 2.45")
		}
		// Many refs fill several blocks, and the last steps lie in newer tables.
		want, err := home.Run(home.Path("r"), "", "sh", "-ec", `git commit -q --allow-empty -m one
			i=0; while [ $i -lt 900 ]; do i=$((i+1)); echo "create refs/heads/b$i HEAD"; done | git update-ref -m made --stdin
			git pack-refs --all; git switch -q b777; git commit -q --allow-empty -m two; git commit -q --allow-empty -m three
			git reflog delete 'b777@{1}'; git branch -qD b5
			git log -g --format='%H %gs' b777`)
		if err != nil {
			t.Fatal(err)
		}
		r, got := At(home.Path("r")), ""
		for _, move := range r.Reflog("refs/heads/b777") {
			got = move.Commit + " " + move.Message + "\n" + got
		}
		if head := r.Head(); got != want || head.Branch != "b777" || !strings.HasPrefix(want, head.Commit+" ") || r.Ref("refs/heads/b5") != "" || r.Ref("refs/heads/main") == "" {
			t.Errorf("%s: HEAD is %+v, and the log\n%swant\n%s", format, head, got, want)
		}
	}
}

func FuzzTable(f *testing.F) {
	f.Add([]byte("r\x00\x00\x30\x00\x23HEAD\x00\x04main\x00\x00\x1c\x00\x01"))
	f.Fuzz(func(t *testing.T, body []byte) {
		damaged := table{slices.Concat(make([]byte, 24), body, make([]byte, 68)), 24, 20}
		damaged.readLog("HEAD", map[uint64]Move{})
		if value, found := damaged.ref("HEAD"); value != "" && !found {
			t.Errorf("got %q, though nothing was found", value)
		}
	})
}
