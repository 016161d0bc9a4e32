package claude

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

type replacement struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
}

type editResponse struct {
	Patch []struct {
		Lines []string `json:"lines"`
	} `json:"structuredPatch"`
	// Original is the whole file, and is decoded only where there is no patch.
	Original  json.RawMessage `json:"originalFile"`
	OldSource string          `json:"old_source"`
}

func editEvent(e capture.Event, in toolInput, out editResponse) capture.Event {
	e.Kind, e.Path, e.Text = index.Edit, cmp.Or(in.FilePath, in.NotebookPath), cmp.Or(in.New, in.Content, in.NewSource)
	for _, edit := range in.Edits {
		e.Text += edit.New + "\n"
	}
	e.Before, e.After = changedText(in, out)
	return e
}

// changedText prefers whole lines, as git will see them, to the parts of lines that an edit may name.
func changedText(in toolInput, out editResponse) (before, after string) {
	if len(out.Patch) > 0 {
		// The first line says that no header follows.
		diff := []string{"@@"}
		for _, hunk := range out.Patch {
			diff = append(diff, hunk.Lines...)
		}
		return agent.SplitDiff(strings.Join(diff, "\n"))
	}
	original := agent.Decode[string](out.Original)
	if in.Old != "" && strings.Contains(original, in.Old) {
		return original, strings.Replace(original, in.Old, in.New, 1)
	}
	if in.Content != "" {
		return original, in.Content
	}
	for _, edit := range append(in.Edits, in.replacement, replacement{out.OldSource, in.NewSource}) {
		before, after = before+edit.Old+"\n", after+edit.New+"\n"
	}
	return before, after
}
