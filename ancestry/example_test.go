package ancestry_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/backtrail-dev/backtrail/ancestry"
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

	project, err := ancestry.Open(ctx, ix.DB(), ancestry.Locate(ctx, dir))
	if err != nil {
		log.Fatal(err)
	}
	// Store this stamp with a row. Outside git it is empty.
	stamp, err := project.Settle(ctx, "", nil)
	if err != nil {
		log.Fatal(err)
	}
	view, err := project.View(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("visible:", !view.Known || stamp == "" || slices.Contains(view.Stamps, stamp))
	// Output: visible: true
}
