package gemini

import (
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

// asTyped returns the event of a user's message. What the user ran with "!" is reported to the model in one too.
func asTyped(e capture.Event, message string) capture.Event {
	e.Kind, e.Text = index.Prompt, message
	if !capture.IsShellReport(message) {
		return e
	}
	_, report, _ := strings.Cut(message, "```sh\n")
	command, output, _ := strings.Cut(report, "\n```\n\nThis produced the following result:\n```\n")
	unescape := strings.NewReplacer(`\\`, `\`, "\\`", "`").Replace
	e.Kind, e.Source, e.ReportedAs = index.Command, index.UserSource, message
	e.Command, e.Text = unescape(command), unescape(strings.TrimSuffix(output, "```"))
	return e
}
