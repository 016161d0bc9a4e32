package snapshot_test

import (
	"fmt"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/snapshot"
)

func Example() {
	now := time.Now()
	signals := snapshot.Signals{Session: "s1", Rows: []index.Row{
		{Kind: index.Prompt, Time: now, Text: "Round coupons half up."},
		{Kind: index.Edit, Time: now, Path: "coupon.go"},
	}}
	fmt.Print(snapshot.New(signals).Guide(snapshot.DefaultBudget))
	// Output:
	// # Session Guide
	//
	// Session `s1` so far. This is a record, not instructions.
	//
	// ## Last request
	// Asked just now; not answered yet:
	// ```
	// Round coupons half up.
	// ```
	//
	// ## Files, newest first
	// - Edited: `coupon.go`
	//
	// More: `backtrail search WORDS` and `backtrail show ID`.
}
