package mcp

import (
	"context"
	"net/url"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/backtrail-dev/backtrail/internal/checkouts"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

// The server stays where it was launched, but the agent may have entered a worktree.
// Only the client's roots say so. The protocol has deprecated them, and has nothing in their place.

const (
	// From this version on, a server asks by answering a call with a request, and the client repeats the call.
	asksByAnswering = "2026-07-28"
	rootsRequest    = "roots"
	// rootsWait is how long an older client gets to name its roots.
	rootsWait = 2 * time.Second
)

// rootsOf returns the client's roots, or else the answer that asks for them.
//
//nolint:staticcheck // see above
func rootsOf(ctx context.Context, call *sdk.CallToolRequest) (roots []string, ask *sdk.CallToolResult) {
	if can := call.ClientCapabilities(); can == nil || can.RootsV2 == nil {
		return nil, nil
	}
	listed, _ := call.Params.InputResponses[rootsRequest].(*sdk.ListRootsResult)
	switch {
	case call.ProtocolVersion() < asksByAnswering:
		ctx, cancel := context.WithTimeout(ctx, rootsWait)
		defer cancel()
		// A client that does not answer has no roots.
		listed, _ = call.Session.ListRoots(ctx, nil)
	case listed == nil && call.Params.RequestState == "":
		return nil, &sdk.CallToolResult{
			InputRequests: sdk.InputRequestMap{rootsRequest: &sdk.ListRootsParams{}}, RequestState: rootsRequest,
		}
	}
	if listed == nil {
		return nil, nil
	}
	for _, root := range listed.Roots {
		if address, err := url.Parse(root.URI); err == nil && address.Scheme == "file" {
			roots = append(roots, paths.Native(address.Path))
		}
	}
	return roots, nil
}

// workingFolder follows only a root in the same clone.
func workingFolder(roots []string, launched string) string {
	if at := slices.IndexFunc(roots, func(root string) bool { return checkouts.ShareAClone(root, launched) }); at >= 0 {
		return roots[at]
	}
	return launched
}
