// Package recovery opens the store for a command, and first finishes what other processes had to leave undone.
package recovery

import (
	"context"

	"github.com/backtrail-dev/backtrail/internal/erase"
	"github.com/backtrail-dev/backtrail/internal/recorder"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// Open opens the store, brings in whatever hooks have spooled, and finishes a forget that was killed.
func Open(ctx context.Context, config workspace.Config) (*workspace.Workspace, error) {
	w, err := workspace.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	// What cannot come in now stays in the spool, where doctor reports it.
	_ = recorder.Drain(ctx, w)
	if err := erase.Resume(ctx, w); err != nil {
		w.Log("forget", err)
	}
	return w, nil
}
