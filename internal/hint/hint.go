// Package hint attaches to an error what to do about it.
package hint

import "errors"

type hinted struct {
	error
	hint string
}

func (h hinted) Unwrap() error { return h.error }

// With returns err with advice, which should be something that an agent can run as printed.
func With(err error, advice string) error { return hinted{err, advice} }

// Of returns the advice that an error carries, or "".
func Of(err error) string {
	var h hinted
	errors.As(err, &h)
	return h.hint
}
