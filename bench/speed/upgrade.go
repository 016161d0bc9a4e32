package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/backtrail-dev/backtrail/internal/shell"
)

// release is the commit of the last release, whose store the upgrade starts from.
const release = "22df099"

func releaseBinary() string { return filepath.Join(work, "release", "backtrail") }

// buildRelease is a shell line that builds that commit from this clone's history.
func buildRelease() string {
	folder := shell.Join(filepath.Dir(releaseBinary()))
	return fmt.Sprintf("mkdir -p %s && git archive %s | tar -xC %[1]s && cd %[1]s && go build -tags fts5 -ldflags '-s -w' -o backtrail ./cmd/backtrail", folder, release)
}

// timeUpgrade lets four sessions' hooks be the first to meet the release's
// large store, while the release's MCP server takes notes in it.
func timeUpgrade() {
	const sessions, turns = 4, 25
	p := fill(fmt.Sprint("upgrade", randomSeed()), releaseBinary(), *size)
	defer os.RemoveAll(string(p.Home))
	var before stats
	check(json.Unmarshal([]byte(must(p.Run(p.dir, "", releaseBinary(), "stats", "--json"))), &before))

	notes, refusal := make(chan int), ""
	started := make(chan struct{})
	go func() {
		var stored int
		stored, refusal = p.noteUntilRefused(started)
		notes <- stored
	}()
	<-started
	var running sync.WaitGroup
	all := make([][]*series, sessions)
	for i := range all {
		all[i] = p.turn("")
		running.Go(func() { interleave(turns, all[i]...) })
	}
	running.Wait()
	hooks := &series{}
	for _, s := range slices.Concat(all...) {
		hooks.times = append(hooks.times, s.times...)
	}
	noted := <-notes
	fmt.Printf("%d hooks took a median of %.0f ms and at most %.0f ms. Of their events and the old server's %d notes, %d were lost.\n",
		len(hooks.times), hooks.median(), hooks.percentile(1), noted, before.Rows+len(hooks.times)+noted-p.stats().Rows)
	fmt.Printf("The old server then said: %s\n", refusal)
}

// noteUntilRefused stores notes through the release's MCP server. It closes started after the first.
func (p place) noteUntilRefused(started chan struct{}) (stored int, refusal string) {
	ctx := context.Background()
	client := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil)
	server := must(client.Connect(ctx, &mcp.CommandTransport{Command: p.Command(p.dir, releaseBinary(), "mcp")}, nil))
	defer func() { check(server.Close()) }()
	for ; ; stored++ {
		note := struct {
			Text string `json:"text"`
		}{fmt.Sprint("note ", stored)}
		result := must(server.CallTool(ctx, &mcp.CallToolParams{Name: "note", Arguments: note}))
		if result.IsError {
			return stored, strings.ReplaceAll(result.Content[0].(*mcp.TextContent).Text, p.Store(), "STORE")
		}
		if stored == 0 {
			close(started)
		}
	}
}
