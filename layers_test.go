package backtrail

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists every package of the product, lowest first. A package may import only its own layer and lower ones.
var layers = []string{
	"chunk disk excerpt guidetext hint jsonl lists markdown passage paths plain redact shell source system tasklist timeouts toolchain when words",
	"git git/lines",
	". index ancestry",
	"conversation price query rowjson sessionid state",
	"snapshot",
	"capture agent agent/claude agent/clients agent/codex agent/copilot agent/cursor agent/gemini agent/opencode agent/pi agent/settings",
	"autosync download foreign mask merges offtime proof recording remedy secretfiles secrets spool",
	"workspace",
	"blame checkouts recorder",
	"reach",
	"fate identity",
	"erase recovery",
	"corrections disable export fetch guide history importer install note proxy search stats usage",
	"doctor forget gitsync hook pullrequest session",
	"cmd/backtrail mcp picker render web",
}

func TestNoPackageImportsAHigherLayer(t *testing.T) {
	const module = "github.com/backtrail-dev/backtrail"
	layerOf := func(path string) int {
		name := strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(path, module), "/"), "internal/")
		if name == "" {
			name = "."
		}
		return slices.IndexFunc(layers, func(layer string) bool { return slices.Contains(strings.Fields(layer), name) })
	}
	listed, err := exec.Command("go", "list", "-tags", "fts5", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./cmd/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	product := slices.DeleteFunc(strings.Fields(string(listed)), func(path string) bool { return !strings.HasPrefix(path, module) })
	listed, err = exec.Command("go", append([]string{"list", "-tags", "fts5", "-f", `{{.ImportPath}} {{join .Imports " "}}`}, product...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listed)) {
		paths := strings.Fields(line)
		if layerOf(paths[0]) < 0 {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && layerOf(imported) > layerOf(paths[0]) {
				t.Errorf("%s imports %s, which is in a higher layer", paths[0], imported)
			}
		}
	}
}
