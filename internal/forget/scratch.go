package forget

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/system"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// scratchStore returns a temporary store with some rows, so that they can be searched like any others.
func scratchStore(ctx context.Context, w *workspace.Workspace, rows []index.Row) (scratch *workspace.Workspace, remove func(), err error) {
	// It lies beside the store, where the next one removes what a killed process has left.
	left, _ := paths.Glob(w.Store + ".scratch-*")
	for _, folder := range left {
		if info, err := os.Stat(folder); err == nil && isAbandoned(info) {
			system.RemoveAll(folder)
		}
	}
	folder, err := os.MkdirTemp(paths.Dir(w.Store), filepath.Base(w.Store)+".scratch-")
	if err != nil {
		return nil, nil, err
	}
	config := w.Config
	config.Store = paths.Join(folder, "rows.db")
	scratch, err = workspace.Open(ctx, config)
	if err != nil {
		system.RemoveAll(folder)
		return nil, nil, fmt.Errorf("make a temporary store: %w", err)
	}
	remove = func() {
		scratch.Close()
		system.RemoveAll(folder)
	}
	if _, err := scratch.Index.Add(ctx, rows...); err != nil {
		remove()
		return nil, nil, fmt.Errorf("fill a temporary store: %w", err)
	}
	return scratch, remove, nil
}

func isAbandoned(folder os.FileInfo) bool { return time.Since(folder.ModTime()) > 10*time.Minute }
