package settings

import (
	"context"
	"reflect"

	"github.com/tailscale/hujson"

	"github.com/backtrail-dev/backtrail/internal/agent"
)

// Name is backtrail's name as a program and as an MCP server.
const Name = "backtrail"

// A ServerEntry is an MCP server in the form that one client wants.
type ServerEntry interface {
	// Program returns the binary that it runs.
	Program() string
}

// A ServerFile is an [agent.Part]: backtrail's entry in a JSON file's list of MCP servers.
type ServerFile[Entry ServerEntry] struct {
	Path    string
	Dialect Dialect
	// List names the top-level object that has the servers. KeepsList is for a client that wants it even when it is empty.
	List      string
	KeepsList bool
	// NewEntry returns the entry that runs a command.
	NewEntry func(command []string) Entry
}

// installed returns nil if the file has no entry of backtrail's.
func (s ServerFile[Entry]) installed(f *File) *Entry {
	servers := member(f.object(), s.List)
	if servers == nil {
		return nil
	}
	return decode[map[string]*Entry](*servers)[Name]
}

// Apply implements [agent.Part]. An entry that says the same stays as it is, with whatever the user has added to it.
func (s ServerFile[Entry]) Apply(_ context.Context, request agent.Request) (agent.Change, error) {
	change := agent.Change{What: "the MCP server", Where: s.Path}
	f, err := Read(s.Path, s.Dialect)
	if err != nil {
		return change, err
	}
	var wanted *Entry
	if !request.Uninstall {
		wanted = new(s.NewEntry(request.Command("mcp")))
	}
	if reflect.DeepEqual(s.installed(f), wanted) {
		return change, nil
	}
	servers, err := container(f, f.object(), s.List, &hujson.Object{}, 1)
	if err != nil {
		return change, err
	}
	if wanted != nil {
		f.set(servers, Name, encode(f, wanted, 2).Value, 2)
	} else if isEmptied := removeNamed(servers, Name); isEmptied && !s.KeepsList {
		removeNamed(f.object(), s.List)
	}
	change.IsNeeded = true
	return change, f.saveUnless(request.DryRun)
}

func removeNamed(object *hujson.Object, name string) (isEmptied bool) {
	return removeMembers(object, func(m hujson.ObjectMember) bool { return memberName(m) == name })
}

// Inspect implements [agent.Part].
func (s ServerFile[Entry]) Inspect(agent.Target) agent.Status {
	f, err := Read(s.Path, s.Dialect)
	status := ServerStatus(s.Path, err)
	if err != nil {
		return status
	}
	if entry := s.installed(f); entry != nil {
		status.Programs = []string{(*entry).Program()}
	}
	return status
}

// ServerStatus returns the status of an MCP server's entry, without its program.
func ServerStatus(where string, err error) agent.Status {
	return agent.Status{Subject: agent.ServerSubject, Where: where, Err: err, Summary: "registered in " + where}
}
