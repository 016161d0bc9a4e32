package index_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/backtrail-dev/backtrail/index"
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

	note := index.Row{Project: "shop", Kind: index.Note, Text: "Prices are integer cents."}
	fmt.Println(ix.Add(ctx, note))
	fmt.Println(ix.Add(ctx, note))
	// Output:
	// 1 <nil>
	// 0 <nil>
}
