package upkeep

import (
	"context"
	"errors"

	"github.com/backtrail-dev/backtrail/internal/app/workspace"
)

// SetRecording turns recording on or off for this project, and returns the project's ID.
func SetRecording(ctx context.Context, w *workspace.Workspace, on bool) (string, error) {
	p, err := w.Project(ctx)
	if err != nil {
		return "", err
	}
	return p.ID, errors.Join(w.Index.SetDisabled(ctx, p.ID, !on), w.Spool().SetOff(p.ID, p.Checkout.Root, !on))
}
