//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"pgregory.net/rapid"

	"github.com/backtrail-dev/backtrail/internal/identity"
)

// A busyProject is a story of sessions that work on several branches, in two worktrees.
type busyProject struct {
	user
	draw  *rapid.T
	steps int
}

var busySessions = []string{"01900000-aaaa-0000-0000-000000000001", "01900000-aaab-0000-0000-000000000002", "77777777-0000-0000-0000-000000000003"}

func (b *busyProject) step() {
	b.steps++
	branch := rapid.SampledFrom([]string{"main", "left", "right"}).Draw(b.draw, "branch")
	b.sh(fmt.Sprintf("git switch -q %s 2>/dev/null || git switch -qc %[1]s", branch))
	session := rapid.SampledFrom(busySessions).Draw(b.draw, "session")
	b.writeFile(session, fmt.Sprintf("Build walrus number %d", b.steps), fmt.Sprintf("part%d.py", b.steps))
	switch rapid.SampledFrom([]string{"commit", "discard", "discard", "merge", "squash", "pick"}).Draw(b.draw, "then") {
	case "discard":
		b.sh("git clean -qf")
	case "commit":
		b.commit("")
	case "merge":
		b.commit("git switch -q main; git merge -q --no-edit -X theirs " + branch)
	case "squash":
		b.commit("git switch -q main; git merge -q --squash " + branch + "; git commit -q --allow-empty -m Squash")
	case "pick":
		b.commit("git switch -q main; git cherry-pick --keep-redundant-commits " + branch)
	}
	// A list in between leaves stored answers that later ones must bring up to date.
	if rapid.Bool().Draw(b.draw, "list") {
		b.run("", "log")
	}
}

func (b *busyProject) commit(then string) {
	b.sh(fmt.Sprintf("git add -A; git commit -qm 'Part %d'; %s", b.steps, then))
}

func listedBy(u user, args ...string) (sessions []identity.Session) {
	check(u.t, json.Unmarshal([]byte(u.run("", append(args, "--json")...)), &sessions))
	return sessions
}

func asJSON(s identity.Session) string {
	data, _ := json.Marshal(s)
	return string(data)
}

func TestEveryListAgreesAboutEverySessionFromEveryCheckout(t *testing.T) {
	statuses := map[string]bool{}
	for seed := range 5 {
		var b *busyProject
		rapid.Custom(func(rt *rapid.T) int {
			b = &busyProject{user: newUser(t), draw: rt}
			for range 10 {
				b.step()
			}
			return 0
		}).Example(seed)
		b.sh("git switch -q --detach; git worktree add -q ../trunk main; git clone -q -b main . ../clone")
		want := map[string]identity.Session{}
		for _, s := range listedBy(b.user, "session", "list") {
			s.Trunk = "main"
			want[s.ID] = s
			statuses[string(s.Status)] = true
		}
		for _, folder := range []string{"shop", "trunk", "clone"} {
			there := b.user
			there.repo = b.Path(folder)
			there.agreesWith(want)
		}
		// What was worked out step by step is what would be worked out afresh.
		b.sql("DELETE FROM session_reach")
		b.agreesWith(want)
	}
	if !statuses["merged"] || !statuses["not_merged"] {
		t.Errorf("the stories only came to %v", statuses)
	}
}

func (u user) agreesWith(want map[string]identity.Session) {
	listed := slices.Concat(listedBy(u, "log"), listedBy(u, "log", "--all-branches"), listedBy(u, "log", "--branch", "left"),
		listedBy(u, "log", "--all-projects"), listedBy(u, "session", "list"))
	for _, s := range listed {
		if asJSON(s) != asJSON(want[s.ID]) {
			u.t.Errorf("in %s got\n%s, want\n%s", u.repo, asJSON(s), asJSON(want[s.ID]))
		}
	}
	for _, hit := range listedBy(u, "search", "--all-branches", "--kind", "prompt", "walrus") {
		if hit.Title != want[hit.ID].Title {
			u.t.Errorf("a hit has the title %q, want %q", hit.Title, want[hit.ID].Title)
		}
	}
	briefing := u.run(fmt.Sprintf(`{"hook_event_name":"SessionStart","session_id":"new","cwd":%q}`, u.repo), "session", "resume")
	tool, web := u.callTool("sessions", `{"all_branches":true}`), u.serve(u.repo)
	seen := listedBy(u, "log")
	for _, s := range want {
		facts := append([]string{s.Title, s.Branch, s.StatusText()}, s.Branches...)
		if slices.ContainsFunc(seen, func(other identity.Session) bool { return other.ID == s.ID }) {
			has(u.t, briefing, facts...)
		}
		for _, commit := range s.Commits {
			facts = append(facts, commit.SHA[:7])
		}
		has(u.t, strings.Join(strings.Fields(tool), " "), facts...)
		has(u.t, html.UnescapeString(web.page("/session/"+s.ID)), facts...)
	}
}

func (u user) callTool(name, arguments string) string {
	transport := &mcp.CommandTransport{Command: u.Command(u.repo, binary, "mcp")}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(u.t.Context(), transport, nil)
	check(u.t, err)
	result, err := session.CallTool(u.t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	check(u.t, err)
	check(u.t, session.Close())
	return result.Content[0].(*mcp.TextContent).Text
}
