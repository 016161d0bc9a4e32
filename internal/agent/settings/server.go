package settings

import (
	"context"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

// Name is backtrail's name as a program and as an MCP server.
const Name = "backtrail"

// programIn returns the index of backtrail's binary among a command's words, or -1. binary is its name now, which a user may have changed.
func programIn(words []string, binary string) int {
	return slices.IndexFunc(words, func(word string) bool {
		return lists.IsOneOf(shell.ProgramName(word), Name, shell.ProgramName(binary))
	})
}

// ServerCommand returns the words that the MCP server's entry should have. Of those that it has now,
// the user's stay: a wrapper before the binary, and the arguments after "mcp".
func ServerCommand(current []string, request agent.Request) []string {
	wanted := request.Command("mcp")
	verb := slices.Index(current, "mcp")
	if verb < 0 && len(current) > 0 && current[0] != "" && programIn(current, request.Binary) != 0 {
		// It is a script of the user's own, or a line for a shell.
		return current
	}
	if verb <= 0 {
		return wanted
	}
	program := max(programIn(current[:verb], request.Binary), 0)
	wanted[0] = keptProgram(current[program], wanted[0])
	return slices.Concat(current[:program], wanted, current[verb+1:])
}

// A ServerEntry is an MCP server in the form that one client wants.
type ServerEntry interface {
	// Words returns the command that it runs.
	Words() []string
}

// A Server is the most usual [ServerEntry].
type Server struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// NewServer returns the entry that runs a command.
func NewServer(command []string) Server { return Server{command[0], command[1:]} }

// Words implements [ServerEntry].
func (s Server) Words() []string { return append([]string{s.Command}, s.Args...) }

// Servers returns the part for a file that lists such entries under "mcpServers".
func Servers(path string) ServerFile[Server] {
	return ServerFile[Server]{Path: path, Dialect: Loose, List: "mcpServers", NewEntry: NewServer}
}

// A ServerFile is an [agent.Part]: backtrail's entry in a JSON file's list of MCP servers.
type ServerFile[Entry ServerEntry] struct {
	Path    string
	Dialect Dialect
	// List names the top-level object that has the servers. KeepsList is for a client that wants it even when it is empty.
	List      string
	KeepsList bool
	// MayBeBare is set for a client that also takes a file whose top-level members are the servers, and ignores them beside a List.
	MayBeBare bool
	// NewEntry returns the entry that runs a command.
	NewEntry func(command []string) Entry
}

// installed returns nil if the file has no entry of backtrail's.
func (s ServerFile[Entry]) installed(f *File) *hujson.Object {
	if s.isBare(f) {
		return objectAt(f.object(), Name)
	}
	return objectAt(objectAt(f.object(), s.List), Name)
}

func (s ServerFile[Entry]) isBare(f *File) bool {
	return s.MayBeBare && member(f.object(), s.List) == nil && slices.ContainsFunc(f.object().Members, func(m hujson.ObjectMember) bool {
		return decode[agent.Fields](m.Value).Has("command", "url")
	})
}

// Apply implements [agent.Part].
func (s ServerFile[Entry]) Apply(_ context.Context, request agent.Request) (agent.Change, error) {
	change := agent.Change{What: "the MCP server", Where: s.Path}
	f, err := Read(s.Path, s.Dialect)
	if err != nil {
		return change, err
	}
	entry := s.installed(f)
	if entry == nil && request.Uninstall {
		return change, nil
	}
	servers, depth := f.object(), 1
	if !s.isBare(f) {
		depth++
		if servers, err = container(f, f.object(), s.List, &hujson.Object{}, 1); err != nil {
			return change, err
		}
	}
	switch {
	case request.Uninstall:
		if isEmptied := removeNamed(servers, Name); isEmptied && !s.KeepsList {
			removeNamed(f.object(), s.List)
		}
	case entry == nil:
		f.set(servers, Name, encode(f, s.NewEntry(request.Command("mcp")), depth).Value, depth)
	default:
		updateEntry(f, entry, s.NewEntry, request)
	}
	change.IsNeeded = f.isChanged()
	return change, f.saveUnless(request.DryRun)
}

// updateEntry sets an entry's command, and adds the members that it lacks. All else is the user's.
func updateEntry[Entry ServerEntry](f *File, entry *hujson.Object, newEntry func([]string) Entry, request agent.Request) {
	const depth = 3
	current := decode[Entry](hujson.Value{Value: entry}).Words()
	wanted := encode(f, newEntry(ServerCommand(current, request)), depth-1)
	for _, m := range wanted.Value.(*hujson.Object).Members {
		name := memberName(m)
		existing := member(entry, name)
		if m.Value.Value.Kind() == '[' && len(decode[[]string](m.Value)) == 0 && existing == nil {
			continue
		}
		if existing == nil || lists.IsOneOf(name, "command", "args") && !isSameJSON(*existing, m.Value) {
			f.set(entry, name, m.Value.Value, depth)
		}
	}
}

// UpdatedEntry is for an entry that only the client may write. It returns what the entry should be, and whether that differs.
func UpdatedEntry[Entry ServerEntry](current []byte, newEntry func([]string) Entry, request agent.Request) (wanted string, isChanged bool) {
	f, err := parse("", current, Strict)
	if err != nil {
		return string(agent.Encode(newEntry(request.Command("mcp")), "")), true
	}
	updateEntry(f, f.object(), newEntry, request)
	isChanged = f.isChanged()
	f.root.Minimize()
	return string(f.root.Pack()), isChanged
}

func removeNamed(object *hujson.Object, name string) (isEmptied bool) {
	return removeMembers(object, func(m hujson.ObjectMember) bool { return memberName(m) == name })
}

// Inspect implements [agent.Part].
func (s ServerFile[Entry]) Inspect(target agent.Target) agent.Status {
	f, err := Read(s.Path, s.Dialect)
	if err != nil || s.installed(f) == nil {
		return ServerStatus(s.Path, nil, target, err)
	}
	return ServerStatus(s.Path, decode[Entry](hujson.Value{Value: s.installed(f)}).Words(), target, nil)
}

// ServerStatus returns the status of an MCP server's entry that has some words.
func ServerStatus(where string, words []string, target agent.Target, err error) agent.Status {
	status := agent.Status{Subject: agent.ServerSubject, Where: where, Err: err, Summary: "registered in " + where}
	// An entry without a command, such as one that only sets a timeout, installs nothing.
	if len(words) > 0 && words[0] != "" {
		status.Programs = []string{words[max(programIn(words, target.Binary), 0)]}
	}
	return status
}
