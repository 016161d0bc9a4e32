package capture

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

func TestWhenAnEditIsUndone(t *testing.T) {
	root := t.TempDir()
	change := lines.OfEdit("f", "old one\nold two\n", "new one\nnew two\nnew three\n")
	edit := index.Row{Path: "f", Worktree: root, Digest: "before", Lines: index.LineHashes(change.Bytes())}
	for text, want := range map[string]bool{
		"old one\nold two\nnew one\n": true, "old one\nold two\nnew one\nnew two\n": false, "old one\n": false,
	} {
		if err := os.WriteFile(filepath.Join(root, "f"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if IsUndone(root, []index.Row{edit}) != want {
			t.Errorf("%q: want %v", text, want)
		}
		elsewhere := edit
		elsewhere.Worktree = "/another"
		if IsUndone(root, []index.Row{elsewhere}) {
			t.Errorf("%q: an edit in another worktree is undone", text)
		}
	}
}
