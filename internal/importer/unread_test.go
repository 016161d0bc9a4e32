package importer

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/backtrail-dev/backtrail/internal/workspace"
)

func importOf(t *testing.T, data []byte) Summary {
	dir := t.TempDir()
	w, err := workspace.Open(t.Context(), workspace.Config{Store: filepath.Join(dir, "history.db"), Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	summary, err := Import(t.Context(), w, Options{Paths: []string{"-"}, Stdin: bytes.NewReader(data)})
	if err != nil || summary.Added == 0 || summary.Broken > 0 {
		t.Fatalf("got %+v, %v", summary, err)
	}
	return summary
}

func TestEveryRecordIsUsedSkippedOrReported(t *testing.T) {
	for pattern, invented := range map[string][]string{
		"session/*-*.jsonl": {`{"type":"hologram"}`, `{"type":"assistant","message":{"content":[{"type":"hologram"}]}}`,
			`{"type":"user","message":{"content":[{"type":"text","words":"Hello"}]}}`, `{"type":"attachment","attachment":{"type":"queued_command"}}`},
		"codex/*/*[0-9].jsonl": {
			`{"type":"hologram"}`, `{"type":"event_msg","ordinal":999,"payload":{"type":"hologram"}}`,
			`{"type":"response_item","ordinal":999,"payload":{"type":"hologram"}}`,
			`{"type":"event_msg","ordinal":999,"payload":{"type":"item_completed","item":{"type":"Hologram"}}}`,
		},
		"gemini/*/*[0-9].jsonl": {`{"id":"x","type":"hologram"}`, `{"$teleport":1}`, `{"id":"z","type":"user","content":[{"words":"Hello"}]}`, `{"id":"y","type":"user","words":"Hello"}`},
	} {
		paths, _ := filepath.Glob("../../testdata/" + pattern)
		if len(paths) == 0 {
			t.Fatalf("no files match %s", pattern)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			whole := checkAccounts(t, path, data, bytes.Count(data, []byte("\n")))
			// The scripts of that version do not show all.
			if whole > 0 && filepath.Base(path) != "0.145.0.jsonl" {
				t.Errorf("%s: %d records were not understood", path, whole)
			}
			for _, record := range invented {
				if got := checkAccounts(t, path, slices.Concat(data, []byte(record)), bytes.Count(data, []byte("\n"))+1); got != whole+1 {
					t.Errorf("%s: %s was not reported", path, record)
				}
			}
		}
	}
}

func TestEveryPartOfAnOpenCodeSessionIsUsedSkippedOrReported(t *testing.T) {
	export := `{"info":{"id":"ses_a","directory":"/shop"},"messages":[
		{"info":{"role":"user"},"parts":[{"type":"text","text":"Sort them"},{"type":"file"},{"type":"text"}]},
		{"info":{"role":"assistant"},"parts":[{"type":"reasoning"},{"type":"text","text":"Done"},{"type":"tool","tool":"grep"},{"type":"hologram"}]},
		{"info":{"role":"oracle"}}]}`
	// The session, its seven parts, and the message that has none.
	if unread := checkAccounts(t, "the export", []byte(export), 9); unread != 3 {
		t.Errorf("%d records were reported", unread)
	}
}

// checkAccounts returns how many records were reported.
func checkAccounts(t *testing.T, name string, data []byte, records int) (unread int) {
	summary := importOf(t, data)
	for _, kind := range summary.Unread {
		unread += kind.Count
	}
	if summary.RecordsUsed+summary.RecordsSkipped+unread != records || summary.RecordsUsed == 0 || summary.RecordsSkipped == 0 {
		t.Errorf("%s has %d records: got %+v", name, records, summary)
	}
	return unread
}
