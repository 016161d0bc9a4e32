package toolchain

import (
	"strings"
	"testing"
)

func TestReviewCommentsAreTheProseThatTheHostPrinted(t *testing.T) {
	const list = "gh api repos/o/r/pulls/7/comments"
	for name, c := range map[string]struct{ command, output, want string }{
		"JSON":            {list, `[{"id":1,"body":"### Leak\n\nThe \"file\" stays open.\r\n\r\nClose it\u003f"}]`, `The "file" stays open.|Close it?`},
		"indented JSON":   {list + " | jq .", "{\n  \"note\": \"It stays open.\",\n  \"path\": \"a.go\"\n}", "It stays open."},
		"cut at the head": {list, `ays open.","id":2},{"body":"It may be nil."}]`, "ays open.|It may be nil."},
		"cut at the tail": {list, `{"body":"It may be nil.\n\nAnd th`, "It may be nil."},
		"a template":      {list + ` --jq '.[].body'`, "---\nbot on a.go:3:\n`open` says \"gone\" for any error.\n", "`open` says \"gone\" for any error."},
		"a quoted diff":   {list, `{"diff_hunk":"@@ -1 +1 @@\n+It is added.\n-It is gone.\n It stays.\nx\t// It is code."}`, ""},
		"gh pr view":      {"cd shop && gh pr view 7 --comments", "It stays open.", "It stays open."},
		"GraphQL":         {"gh api graphql -f query='{ reviewThreads { nodes } }'", "It stays open.", "It stays open."},
		"GitLab":          {"glab api projects/1/merge_requests/7/notes", "It stays open.", "It stays open."},
		"a reply":         {list + "/9/replies -f body='It is fixed.'", `{"body":"It is fixed."}`, ""},
		"another listing": {"gh run view 7", "It stays open.", ""},
		"another program": {"grep 'gh ' comments.txt", "It stays open.", ""},
	} {
		if got := strings.Join(ReviewComments(c.command, c.output), "|"); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
