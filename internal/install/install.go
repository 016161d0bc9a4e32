// Package install applies and checks the clients' installations: backtrail's hooks and MCP server in their settings.
package install

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// Options are the flags of init.
type Options struct {
	// Agents names the clients. None means the usual one and each other that is in use.
	Agents                        []string
	Scope                         agent.Scope
	NoBriefing, DryRun, Uninstall bool
}

// Run installs or removes backtrail's hooks and MCP server, and returns what it did, line by line.
func Run(ctx context.Context, config workspace.Config, options Options) (report []string, err error) {
	request := agent.Request{
		Target: TargetOf(ctx, config), Briefing: !options.NoBriefing, DryRun: options.DryRun, Uninstall: options.Uninstall,
	}
	if !options.Uninstall {
		request.Program, report, err = program(config, options)
		if err != nil {
			return nil, err
		}
	}
	// One client's broken file does not keep the others from being installed.
	var problems []error
	for _, client := range options.clients(request.Target) {
		lines, err := apply(ctx, client, options.Scope, request)
		report = append(report, lines...)
		problems = append(problems, err)
	}
	return report, errors.Join(problems...)
}

func (o Options) clients(target agent.Target) []*agent.Client {
	if len(o.Agents) == 0 {
		return defaultClients(target)
	}
	return slices.DeleteFunc(clients.All(), func(client *agent.Client) bool { return !slices.Contains(o.Agents, client.Name) })
}

func apply(ctx context.Context, client *agent.Client, scope agent.Scope, request agent.Request) (report []string, err error) {
	setup := client.Installation
	if !slices.Contains(setup.Scopes, scope) {
		return []string{
			fmt.Sprintf("%s has no %s scope, so it was left as it is. Use --scope user or --scope project for it.", client.Title, scope),
		}, nil
	}
	home, err := setup.Home()
	if err != nil && scope != agent.Project {
		return nil, fmt.Errorf("find the settings of %s: %w", client.Title, err)
	}
	if !request.Uninstall && hasPlugin(client, request.Target, home) {
		return []string{
			"The backtrail plugin is enabled, and already provides the hooks and the MCP server. Nothing was changed.",
			"To use init instead, first run: " + setup.Plugin.Uninstall,
		}, nil
	}
	parts := setup.Parts(request.Target, scope, home)
	if err := rehearse(ctx, parts, request); err != nil {
		return nil, hint.With(err, "nothing was changed for a client whose file cannot be read; correct the file and run this again")
	}
	isChanged := false
	for _, part := range parts {
		change, err := part.Apply(ctx, request)
		if err != nil {
			return report, err
		}
		report = append(report, describe(change, client, request)...)
		if len(change.Left) > 0 {
			report = append(report, indented("These also run commands of your own, so take backtrail out of them yourself, in "+change.Where+":", change.Left)...)
		}
		isChanged = isChanged || change.IsNeeded
	}
	if request.Uninstall {
		return report, nil
	}
	if isChanged && setup.AfterChange != "" {
		report = append(report, setup.AfterChange)
	}
	if scope == agent.Project && setup.NeedsRootLaunch {
		report = append(report, client.Title+" reads this scope's hooks only when it is started in "+request.Root+".")
	}
	return report, nil
}

// rehearse applies all parts as a dry run, so that one bad file leaves the others alone too.
func rehearse(ctx context.Context, parts []agent.Part, request agent.Request) error {
	request.DryRun = true
	for _, part := range parts {
		if _, err := part.Apply(ctx, request); err != nil {
			return err
		}
	}
	return nil
}

func describe(change agent.Change, client *agent.Client, request agent.Request) []string {
	if len(change.Manual) > 0 {
		return indented(fmt.Sprintf("%s is not on PATH, so %s was left as it is. To finish, run:",
			client.Installation.Program, change.What), change.Manual)
	}
	var format string
	switch isRemoval := request.Uninstall || change.IsCleanup; {
	case !change.IsNeeded && change.IsCleanup:
		return nil
	case !change.IsNeeded && isRemoval:
		format = "Nothing to remove: %[2]s does not have %[1]s."
	case !change.IsNeeded:
		format, change.Details = "Nothing to change: %[2]s already has %[1]s.", nil
	case isRemoval && request.DryRun:
		format = "Would remove %s from %s."
	case isRemoval:
		format = "Removed %s from %s."
	case request.DryRun:
		format = "Would add %s to %s."
	default:
		format = "Added %s to %s."
	}
	return indented(fmt.Sprintf(format, change.What, change.Where), change.Details)
}

func indented(heading string, details []string) []string {
	lines := []string{heading}
	for _, detail := range details {
		lines = append(lines, "  "+detail)
	}
	return lines
}
