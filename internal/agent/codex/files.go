package codex

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

func home() (string, error) {
	if dir := os.Getenv("CODEX_HOME"); dir != "" {
		return dir, nil
	}
	dir, err := paths.Home()
	return paths.Join(dir, ".codex"), err
}

func (transcriptReader) Locations() ([]string, error) {
	// Without a home folder the client has no history either.
	dir, _ := home()
	if !paths.IsAbs(dir) && os.Getenv("CODEX_HOME") == "" {
		return nil, nil
	}
	return []string{paths.Join(dir, "archived_sessions"), paths.Join(dir, "sessions")}, nil
}

func (transcriptReader) Recognises(line []byte) bool {
	r := agent.Decode[record](line)
	return r.Type == "session_meta" && r.Payload.ID != "" || r.isOldHeader(line)
}

func (transcriptReader) Open(path string, state []byte) agent.Transcript {
	return &rollout{rolloutState: agent.Decode[rolloutState](state), path: path, calls: map[string]content{}}
}

func (transcriptReader) Version() int { return 4 }

func (transcriptReader) IsPacked(path string, _ []byte) bool {
	return strings.HasSuffix(path, ".jsonl.zst")
}

func (transcriptReader) Unpack(_ context.Context, _ string, content io.Reader, visit func(agent.Packed) error) error {
	lines, err := zstd.NewReader(content, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
	if err != nil {
		return err
	}
	defer lines.Close()
	return visit(agent.Only(lines))
}

// maxNames bounds how much of the list of names is read. It is some 7,000 entries.
const maxNames = 1 << 20

// NameOf reads the list to which the client appends each name. The last for a thread counts.
func (transcriptReader) NameOf(path, session string) string {
	lines, _ := agent.Tail(paths.Join(homeOf(path), "session_index.jsonl"), 0, maxNames)
	for len(lines) > 0 && session != "" {
		var line []byte
		line, lines = agent.LastLineWith(lines, session)
		if entry := agent.Decode[content](line); entry.ID == session {
			return entry.ThreadName
		}
	}
	return ""
}

// homeOf returns the client's folder that a rollout lies in, or else the rollout's own.
func homeOf(rollout string) string {
	for dir := paths.Dir(rollout); dir != paths.Dir(dir); dir = paths.Dir(dir) {
		if lists.IsOneOf(filepath.Base(dir), "sessions", "archived_sessions") {
			return paths.Dir(dir)
		}
	}
	return paths.Dir(rollout)
}

// recordIn returns the record at an offset of the rollout whose name ends in an id. beside is another rollout of the same home.
func recordIn(id string, offset int64, beside string) (r record) {
	dir := homeOf(beside)
	for _, folder := range []string{paths.Dir(beside), paths.Join(dir, "archived_sessions"),
		paths.Join(dir, "sessions", "*", "*", "*")} {
		paths, _ := paths.Glob(paths.Join(folder, "rollout-*"+filepath.Base(cmp.Or(id, "none"))+".jsonl"))
		if len(paths) == 0 {
			continue
		}
		file, err := os.Open(paths[0])
		if err != nil {
			return r
		}
		defer file.Close()
		// A line that is cut short gives an empty record.
		line, _ := bufio.NewReader(io.NewSectionReader(file, offset, 1<<20)).ReadBytes('\n')
		return agent.Decode[record](line)
	}
	return r
}
