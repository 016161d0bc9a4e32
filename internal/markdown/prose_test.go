package markdown

import (
	"slices"
	"testing"
)

func TestParagraphs(t *testing.T) {
	for recorded, want := range map[string][]string{
		"Done.\nAll of it.\n\n## Cause\n\n**Fixed** #12 in src/**/*.go\n\n---\n": {"Done. All of it.", "Cause: Fixed #12 in src/**/*.go"},
		"Two fixes:\r\n\r\n| File | Fix |\r\n|---|:-:|\r\n| a.go | a guard |":    {"Two fixes:\nFile · Fix\na.go · a guard"},
		"Steps:\n1. Lock\n   - the index\n2. Write\nthe file":                    {"Steps:\n1. Lock\n  - the index\n2. Write the file"},
		"Run this:\n```sh\n# no heading\n\nmake\n```\n\nIt passes.":              {"Run this: [code]", "It passes."},
		"Green. Here's a summary of the fix:\n\n## Summary\n\nIt locks.":         {"Green.", "It locks."},
		"The summary is cut for two reasons:\n- size":                            {"The summary is cut for two reasons:\n- size"},
	} {
		if got := Paragraphs(recorded); !slices.Equal(got, want) {
			t.Errorf("%q: got %q", recorded, got)
		}
	}
}

func TestProseKeepsCodeOnlyIfThatIsAll(t *testing.T) {
	for recorded, want := range map[string]string{"Done.\n- one\n```\nmake\n```": "Done. - one", "```\nmake\n```": "``` make ```"} {
		if got := Prose(recorded); got != want {
			t.Errorf("%q: got %q", recorded, got)
		}
	}
}

func TestATablesRowsStayApartOnOneLine(t *testing.T) {
	if got := Prose("| File | Fix |\n|---|---|\n| a.go | a guard |"); got != "File · Fix; a.go · a guard" {
		t.Errorf("got %q", got)
	}
}
