package install

import (
	"slices"

	"github.com/backtrail-dev/backtrail/internal/agent"
)

// Check says what is right and wrong with the installation of each client in use.
// A client without hooks is a problem only if no other has them.
func Check(target agent.Target) (all agent.Findings) {
	var checks []*check
	for _, client := range defaultClients(target) {
		checks = append(checks, checkClient(client, target))
	}
	isAnyRecorded := slices.ContainsFunc(checks, func(c *check) bool { return !c.lacksHooks() })
	for _, c := range checks {
		switch {
		case c.lacksHooks() && !isAnyRecorded:
			c.Add(agent.Problem, agent.HooksSubject, noHooks, c.command(agent.User, ""))
		case c.lacksHooks() && !isInUse(c.client, target):
			continue
		case c.lacksHooks():
			c.Add(agent.Warning, agent.HooksSubject, noHooks, c.command(agent.User, ""))
		}
		for _, finding := range c.Findings {
			if len(checks) > 1 {
				finding.Subject = c.client.Title + " " + finding.Subject
			}
			all = append(all, finding)
		}
	}
	return all
}

const noHooks = "none are installed, so nothing is recorded"

// A check collects the findings for one client.
type check struct {
	agent.Findings
	client    *agent.Client
	hasPlugin bool
	// scopesWith lists for each subject the scopes that have it.
	scopesWith map[string][]agent.Scope
	// isUnreadable is set if a file cannot be read, which may have hooks.
	isUnreadable bool
}

func (c *check) lacksHooks() bool {
	return len(c.scopesWith[agent.HooksSubject]) == 0 && !c.hasPlugin && !c.isUnreadable
}

// command returns the advice to run init for a scope.
func (c *check) command(scope agent.Scope, flags string) string {
	if scope != agent.User {
		flags = " --scope " + string(scope) + flags
	}
	return "run `backtrail init --agent " + c.client.Name + flags + "`"
}

func checkClient(client *agent.Client, target agent.Target) *check {
	setup := client.Installation
	c := &check{client: client, scopesWith: map[string][]agent.Scope{}}
	scopes := setup.Scopes
	home, err := setup.Home()
	if err != nil {
		c.Add(agent.Warning, agent.HooksSubject, err.Error(), "set HOME")
		scopes = []agent.Scope{agent.Project}
	}
	c.hasPlugin = hasPlugin(client, target, home)
	seen := map[[2]string]bool{}
	for _, scope := range scopes {
		for _, part := range setup.Parts(target, scope, home) {
			// In the home folder, the project's files are the user's.
			status := part.Inspect(target)
			if key := [2]string{status.Subject, status.Where}; !seen[key] {
				seen[key] = true
				c.judgePart(status, scope)
			}
		}
	}
	c.judgeWhole()
	if setup.Check != nil {
		setup.Check(&c.Findings, target, home, len(c.scopesWith[agent.HooksSubject]) > 0)
	}
	return c
}

func (c *check) judgePart(status agent.Status, scope agent.Scope) {
	if status.Err != nil {
		c.isUnreadable = c.isUnreadable || status.Subject == agent.HooksSubject
		c.Add(agent.Problem, status.Subject, status.Err.Error(), "correct the file; until then "+c.client.Title+" cannot use it")
		return
	}
	if len(status.Programs) == 0 {
		return
	}
	c.scopesWith[status.Subject] = append(c.scopesWith[status.Subject], scope)
	again := c.command(scope, "")
	switch missing := slices.IndexFunc(status.Programs, func(program string) bool { return !isRunnable(program) }); {
	case c.hasPlugin:
		c.Add(agent.Problem, status.Subject, "both the plugin and "+status.Where+" provide this, so the agent gets it twice",
			c.command(scope, " --uninstall"))
	case missing >= 0:
		c.Add(agent.Problem, status.Subject, status.Where+" names "+status.Programs[missing]+", which cannot be run", again)
	case status.Problem != "":
		c.Add(agent.Problem, status.Subject, status.Where+" "+status.Problem, again)
	case status.Warning != "":
		c.Add(agent.Warning, status.Subject, status.Where+" "+status.Warning, again)
	default:
		c.Add(agent.OK, status.Subject, status.Summary, "")
	}
}

// judgeWhole adds what only shows in all scopes together.
func (c *check) judgeWhole() {
	withHooks := c.scopesWith[agent.HooksSubject]
	switch {
	case c.hasPlugin && !isRunnable("backtrail"):
		c.Add(agent.Problem, "plugin", "it is enabled, but backtrail is not on PATH", "run `make install`, and add its bin folder to PATH")
	case c.hasPlugin:
		c.Add(agent.OK, "plugin", "it provides the hooks and the MCP server", "")
	case len(withHooks) > 1 && !c.client.Installation.MergesScopes:
		detail := "both the user's and the project's settings have them, so the agent may be briefed twice"
		c.Add(agent.Warning, agent.HooksSubject, detail, c.command(agent.User, " --uninstall"))
	case len(withHooks) > 0 && len(c.scopesWith[agent.ServerSubject]) == 0:
		fix := c.command(withHooks[0], "") + " with " + c.client.Installation.Program + " on PATH"
		c.Add(agent.Warning, agent.ServerSubject, "not registered, so the agent can search only through its shell", fix)
	}
}
