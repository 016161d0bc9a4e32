// Package gemini reads the hooks and transcripts of Gemini CLI.
package gemini

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

const name = "gemini"

// Client describes Gemini CLI.
func Client() *agent.Client {
	return &agent.Client{
		Name:              name,
		Title:             "Gemini CLI",
		Resume:            []string{"gemini", "--resume"},
		LaunchDirVariable: "GEMINI_PROJECT_DIR",
		Hooks:             hookReader{},
		Transcripts:       transcriptReader{},
		Installation:      installation(),
	}
}

type (
	hookReader       struct{}
	transcriptReader struct{}
)

func (hookReader) Claims(fields agent.Fields) agent.Claim {
	switch name := agent.Decode[string](fields["hook_event_name"]); {
	case slices.Contains(events, name), name == "PreCompress", name == "BeforeTool", name == "AfterModel":
		return agent.Mine
	case fields.Has("timestamp") && lists.IsOneOf(name, "SessionStart", "SessionEnd", "Notification"):
		return agent.Mine
	}
	return agent.NotMine
}

func home() (string, error) {
	if dir := os.Getenv("GEMINI_CLI_HOME"); dir != "" {
		return filepath.Join(dir, ".gemini"), nil
	}
	dir, err := os.UserHomeDir()
	return filepath.Join(dir, ".gemini"), err
}

func (transcriptReader) Locations() (folders []string, err error) {
	// Without a home folder the client has no history either.
	if dir, err := home(); err == nil {
		projects, _ := os.ReadDir(filepath.Join(dir, "tmp"))
		for _, project := range projects {
			folders = append(folders, filepath.Join(dir, "tmp", project.Name(), "chats"))
		}
	}
	return folders, nil
}

func (transcriptReader) Recognises(line []byte) bool {
	h := agent.Decode[header](line)
	return h.Session != "" && h.Project != ""
}

func (transcriptReader) Open(path string, state []byte) agent.Transcript {
	return &transcript{path: path, readerState: agent.Decode[readerState](state)}
}

func (transcriptReader) Version() int { return 1 }

// Older clients write a session as one JSON document.
func (transcriptReader) IsPacked(name string, head []byte) bool {
	first, rest, _ := bytes.Cut(bytes.TrimPrefix(head, []byte("\uFEFF")), []byte("\n"))
	isDocument := string(bytes.TrimSpace(first)) == "{" && bytes.Contains(rest, []byte(`"projectHash"`))
	return isDocument || strings.HasPrefix(name, "session-") && strings.HasSuffix(name, ".json")
}

// maxDocument bounds a file that must be read whole.
const maxDocument = 256 << 20

func (transcriptReader) Unpack(_ context.Context, path string, visit func(io.Reader) error) error {
	if info, err := os.Stat(path); err == nil && info.Size() > maxDocument {
		return fmt.Errorf("it is over the limit of %d MiB for a session in one JSON document", maxDocument>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var document struct {
		header
		Messages []json.RawMessage `json:"messages"`
	}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &document); err != nil {
		return fmt.Errorf("it is not a session in one JSON document: %w", err)
	}
	lines := append(agent.Encode(document.header, ""), '\n')
	for _, message := range document.Messages {
		lines = append(append(lines, agent.Encode(message, "")...), '\n')
	}
	return visit(bytes.NewReader(lines))
}
