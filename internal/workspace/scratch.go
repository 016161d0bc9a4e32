package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

// Scratch returns a store of its own that holds some rows, so that they can be searched like any others.
func (w *Workspace) Scratch(ctx context.Context, rows []index.Row) (scratch *Workspace, remove func(), err error) {
	// It lies beside the store, where the next one removes what a killed process has left.
	left, _ := filepath.Glob(w.Store + ".scratch-*")
	for _, folder := range left {
		if info, err := os.Stat(folder); err == nil && isAbandoned(info) {
			os.RemoveAll(folder)
		}
	}
	folder, err := os.MkdirTemp(filepath.Dir(w.Store), filepath.Base(w.Store)+".scratch-")
	if err != nil {
		return nil, nil, err
	}
	config := w.Config
	config.Store = filepath.Join(folder, "rows.db")
	scratch = OpenStore(ctx, config)
	remove = func() {
		scratch.Close()
		os.RemoveAll(folder)
	}
	if err = scratch.Broken; err == nil {
		_, err = scratch.Index.Add(ctx, rows...)
	}
	if err != nil {
		remove()
		return nil, nil, fmt.Errorf("make a temporary store: %w", err)
	}
	return scratch, remove, nil
}

func isAbandoned(folder os.FileInfo) bool { return time.Since(folder.ModTime()) > 10*time.Minute }
