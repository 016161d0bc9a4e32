package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"
)

// A record is a transcript's line, with the bookkeeping that the client repeats on each.
type record struct {
	Parent    string  `json:"parentUuid"`
	Sidechain bool    `json:"isSidechain"`
	UserType  string  `json:"userType"`
	Dir       string  `json:"cwd"`
	Session   string  `json:"sessionId"`
	Version   string  `json:"version"`
	Branch    string  `json:"gitBranch"`
	Type      string  `json:"type"`
	Message   message `json:"message"`
	UUID      string  `json:"uuid"`
	Turn      string  `json:"promptId,omitempty"`
	Time      string  `json:"timestamp"`
	Result    *result `json:"toolUseResult,omitempty"`
}

type message struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

type block struct {
	Type    string            `json:"type"`
	Text    string            `json:"text,omitempty"`
	ID      string            `json:"id,omitempty"`
	Name    string            `json:"name,omitempty"`
	Input   map[string]string `json:"input,omitempty"`
	Call    string            `json:"tool_use_id,omitempty"`
	Content string            `json:"content,omitempty"`
	IsError bool              `json:"is_error,omitempty"`
}

type result struct {
	Stdout   string `json:"stdout,omitempty"`
	Original string `json:"originalFile,omitempty"`
}

// writeTranscript writes a session of about 500 rows. As in real ones, most of its bytes are files that were read or edited.
func writeTranscript(w writer, path string) int64 {
	file := must(os.Create(path))
	buffered := bufio.NewWriter(file)
	r := record{UserType: "external", Dir: "/home/dev/shop", Session: w.uuid(), Version: "2.1.328", Branch: "main"}
	at := time.Now().AddDate(0, -1, 0)
	emit := func(role string, b block, res *result) {
		at = at.Add(time.Second)
		r.Parent, r.UUID, r.Time = r.UUID, w.uuid(), at.Format(time.RFC3339)
		r.Type, r.Message, r.Result = role, message{role, []block{b}}, res
		check(json.NewEncoder(buffered).Encode(r))
	}
	for i := range 500 {
		row, use := w.row(i), block{Type: "tool_use", ID: w.uuid()}
		answer, source := block{Type: "tool_result", Call: use.ID}, w.lines(2, 14, w.code)
		var res *result
		switch row.Kind {
		case "prompt":
			emit("user", block{Type: "text", Text: row.Text}, nil)
			continue
		case "reply":
			emit("assistant", block{Type: "text", Text: row.Text}, nil)
			continue
		case "read":
			use.Name, use.Input, answer.Content, res = "Read", map[string]string{"file_path": row.Path}, source, &result{Original: source}
		case "edit":
			use.Name, use.Input, res = "Edit",
				map[string]string{"file_path": row.Path, "old_string": w.code(), "new_string": w.code()}, &result{Original: source}
		case "command":
			use.Name, use.Input, answer.Content = "Bash", map[string]string{"command": row.Command}, w.testOutput()
			res = &result{Stdout: answer.Content}
		default:
			use.Name, use.Input, answer.Content, answer.IsError = "Bash", map[string]string{"command": row.Command},
				"Exit code 1\n"+w.errors(), true
		}
		emit("assistant", use, nil)
		emit("user", answer, res)
	}
	check(buffered.Flush())
	size := must(file.Stat()).Size()
	check(file.Close())
	return size
}

// decodeAll is the yardstick: encoding/json decodes every line, and nothing is done with it.
func decodeAll(folder string) {
	for _, path := range must(filepath.Glob(filepath.Join(folder, "*.jsonl"))) {
		file := must(os.Open(path))
		lines := bufio.NewScanner(file)
		lines.Buffer(nil, 64<<20)
		for lines.Scan() {
			var value any
			check(json.Unmarshal(lines.Bytes(), &value))
		}
		check(file.Close())
	}
}

// timeImport times the hooks that run during a long import, of generated transcripts.
func timeImport() {
	p := newPlace("import", func(p place) {
		w := newWriter(2)
		for i, size := 0, int64(0); size < 300e6; i++ {
			size += writeTranscript(w, filepath.Join(p.dir, fmt.Sprint(i, ".jsonl")))
		}
	})
	check(os.RemoveAll(p.Path("data")))
	p.run("", "import", p.dir)
	rows := p.stats().Rows
	check(os.RemoveAll(p.Path("data")))
	done := make(chan string)
	go func() { done <- p.run("", "import", p.dir) }()
	hook := p.hook("hook during the import", newEvents(p.dir).command)
	var largestWAL int64
	for i := 0; ; i++ {
		select {
		case <-time.After(50 * time.Millisecond):
			hook.once(i)
			if wal, err := os.Stat(p.Store() + "-wal"); err == nil {
				largestWAL = max(largestWAL, wal.Size())
			}
		case <-done:
			if lost := rows + i - p.stats().Rows; lost != 0 {
				log.Panicf("%d rows were lost", lost)
			}
			fmt.Printf("%d hooks during the import: median %.0f ms, slowest %.0f ms, none lost.\n", i, hook.median(), hook.percentile(1))
			fmt.Printf("The WAL grew to %d MB.\n", largestWAL/1e6)
			return
		}
	}
}
