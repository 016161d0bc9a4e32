//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestFetchCachesRevalidatesAndKeepsTheOldCopy(t *testing.T) {
	var version, requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		tag := fmt.Sprintf(`"%d"`, version.Load())
		w.Header().Set("ETag", tag)
		switch {
		case r.URL.Path == "/gone" || version.Load() == 2:
			w.WriteHeader(http.StatusInternalServerError)
		case r.Header.Get("If-None-Match") == tag:
			w.WriteHeader(http.StatusNotModified)
		default:
			fmt.Fprintf(w, "<html><main><h1>Manual</h1><h2>Retries</h2><p>edition%d waits</p></main>", version.Load())
		}
	}))
	defer server.Close()
	u := newUser(t)
	out, code := u.try("", "fetch", server.URL)
	has(t, fmt.Sprint(out, code, requests.Load()), "pass --allow-private", "1 0")
	out, code = u.try("", "fetch", "--allow-private", server.URL+"/gone", server.URL+"#top")
	has(t, fmt.Sprint(out, code), "Manual  1 chunk, indexed", "- Retries", "!edition0", "HTTP 500 Internal Server Error\n1")
	has(t, fmt.Sprint(u.run("", "fetch", server.URL), requests.Load()), "fresh copy", "\n2")
	stale := []string{"fetch", "--allow-private", "--ttl", "0s", server.URL}
	has(t, u.run("", stale...), "unchanged")
	version.Store(1)
	u.run("", stale...)
	version.Store(2)
	if _, code := u.try("", stale...); code != 1 {
		t.Errorf("exit %d", code)
	}
	has(t, u.run("", "search", "--json", "waits"), "edition1", "!edition0", `"commit_sha":null`, `"source":"`+server.URL)
	has(t, u.run("", "fetch", "--list"), "1 chunk, just now")
}

func TestMCPServer(t *testing.T) {
	u, ctx := newUser(t), context.Background()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(ctx, &mcp.CommandTransport{Command: u.Command(u.repo, binary, "mcp")}, nil)
	check(t, err)
	defer func() { check(t, session.Close()) }()
	tools, err := session.ListTools(ctx, nil)
	check(t, err)
	if schemas, _ := json.Marshal(tools.Tools); len(tools.Tools) != 10 || len(schemas) > 6000 {
		t.Errorf("%d tools in %d characters", len(tools.Tools), len(schemas))
	}
	call := func(tool, arguments string) string {
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		check(t, err)
		return fmt.Sprint(result.IsError, " ", result.Content[0].(*mcp.TextContent).Text)
	}
	git := func(args ...string) {
		_, err := u.Run(u.repo, "", "git", args...)
		check(t, err)
	}
	git("switch", "-qc", "topic")
	id := call("note", `{"text":"weights are in grams"}`)[len("false Stored note "):][:12]
	u.run(u.prompt("which weights?"), "hook")
	has(t, call("search", `{"query":"weights"}`), id, "grams", "!which")
	has(t, call("show", `{"ids":["`+id+`"]}`), "this branch's own work")
	has(t, call("guide", `{"session_id":"s"}`), "# Session Guide", "which weights?")
	has(t, call("pr", `{}`), "No recorded session")
	has(t, call("corrections", `{}`), "No corrections")
	git("switch", "-q", "main")
	has(t, call("search", `{"query":"grams"}`), "No hits.", "1 more on other branches")
	has(t, call("search", `{"query":"grams","branch":"topic","wait_for_previous":true,"since":null}`), id, "!ignored")
	has(t, call("search", `{"query":"grams","brnach":"topic"}`), "no such argument: brnach", "No hits.")
	u.run(strings.Replace(u.prompt("and the sizes?"), `"s"`, `"later"`, 1), "hook")
	has(t, call("sessions", `{"all_branches":true,"limit":1}`), "sizes", "!weights", "Older sessions")

	check(t, os.WriteFile(u.Path("outside.md"), []byte("not for the agent"), 0o600))
	check(t, os.Symlink(u.Path("outside.md"), u.repo+"/link.md"))
	for _, target := range []string{"../outside.md", u.Path("outside.md"), "link.md", ".git/config"} {
		has(t, call("fetch", `{"url":"`+target+`","query":"agent"}`), "true ", "files outside it are not read")
	}
	has(t, call("fetch", `{"url":"link.md","allow_private":true}`), "true ", "allow_private")
}
