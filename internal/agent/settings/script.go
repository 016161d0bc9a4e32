package settings

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

// A ScriptFile is an [agent.Part]: JavaScript that a client without hook commands loads, and that calls the binary.
type ScriptFile struct {
	Path, Client string
	// Noun is what the client calls such a script.
	Noun string
	// Template begins with the signature, and has an empty command line.
	Template string
}

const (
	commandLine = "const COMMAND = "
	signature   = "// Written by `backtrail init`"
)

// running returns the text of the script that runs a command for each event.
func (s ScriptFile) running(command []string) string {
	return strings.Replace(s.Template, commandLine+"[]", commandLine+string(agent.Encode(command, "")), 1)
}

// read returns "" if there is no such file.
func (s ScriptFile) read() (string, error) {
	text, err := os.ReadFile(s.Path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return "", nil
	case err != nil:
		return "", err
	case !strings.Contains(string(text), signature):
		return "", fmt.Errorf("%s was not written by backtrail; rename it", s.Path)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n"), nil
}

// Apply implements [agent.Part].
func (s ScriptFile) Apply(_ context.Context, request agent.Request) (agent.Change, error) {
	change := agent.Change{What: "the " + s.Noun, Where: paths.Dir(s.Path)}
	present, err := s.read()
	if err != nil {
		return change, err
	}
	wanted := ""
	if !request.Uninstall {
		wanted = s.running(request.HookCommand(s.Client))
	}
	change.IsNeeded = present != wanted
	switch {
	case request.DryRun || !change.IsNeeded:
		return change, nil
	case request.Uninstall:
		return change, os.Remove(s.Path)
	}
	return change, Write(s.Path, []byte(wanted))
}

// Inspect implements [agent.Part].
func (s ScriptFile) Inspect(agent.Target) agent.Status {
	status := agent.Status{Subject: agent.HooksSubject, Where: s.Path, Summary: "the " + s.Noun + " is " + s.Path}
	// Another program's file of that name is no fault of the installation.
	text, _ := s.read()
	if text == "" {
		return status
	}
	_, line, _ := strings.Cut(text, commandLine)
	line, _, _ = strings.Cut(line, "\n")
	command := agent.Decode[[]string]([]byte(line))
	status.Programs = append(command, Name)[:1]
	if text != s.running(command) {
		status.Warning = "is not the " + s.Noun + " of this version"
	}
	return status
}
