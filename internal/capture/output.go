package capture

import (
	"database/sql"
	"io"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/guidetext"
	"github.com/backtrail-dev/backtrail/internal/redact"
	"github.com/backtrail-dev/backtrail/internal/shell"
	"github.com/backtrail-dev/backtrail/internal/system"
)

// A Finish is the end of a command that ran in the background. It holds none of the output, so it can be spooled.
type Finish struct {
	// The command is known by the id of its Call, or by the Handle that the client gave it.
	Call, Handle string
	// ExitCode is nil if the command was stopped.
	ExitCode   *int
	OutputFile string
	// Appends is set if the output that comes with it follows what is stored.
	Appends bool `json:",omitempty"`
}

// Store gives the command's row its outcome. output is for a command whose file cannot be read.
func (f Finish) Store(tx *sql.Tx, session, output string, secrets redact.Known) error {
	handles := []string{f.Handle, f.Call, callID(f.Call, "", "")}
	return index.Conclude(tx, session, handles, func(command, stored string) index.Row {
		if f.Appends {
			output = stored + "\n" + output
		}
		e := Event{Kind: index.Command, Command: command, Text: output, OutputFile: f.OutputFile, ExitCode: f.ExitCode, Secrets: secrets}
		if f.ExitCode == nil {
			e.Status = index.Interrupted
		}
		return judged(e, index.Row{Kind: index.Command, Command: command, Status: e.Status}, shell.Parse(command))
	})
}

// A long output is read at both ends: a compiler's errors come first, and a test run's verdict last.
const (
	outputHead = 64 << 10
	outputTail = 448 << 10
)

// outputOf returns what a command printed, and whether its end is among that.
func outputOf(e Event) (output string, hasEnd bool) {
	if e.OutputFile == "" {
		return e.Text, true
	}
	// A link could lead anywhere.
	file, err := system.OpenUnlessLink(e.OutputFile)
	if err != nil {
		return e.Text, false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return e.Text, false
	}
	read := func(from, size int64) string {
		data, _ := io.ReadAll(io.NewSectionReader(file, from, size))
		return string(data)
	}
	skipped := info.Size() - outputHead - outputTail
	if skipped <= 0 {
		return guidetext.Without(read(0, info.Size())), true
	}
	head, tail := read(0, outputHead), read(outputHead+skipped, outputTail)
	// Half a line could be half a secret, which no rule would know.
	head, tail = head[:strings.LastIndexByte(head, '\n')+1], tail[strings.IndexByte(tail, '\n')+1:]
	return guidetext.Without(head + "[…]\n" + tail), true
}
