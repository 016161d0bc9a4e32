package agent

import (
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

// Edited returns the event of a text that took another's place. A diff, if there is one, has the whole lines.
func Edited(e capture.Event, path, before, after, diff string) capture.Event {
	e.Kind, e.Path, e.Text, e.Before, e.After = index.Edit, path, after, before, after
	if diff != "" {
		e.Before, e.After = SplitDiff(diff)
	}
	return e
}

// WholeLines widens a replacement that has just been made in a file to the lines that git will see.
// It leaves the replacement as it is if its place in the file is not certain.
func WholeLines(path, before, after string) (string, string) {
	content := strings.ReplaceAll(capture.TextOf(path), "\r\n", "\n")
	if after == "" || strings.Count(content, after) != 1 {
		return before, after
	}
	head, tail, _ := strings.Cut(content, after)
	head = head[strings.LastIndexByte(head, '\n')+1:]
	tail, _, _ = strings.Cut(tail, "\n")
	if strings.HasSuffix(after, "\n") && (before == "" || strings.HasSuffix(before, "\n")) {
		tail = ""
	}
	return head + before + tail, head + after + tail
}

// Patched returns an edit for each file in a patch for apply_patch, the tool that OpenAI's models use.
func Patched(e capture.Event, patch string) (events []capture.Event) {
	var path string
	var body strings.Builder
	finish := func() {
		if path != "" {
			before, after := SplitDiff("@@\n" + body.String())
			events = append(events, EditedOneOf(e, path, before, after))
		}
		body.Reset()
	}
	for line := range strings.Lines(patch) {
		switch header, name, _ := strings.Cut(strings.TrimRight(line, " \r\n"), ": "); header {
		case "*** Add File", "*** Update File", "*** Delete File":
			finish()
			path = name
		case "*** Move to":
			path = name
		default:
			body.WriteString(line)
		}
	}
	finish()
	return events
}

// EditedOneOf returns the edit of one of a call's files. Its id is the same from a hook and from the transcript.
func EditedOneOf(e capture.Event, path, before, after string) capture.Event {
	e.Kind, e.Path, e.Text, e.Before, e.After = index.Edit, Within(e.Dir, path), after, before, after
	if !paths.IsAbs(path) {
		path = paths.Join(e.Dir, path)
	}
	if e.Call != "" {
		e.Call += " " + paths.Clean(path)
	}
	return e
}
