package fetch

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/state"
	"github.com/backtrail-dev/backtrail/query"
)

// dropDeleted removes the stored copies of the files that a folder no longer has.
func (f fetcher) dropDeleted(ctx context.Context, folder string) (dropped []Fetched, err error) {
	filter := f.scope
	filter.Kinds = []index.Kind{index.Doc}
	sources, err := query.Tally(ctx, f.Index, filter, query.BySource)
	if err != nil {
		return nil, fmt.Errorf("list the stored documents: %w", err)
	}
	for _, source := range sources {
		path := source.Key
		if !paths.IsAbs(path) {
			path = paths.Join(f.project.Checkout.Root, path)
		}
		_, err := os.Stat(path)
		// A redacted name is no path.
		isFile := !isURL(source.Key) && !strings.Contains(source.Key, " #")
		if !isFile || !isInFolder(path, folder) || !errors.Is(err, os.ErrNotExist) {
			continue
		}
		old, err := f.copyOf(ctx, source.Key)
		if err == nil && len(old.rows) > 0 {
			dropped = append(dropped, Fetched{
				Source: source.Key, Title: old.title(), Chunks: len(old.rows), State: "dropped, since the file is gone",
			})
			err = f.Index.Transact(ctx, func(tx *sql.Tx) error {
				return errors.Join(index.Drop(tx, index.IDs(old.rows)), state.DropRemovedPages(tx))
			})
		}
		if err != nil {
			return dropped, fmt.Errorf("remove %s: %w", source.Key, err)
		}
	}
	return dropped, nil
}
