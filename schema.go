// Package backtrail holds the store's schema. The library itself is in the
// packages index, query, ancestry and snapshot.
package backtrail

import _ "embed"

// Schema is the SQL that creates an empty store of the current format.
//
//go:embed schema.sql
var Schema string
