package capture

import (
	"os"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/shell"
)

// WithholdOutputFrom drops a command's output if the command names a path where recording is off, since it may print what is there.
func (e *Event) WithholdOutputFrom(isOff func(path string) bool) {
	dir := e.Dir
	home, _ := os.UserHomeDir()
	for _, call := range shell.Parse(e.Command) {
		for _, word := range append(call.Operands(), call.Reads...) {
			for _, name := range []string{"~/", "$HOME/"} {
				if rest, isInHome := strings.CutPrefix(word, name); isInHome {
					word = home + "/" + rest
				}
			}
			path := absolute(dir, word)
			if isOff(path) {
				e.Text, e.OutputFile = "[withheld: recording is off in a folder that it names]", ""
				return
			}
			if call.Program() == "cd" {
				dir = path
			}
		}
	}
}
