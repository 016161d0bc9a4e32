package clients

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

const openCodeRecords = `{"opencode":"prompt","session":"s","turn":"t","cwd":"/home/dev/shop","time":1,"parts":[{"type":"text","text":"Fix it"}]}
{"opencode":"tool","session":"s","part":{"tool":"bash","callID":"a","state":{"status":"completed","input":{"command":"make"},"output":"no","metadata":{"exit":1}}}}
{"opencode":"tool","session":"s","part":{"tool":"apply_patch","callID":"b","state":{"metadata":{"files":[{"filePath":"a.go","patch":"@@\n-a\n+b"}]}}}}
{"opencode":"reply","session":"s","text":"Fixed."}
`

// recorded returns the lines of the test data's files, but for the long ones, which slow the fuzzer down.
func recorded(f *testing.F, patterns ...string) (files [][][]byte) {
	for _, pattern := range patterns {
		paths, err := filepath.Glob("../../../testdata/" + pattern)
		if err != nil || len(paths) == 0 {
			f.Fatalf("no files match %s: %v", pattern, err)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			files = append(files, slices.DeleteFunc(slices.Collect(bytes.Lines(data)), func(line []byte) bool { return len(line) > 2000 }))
		}
	}
	return append(files, slices.Collect(bytes.Lines([]byte(openCodeRecords))))
}

// checkRows requires that the store would take every row of an event.
func checkRows(t *testing.T, e capture.Event) {
	for _, row := range capture.Rows(e, ancestry.Checkout{Root: "/home/dev/shop"}) {
		if clean := row.Clean(); !slices.Contains(index.Kinds(), row.Kind) || clean.Text == "" || len(clean.Text) > 16<<10 {
			t.Errorf("got %+v", row)
		}
	}
}

func FuzzPayload(f *testing.F) {
	for _, payload := range slices.Concat(recorded(f, "payloads/*.json", "session/hooks.jsonl", "*/session/hooks.jsonl",
		"copilot/*.json", "pi/*.json")...) {
		f.Add(payload)
	}
	// A reader may also look for it in the client's own folder.
	f.Setenv("COPILOT_HOME", f.TempDir())
	f.Fuzz(func(t *testing.T, payload []byte) {
		var fields agent.Fields
		if json.Unmarshal(payload, &fields) != nil {
			return
		}
		// A reader may open the transcript, and the fuzzer must not choose a file for it.
		maps.DeleteFunc(fields, func(name string, _ json.RawMessage) bool {
			return strings.Contains(strings.ToLower(name), "transcript")
		})
		for _, named := range Names() {
			_, hook, _ := ReadHook(agent.Encode(fields, ""), named, time.Now())
			for _, e := range append(hook.Earlier, hook.Event) {
				checkRows(t, e)
			}
		}
	})
}

func FuzzCommand(f *testing.F) {
	f.Add("cd a && sed -i s/a/b/ x | tee y; sh -c 'npm i z' > $(w) <<E\nq\nE", "--- FAIL: T\nError: x", 1)
	f.Add("uv run --with x python3 -m pytest -k a || yarn workspace w add", "  1:2  error  x", 0)
	f.Fuzz(func(t *testing.T, command, output string, exitCode int) {
		checkRows(t, capture.Event{Kind: index.Command, Dir: "/home/dev/shop", Command: command, Text: output, ExitCode: &exitCode})
	})
}

func FuzzTranscript(f *testing.F) {
	for _, lines := range recorded(f, "session/*-*.jsonl", "*/session/*-*.jsonl", "*/older/*.jsonl", "gemini/rewind.jsonl",
		"copilot/*.jsonl", "pi/*.jsonl", "cursor/*.jsonl") {
		for part := range slices.Chunk(lines, 8) {
			f.Add(bytes.Join(part, nil))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, client := range All() {
			transcript := client.Transcripts.Open("", nil)
			var items []agent.Item
			for line := range bytes.Lines(data) {
				read, _ := transcript.Read(line)
				items = append(items, read.Items...)
			}
			for _, item := range append(items, transcript.End()...) {
				checkRows(t, item.Event)
			}
		}
	})
}
