package query_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/query"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	ix, err := index.Open(ctx, filepath.Join(dir, "history.db"), index.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer ix.Close()
	_, err = ix.Add(ctx,
		index.Row{Project: "shop", Stamp: "merged", Text: "getCheckoutId returns nil"},
		index.Row{Project: "shop", Stamp: "sibling", Text: "a new checkout page"})
	if err != nil {
		log.Fatal(err)
	}

	filter := query.Filter{Project: "shop", Visibility: query.Visibility{Known: true, Stamps: []string{"merged"}}}
	result, err := query.Search(ctx, ix, "checkout", filter, 10)
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range result.Hits {
		fmt.Println(hit.Snippet)
	}
	// Output: getCheckoutId returns nil
}
