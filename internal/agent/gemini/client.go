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
	"github.com/backtrail-dev/backtrail/internal/paths"
)

const name = "gemini"

// Client describes Gemini CLI.
func Client() *agent.Client {
	return &agent.Client{
		Name:              name,
		Title:             "Gemini CLI",
		Resume:            []string{"gemini", "--resume"},
		Start:             []string{"gemini", "--prompt-interactive"},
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
	case fields.Has("timestamp") && fields.Has("transcript_path") && lists.IsOneOf(name, "SessionStart", "SessionEnd", "Notification"):
		return agent.Mine
	}
	return agent.NotMine
}

func home() (string, error) {
	if dir := os.Getenv("GEMINI_CLI_HOME"); dir != "" {
		return paths.Join(dir, ".gemini"), nil
	}
	dir, err := paths.Home()
	return paths.Join(dir, ".gemini"), err
}

func (transcriptReader) Locations() (folders []string, err error) {
	// Without a home folder the client has no history either.
	if dir, err := home(); err == nil {
		projects, _ := os.ReadDir(paths.Join(dir, "tmp"))
		for _, project := range projects {
			folders = append(folders, paths.Join(dir, "tmp", project.Name(), "chats"))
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

func (transcriptReader) Version() int { return 3 }

// Older clients write a session as one JSON document.
func (transcriptReader) IsPacked(path string, head []byte) bool {
	first, _, _ := bytes.Cut(head, []byte("\n"))
	hasName := strings.HasPrefix(filepath.Base(path), "session-") && strings.HasSuffix(path, ".json")
	isIndented := string(bytes.TrimSpace(first)) == "{"
	// A file of that name which is damaged must be reported. Another client's export may have it too.
	return isIndented && bytes.Contains(head, []byte(`"projectHash"`)) || hasName && !bytes.Contains(head, []byte(`"ses_`))
}

func (transcriptReader) Unpack(_ context.Context, _ string, content io.Reader, visit func(agent.Packed) error) error {
	data, err := agent.ReadDocument(content)
	if err != nil {
		return err
	}
	var document struct {
		header
		Messages []json.RawMessage `json:"messages"`
	}
	if err := json.Unmarshal(data, &document); err != nil {
		return fmt.Errorf("it is not a session in one JSON document: %w", err)
	}
	return visit(agent.Only(agent.Lines(slices.Insert(document.Messages, 0, agent.Encode(document.header, "")))))
}
