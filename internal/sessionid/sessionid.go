// Package sessionid converts between a session's id and the beginning of it that people read and type.
package sessionid

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/hint"
)

// minTyped is the shortest beginning of an id that is completed.
const minTyped = 6

// Complete returns the one id that begins with a prefix. An unknown prefix stays as it is.
func Complete(ctx context.Context, ix *index.Index, prefix string) (string, error) {
	if len(prefix) < minTyped || ix.HasSession(ctx, prefix) {
		return prefix, nil
	}
	ids, err := ix.SessionsLike(ctx, prefix)
	switch {
	case err != nil:
		return "", fmt.Errorf("find the session %q: %w", prefix, err)
	case len(ids) == 0:
		return prefix, nil
	case len(ids) > 1:
		return "", hint.With(fmt.Errorf("more than one session begins with %q", prefix),
			"give more of the id; `backtrail session list --json` has them whole")
	}
	return ids[0], nil
}

// ErrUnknown is returned for an id that no session has.
var ErrUnknown = errors.New("no session has this id")

// Find is [Complete] for a session that must exist.
func Find(ctx context.Context, ix *index.Index, prefix string) (string, error) {
	id, err := Complete(ctx, ix, prefix)
	if err != nil {
		return "", err
	}
	if !ix.HasSession(ctx, id) {
		return "", hint.With(fmt.Errorf("%q: %w", prefix, ErrUnknown),
			"see `backtrail session list`; a beginning of an id needs six characters")
	}
	return id, nil
}

// minShort is the length of a shortened id that no other begins with.
const minShort = 8

// Short shortens an id as far as it stays unique in the store. If the store fails, it stays whole.
func Short(ctx context.Context, ix *index.Index, id string) string {
	if len(id) <= 2*minShort {
		return id
	}
	alike, err := ix.SessionsLike(ctx, id[:minShort])
	if err != nil {
		return id
	}
	length := minShort
	for _, other := range alike {
		for other != id && length < len(id) && strings.HasPrefix(other, id[:length]) {
			length++
		}
	}
	if !utf8.ValidString(id[:length]) {
		return id
	}
	return id[:length]
}
