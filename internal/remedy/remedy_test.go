package remedy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/index"
)

// rowsOf reads a failed command, then "ask", "edit PATH" or a command that passes.
func rowsOf(story string) (rows []index.Row) {
	for i, step := range strings.Split(story, ", ") {
		row := index.Row{ID: fmt.Sprint(i), Kind: index.Command, Command: step, ExitCode: new(0)}
		if path, isEdit := strings.CutPrefix(step, "edit "); isEdit {
			row = index.Row{Kind: index.Edit, Path: path}
		} else if step == "ask" {
			row = index.Row{Kind: index.Prompt}
		}
		rows = append(rows, row)
	}
	rows[0].Kind = index.Failure
	return rows
}

func TestFind(t *testing.T) {
	const sixFiles = "go test, edit a, edit b, edit c, edit d, edit e, edit f, "
	for story, want := range map[string]string{
		"go test, edit a, edit a, go test":       "edits to `a`",
		"go test, ls, go mod tidy, go test":      "running `go mod tidy`",
		"go test, ls, go test":                   "",
		"go test, edit a, go vet":                "",
		"go test, ask, edit a, go test":          "edits to `a`",
		"go test, ask, edit a, ask, go test":     "",
		sixFiles + "go test":                     "edits to `a`, `b`, `c`, 3 more",
		sixFiles + "edit g, go test":             "",
		"git push, edit a, git pull, git push":   "",
		"go test, go vet ./..., edit a, go test": "edits to `a`",
	} {
		rows, got := rowsOf(story), ""
		if found, ok := Find(rows[0], rows); ok {
			got = found.Steps()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", story, got, want)
		}
	}
}
