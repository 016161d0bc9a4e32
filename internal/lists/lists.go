// Package lists filters slices without changing them.
package lists

import "slices"

// Keep returns a new slice of the items that match.
func Keep[S ~[]E, E any](items S, matches func(E) bool) S {
	return Without(items, func(item E) bool { return !matches(item) })
}

// Without returns a new slice of the items that do not match.
func Without[S ~[]E, E any](items S, matches func(E) bool) S {
	return slices.DeleteFunc(slices.Clone(items), matches)
}

// IsOneOf reports whether value is among the choices.
func IsOneOf[E comparable](value E, choices ...E) bool { return slices.Contains(choices, value) }

// NonEmpty returns the texts that are not "".
func NonEmpty(texts ...string) []string {
	return Without(texts, func(text string) bool { return text == "" })
}
