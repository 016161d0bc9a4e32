// Package gemini is the adapter for Gemini CLI.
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
)

// Adapter implements [agent.Adapter] and [agent.Unpacker].
type Adapter struct{}

// Name implements [agent.Adapter].
func (Adapter) Name() string { return "gemini" }

// Title implements [agent.Adapter].
func (Adapter) Title() string { return "Gemini CLI" }

// Claims implements [agent.Adapter].
func (Adapter) Claims(fields agent.Fields) agent.Claim {
	switch name := agent.Decode[string](fields["hook_event_name"]); {
	case slices.Contains(events, name), name == "PreCompress", name == "BeforeTool", name == "AfterModel":
		return agent.Mine
	case fields.Has("timestamp") && slices.Contains([]string{"SessionStart", "SessionEnd", "Notification"}, name):
		return agent.Mine
	}
	return agent.NotMine
}

// LaunchDir implements [agent.Adapter].
func (Adapter) LaunchDir() string { return os.Getenv("GEMINI_PROJECT_DIR") }

// Resume implements [agent.Adapter].
func (Adapter) Resume(session string) []string { return []string{"gemini", "--resume", session} }

func home() (string, error) {
	if dir := os.Getenv("GEMINI_CLI_HOME"); dir != "" {
		return filepath.Join(dir, ".gemini"), nil
	}
	dir, err := os.UserHomeDir()
	return filepath.Join(dir, ".gemini"), err
}

// History implements [agent.Adapter].
func (Adapter) History() (folders []string, err error) {
	// Without a home folder the client has no history either.
	if dir, err := home(); err == nil {
		projects, _ := os.ReadDir(filepath.Join(dir, "tmp"))
		for _, project := range projects {
			folders = append(folders, filepath.Join(dir, "tmp", project.Name(), "chats"))
		}
	}
	return folders, nil
}

// Recognises implements [agent.Adapter].
func (Adapter) Recognises(line []byte) bool {
	h := agent.Decode[header](line)
	return h.Session != "" && h.Project != ""
}

// Transcript implements [agent.Adapter].
func (Adapter) Transcript(path string, state []byte) agent.Transcript {
	return &transcript{path: path, readerState: agent.Decode[readerState](state)}
}

// Version implements [agent.Adapter].
func (Adapter) Version() int { return 1 }

// IsPacked implements [agent.Unpacker]. Older clients write a session as one JSON document.
func (Adapter) IsPacked(name string, head []byte) bool {
	first, rest, _ := bytes.Cut(bytes.TrimPrefix(head, []byte("\uFEFF")), []byte("\n"))
	isDocument := string(bytes.TrimSpace(first)) == "{" && bytes.Contains(rest, []byte(`"projectHash"`))
	return isDocument || strings.HasPrefix(name, "session-") && strings.HasSuffix(name, ".json")
}

// maxDocument bounds a file that must be read whole.
const maxDocument = 256 << 20

// Unpack implements [agent.Unpacker].
func (Adapter) Unpack(_ context.Context, path string, visit func(io.Reader) error) error {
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
