package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The benchmark reads transcripts by itself, so that a fault in the product's reader cannot also hide the facts.

type entry struct {
	line      string
	Type      string `json:"type"`
	Subtype   string `json:"subtype"`
	Session   string `json:"sessionId"`
	Dir       string `json:"cwd"`
	Branch    string `json:"gitBranch"`
	Time      string `json:"timestamp"`
	IsMeta    bool   `json:"isMeta"`
	IsSummary bool   `json:"isCompactSummary"`
	// A queue-operation has these.
	Operation string `json:"operation"`
	Content   blocks `json:"content"`
	Message   struct {
		Model   string `json:"model"`
		Content blocks `json:"content"`
	} `json:"message"`
}

type block struct {
	Type, Text, ID, Name string
	Call                 string `json:"tool_use_id"`
	IsError              bool   `json:"is_error"`
	Content              blocks
	Input                struct {
		Command, Subject, Status, TaskID string
		FilePath                         string `json:"file_path"`
		Todos                            []struct{ Content, Status string }
	}
}

type blocks []block

func (b *blocks) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*b = blocks{{Type: "text", Text: decode[string](data)}}
		return nil
	}
	// Some tools use these field names with other types.
	var mismatch *json.UnmarshalTypeError
	if err := json.Unmarshal(data, (*[]block)(b)); !errors.As(err, &mismatch) {
		return err
	}
	return nil
}

// text returns the last text block, which follows whatever the client put in front.
func (b blocks) text() (text string) {
	for _, one := range b {
		if one.Type == "text" {
			text = one.Text
		}
	}
	return text
}

type transcript struct {
	path    string
	entries []entry
}

func transcripts() (all []transcript) {
	for _, path := range must(filepath.Glob(filepath.Join(work, "history", "transcripts", "*.jsonl"))) {
		t := transcript{path: path}
		for line := range strings.Lines(string(must(os.ReadFile(path)))) {
			e := decode[entry]([]byte(line))
			e.line = line
			t.entries = append(t.entries, e)
		}
		all = append(all, t)
	}
	return all
}

// inOrder returns the transcripts in the order in which they began.
func inOrder() []transcript {
	began := func(t transcript) string {
		return t.entries[slices.IndexFunc(t.entries, func(e entry) bool { return e.Time != "" })].Time
	}
	return slices.SortedFunc(slices.Values(transcripts()), func(a, b transcript) int { return cmp.Compare(began(a), began(b)) })
}

// A call is a tool call with its result.
type call struct {
	block
	result block
	entry  entry
}

func calls(entries []entry) (all []call) {
	started := map[string]block{}
	for _, e := range entries {
		for _, b := range e.Message.Content {
			if b.Type == "tool_use" {
				started[b.ID] = b
			} else if use, ok := started[b.Call]; ok && b.Type == "tool_result" {
				all = append(all, call{use, b, e})
			}
		}
	}
	return all
}

func (c call) isEdit() bool {
	return !c.result.IsError && (c.Name == "Edit" || c.Name == "Write" || c.Name == "MultiEdit")
}

func (c call) ranAndFailed() bool {
	return c.Name == "Bash" && c.result.IsError && strings.HasPrefix(c.result.Content.text(), "Exit code ")
}
