package settings

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

// A HookFile is an [agent.Part]: backtrail's hooks in a JSON file that lists commands by event.
type HookFile struct {
	Path    string
	Dialect Dialect
	// Client is named by the hooks that have no arguments of their own.
	Client string
	Hooks  []HookSpec
	// NeverFails is for a client that takes even a missing binary as an order to block.
	NeverFails bool
	// TakesArgs is set for a client that can run a hook without a shell. On Windows, the others run theirs in PowerShell.
	TakesArgs bool
	// KeepsPositions and IsFlat are as in [File].
	KeepsPositions, IsFlat bool
	// IsObsolete is set for a file that the client still reads, but that init only removes hooks from.
	IsObsolete bool
}

// A HookSpec says which command runs on one of the client's events.
type HookSpec struct {
	Event, Matcher string
	// Args follow the program. Without any, the hook runs [agent.Request.HookCommand].
	Args []string
	// IsBriefing is set if the hook does nothing but give the briefing, which is optional.
	IsBriefing bool
}

// OnEach returns the specs that run the usual command on each of some events.
func OnEach(events ...string) (specs []HookSpec) {
	for _, event := range events {
		specs = append(specs, HookSpec{Event: event})
	}
	return specs
}

// Wanted returns the hooks that the file should have after a request.
func (h HookFile) Wanted(request agent.Request) (hooks []Hook) {
	if request.Uninstall || h.IsObsolete {
		return nil
	}
	for _, spec := range h.Hooks {
		if spec.IsBriefing && !request.Briefing {
			continue
		}
		words := request.HookCommand(h.Client)
		if spec.Args != nil {
			words = request.Command(spec.Args...)
		}
		hook := Hook{Event: spec.Event, Matcher: spec.Matcher, Command: shell.Join(words...)}
		switch {
		case request.IsWindows && h.TakesArgs && words[0] != Name:
			hook.HasArgs = true
		case request.IsWindows:
			// Where no word needs quotes, cmd reads this line too.
			hook.Command = shell.JoinPowerShell(words...)
		case h.NeverFails:
			hook.Command += neverFails
		}
		hooks = append(hooks, hook)
	}
	return hooks
}

// Apply implements [agent.Part].
func (h HookFile) Apply(_ context.Context, request agent.Request) (agent.Change, error) {
	change := agent.Change{What: "the hooks", Where: h.Path, IsCleanup: h.IsObsolete}
	f, err := h.read()
	if err != nil {
		return change, err
	}
	hooks, err := f.setHooks(h.Wanted(request), owner{request.Target, h.Hooks})
	if err != nil {
		return change, err
	}
	for _, hook := range hooks {
		change.Details = append(change.Details, fmt.Sprintf("%-28s %s", plain.Line(hook.Event+" "+hook.Matcher), hook.Command))
	}
	for _, hook := range f.hooks(owner{request.Target, h.Hooks}) {
		if !slices.Contains(hooks, hook) {
			change.Left = append(change.Left, hook.Command)
		}
	}
	change.IsNeeded = f.isChanged()
	if change.IsNeeded && !request.DryRun && h.IsFlat && holdsNothing(f) {
		return change, os.Remove(h.Path)
	}
	return change, f.saveUnless(request.DryRun)
}

func (h HookFile) read() (*File, error) {
	f, err := Read(h.Path, h.Dialect)
	if err == nil {
		f.KeepsPositions, f.IsFlat = h.KeepsPositions, h.IsFlat
	}
	return f, err
}

// holdsNothing reports whether a flat file is left with only what init put around its hooks. A link is the user's.
func holdsNothing(f *File) bool {
	_, notALink := os.Readlink(f.path)
	return notALink != nil && strings.Join(strings.Fields(string(f.root.Pack())), "") == `{"version":1,"hooks":{}}`
}

// Installed returns backtrail's hooks in the file.
func (h HookFile) Installed(target agent.Target) ([]Hook, error) {
	f, err := h.read()
	if err != nil {
		return nil, err
	}
	return f.hooks(owner{target, h.Hooks}), nil
}

// Inspect implements [agent.Part].
func (h HookFile) Inspect(target agent.Target) agent.Status {
	hooks, err := h.Installed(target)
	status := agent.Status{Subject: agent.HooksSubject, Where: h.Path, Err: err, Summary: fmt.Sprintf("%d in %s", len(hooks), h.Path)}
	for _, hook := range hooks {
		words, _ := owner{Target: target}.split(hook.Command)
		status.Programs = append(status.Programs, words[0])
	}
	switch missing := h.missingEvents(hooks); {
	case len(missing) > 0:
		status.Problem = "lacks " + strings.Join(missing, ", ")
	case len(hooks) > len(h.Hooks):
		status.Problem = "has more than are needed, perhaps copied from another client"
	case slices.ContainsFunc(hooks, h.isUnknown):
		status.Warning = "has hooks that are not this version's"
	}
	return status
}

func (h HookFile) missingEvents(hooks []Hook) (events []string) {
	for _, spec := range h.Hooks {
		isInstalled := slices.ContainsFunc(hooks, func(hook Hook) bool {
			return hook.Event == spec.Event && (spec.Matcher == "" || slices.Contains(strings.Split(hook.Matcher, "|"), spec.Matcher))
		})
		if !isInstalled && !spec.IsBriefing {
			events = append(events, spec.Event)
		}
	}
	return events
}

func (h HookFile) isUnknown(hook Hook) bool {
	return !slices.ContainsFunc(h.Hooks, func(spec HookSpec) bool { return spec.Event == hook.Event && fits(hook.Matcher, spec.Matcher) })
}
