package workspace

import (
	"errors"
	"os"
	"testing"

	"github.com/backtrail-dev/backtrail/internal/paths"
)

func TestAStoreThatIsAlreadySomewhereIsFound(t *testing.T) {
	for system, usual := range map[string]string{"darwin": "Library/Application Support", "windows": "Local"} {
		home := paths.Real(t.TempDir())
		t.Setenv("LOCALAPPDATA", home+"/Local")
		// Each store is added to those before it.
		for _, step := range [][2]string{{"elsewhere", usual}, {".local/share", ".local/share"}, {usual, usual}} {
			folder := paths.Join(home, step[0], "backtrail")
			if err := errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(folder+"/history.db", nil, 0o600)); err != nil {
				t.Fatal(err)
			}
			if got := dataFolderIn(home, system); got != paths.Join(home, step[1], "backtrail") {
				t.Errorf("%s, with a store in %s: got %s", system, step[0], got)
			}
		}
	}
}
