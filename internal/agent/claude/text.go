package claude

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/jsonl"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

// content is a message's or a result's blocks. The client also writes it as a bare string.
type content []block

type block struct {
	Type string  `json:"type"`
	Text *string `json:"text"`
	// A tool_use block.
	ID    string          `json:"id"`
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`
	// A tool_result block. Its content is decoded only for the tools that need it.
	Call    string          `json:"tool_use_id"`
	Content json.RawMessage `json:"content"`
	IsError bool            `json:"is_error"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		text, err := jsonl.Decode[string](data)
		*c = content{{Type: "text", Text: &text}}
		return err
	}
	blocks, err := jsonl.Decode[[]block](data)
	*c = blocks
	return err
}

func (c content) text() string {
	var texts []string
	for _, b := range c {
		if b.Type == "text" {
			texts = append(texts, agent.TextOf(b.Text))
		}
	}
	return strings.Join(texts, "\n")
}

// injectedTags wrap text that the client adds to what the user typed.
var injectedTags = []string{
	"system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "user-prompt-submit-hook", "session-start-hook",
}

// notTyped begin the user messages that the user did not write.
var notTyped = []string{
	"<local-command-", "<bash-", "<command-stdout", "[Request interrupted", "Stop hook feedback:", "Operation stopped by hook:",
	"Caveat: The messages below were generated", summaryOpening,
	"<teammate-message", "<agent-message", "<cross-session-message", "Another Claude session sent a message",
	"A peer session sent a message",
}

// notices begin such messages too. The second release stored them as prompts.
var notices = []string{"<ci-monitor-event>", "<side-sessions-event>", "[Your previous response had no visible output."}

// addedTags are like injectedTags. The second release stored them with the prompt.
var addedTags = []string{"browser_instruction", "system_instruction"}

// builtIn are the client's own slash commands, which ask nothing of the agent.
var builtIn = strings.Fields(`/add-dir /agents /bug /clear /compact /config /context /cost /doctor /effort /exit /export
	/fast /help /hooks /ide /login /logout /mcp /memory /model /permissions /plugin /plugins /quit /release-notes /rename
	/resume /rewind /skills /status /tasks /terminal-setup /theme /upgrade /usage /vim`)

// userEvent reads text that arrived in the user's name.
func userEvent(e capture.Event, text string) capture.Event {
	for _, tag := range injectedTags {
		text = agent.WithoutTag(text, tag)
	}
	text = strings.TrimSpace(text)
	switch {
	case strings.HasPrefix(text, "<task-notification>"):
		e.Finishes = finishIn(text)
		return e
	case strings.HasPrefix(text, "<command-"):
		// A transcript expands a slash command; a hook gets it as it was typed.
		name := agent.InTag(text, "command-name")
		if slices.Contains(builtIn, name) {
			return e
		}
		text = strings.TrimSpace(name + " " + agent.InTag(text, "command-args"))
	case hasAnyPrefix(text, notTyped):
		return e
	case strings.HasPrefix(text, planHandover):
		text = withoutTranscriptNote(text)
	}
	if text == "" {
		return e
	}
	typed := withoutPasteMarks(text)
	for _, tag := range addedTags {
		typed = agent.WithoutTag(typed, tag)
	}
	if hasAnyPrefix(text, notices) {
		typed = ""
	}
	return agent.Typed(e, text, typed)
}

// withoutPasteMarks keeps what the user pasted, without the lines that the client puts around it.
func withoutPasteMarks(text string) string {
	return strings.Join(lists.Without(strings.Split(text, "\n"), func(line string) bool {
		return hasAnyPrefix(line, []string{"<pasted_content id=", "</pasted_content"}) && strings.IndexByte(line, '>') == len(line)-1
	}), "\n")
}

// finishIn reads a task notification. It returns nil unless something has ended.
func finishIn(notice string) *capture.Finish {
	finish := &capture.Finish{
		Call: agent.InTag(notice, "tool-use-id"), Handle: agent.InTag(notice, "task-id"),
		OutputFile: outputFile(agent.InTag(notice, "output-file")),
	}
	summary := agent.InTag(notice, "summary")
	if at := strings.LastIndex(summary, "exit code "); at >= 0 {
		if code, err := strconv.Atoi(strings.Trim(summary[at+len("exit code "):], "). ")); err == nil {
			finish.ExitCode = &code
			return finish
		}
	}
	switch agent.InTag(notice, "status") {
	case "completed":
		finish.ExitCode = new(0)
	case "failed":
		finish.ExitCode = new(1)
	case "killed", "stopped":
	default:
		return nil
	}
	return finish
}

// outputFile returns path if it lies where the client keeps output. Text that names any other file must not get it read.
func outputFile(path string) string {
	folder := filepath.Base(paths.Dir(path))
	if paths.IsAbs(path) && (folder == "tool-results" || folder == "tasks" && filepath.Ext(path) == ".output") {
		return path
	}
	return ""
}

const summaryOpening = "This session is being continued from a previous conversation"

// summaryText returns a compaction summary without the client's framing, which
// differs between the hook and the transcript.
func summaryText(text string) string {
	if inner := agent.InTag(text, "summary"); inner != "" && !strings.HasPrefix(text, summaryOpening) {
		return inner
	}
	text = withoutTranscriptNote(agent.WithoutTag(text, "system-reminder"))
	if _, summary, found := strings.Cut(text, "\nSummary:\n"); found {
		text = summary
	} else if strings.HasPrefix(text, summaryOpening) {
		_, text, _ = strings.Cut(text, "\n")
	}
	return strings.TrimSpace(text)
}

func withoutTranscriptNote(text string) string {
	for _, note := range []string{"\nIf you need specific details from before", "\nPlease continue the conversation from where"} {
		text, _, _ = strings.Cut(text, note)
	}
	return strings.TrimSpace(text)
}

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// planHandover begins the prompt that the client writes when a plan is approved with a cleared context.
const planHandover = "Implement the following plan"
