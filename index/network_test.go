package index

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/backtrail-dev/backtrail/internal/disk"
)

func TestAStoreOnANetworkDiskHasNoWAL(t *testing.T) {
	t.Cleanup(func() { diskOf = disk.Of })
	// The file server sees a local disk, and must not turn the WAL on again under its clients.
	for name, steps := range map[string][]struct{ network, mode string }{
		"new":   {{"NFS", "delete"}, {"NFS", "delete"}},
		"moved": {{"", "wal"}, {"NFS", "delete"}, {"", "delete"}},
	} {
		path := filepath.Join(t.TempDir(), "history.db")
		for i, step := range steps {
			diskOf = func(string) disk.Disk { return disk.Disk{Network: step.network} }
			ix, err := Open(t.Context(), path, Options{})
			if err != nil {
				t.Fatal(err)
			}
			if _, err := ix.Add(t.Context(), Row{Kind: Note, Project: "p", Text: fmt.Sprint("note ", i)}); err != nil {
				t.Fatal(err)
			}
			got, err := ix.Column(t.Context(), "SELECT journal_mode || count(*) FROM pragma_journal_mode, observations")
			if err := errors.Join(err, ix.Compact(t.Context()), ix.Close()); err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(got, []string{fmt.Sprint(step.mode, i+1)}) {
				t.Errorf("%s, step %d: got %v", name, i, got)
			}
		}
	}
}
