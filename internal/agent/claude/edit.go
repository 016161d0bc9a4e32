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
	var removed, added strings.Builder
	for _, hunk := range out.Patch {
		for _, line := range hunk.Lines {
			if text, ok := strings.CutPrefix(line, "-"); ok {
				removed.WriteString(text + "\n")
			} else if text, ok := strings.CutPrefix(line, "+"); ok {
				added.WriteString(text + "\n")
			}
		}
	}
	if len(out.Patch) > 0 {
		return removed.String(), added.String()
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
