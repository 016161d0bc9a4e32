package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/internal/hint"
)

// IsPaused reports whether the environment asks for nothing to be recorded.
func IsPaused() bool {
	value := os.Getenv("BACKTRAIL_DISABLE")
	return value != "" && value != "0" && value != "false"
}

// ErrDisabled is returned where nothing may be recorded.
var ErrDisabled = hint.With(errors.New("recording is off here"), "run `backtrail enable`, and unset BACKTRAIL_DISABLE if it is set")

// Recording returns a checkout's project, or ErrDisabled.
func (w *Workspace) Recording(ctx context.Context, c ancestry.Checkout) (*ancestry.Project, error) {
	// This comes first, since finding the project would leave the folder's name in the store.
	if w.IsOffIn(c) {
		return nil, ErrDisabled
	}
	p, err := w.ProjectOf(ctx, c)
	if err != nil {
		return nil, err
	}
	disabled, err := w.Index.Disabled(ctx, p.ID)
	switch {
	case err != nil:
		return nil, fmt.Errorf("read the project's settings: %w", err)
	case disabled:
		return nil, ErrDisabled
	}
	return p, nil
}

// RecordingHere returns the project of the working folder, or ErrDisabled.
func (w *Workspace) RecordingHere(ctx context.Context) (*ancestry.Project, error) {
	if IsPaused() {
		return nil, ErrDisabled
	}
	return w.Recording(ctx, w.Locate(ctx))
}
