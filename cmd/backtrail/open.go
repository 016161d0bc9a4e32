package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/picker"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/session"
	"github.com/backtrail-dev/backtrail/internal/system"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

type openCmd struct {
	Words       []string `arg:"" optional:"" help:"Words from the session, or the beginning of its id."`
	In          string   `help:"Start a new session of this client, with the guide of the chosen one: ${agents}." placeholder:"CLIENT" predictor:"client"`
	Print       bool     `help:"Print the command instead of running it."`
	AllProjects bool     `help:"Look in every project."`
}

func (openCmd) Help() string {
	return "Without a terminal, it lists the matches.\n\nExamples:\n\n  backtrail open rounding bug\n  backtrail open fe1ffae3 --in " + clients.Names()[1]
}

func (c *openCmd) Validate() error {
	if c.In != "" && clients.Named(c.In) == nil {
		return fmt.Errorf("--in must be one of %s, not %q", strings.Join(clients.Names(), ", "), c.In)
	}
	return nil
}

func (c *openCmd) Run(e *env) error {
	var chosen *session.Listed
	var launch session.Launch
	// The store is closed before the client takes this process's place.
	err := e.withClosing(func(w *workspace.Workspace) (err error) {
		if chosen, err = c.choose(e, w); chosen == nil {
			return err
		}
		if c.In == "" {
			launch, err = session.Reopen(e.ctx, w, *chosen)
		} else {
			launch, err = session.HandOver(e.ctx, w, *chosen, clients.Named(c.In))
		}
		return err
	})
	if errors.Is(err, picker.ErrCancelled) {
		return errReported
	}
	if err != nil || chosen == nil {
		return err
	}
	return c.start(*chosen, launch)
}

// choose returns nil if it could only list the matches.
func (c *openCmd) choose(e *env, w *workspace.Workspace) (*session.Listed, error) {
	matcher, err := session.NewMatcher(e.ctx, w, c.AllProjects)
	if err != nil {
		return nil, err
	}
	words := plain.Line(plain.Text(strings.Join(c.Words, " ")))
	found, err := matcher.Match(e.ctx, words)
	if err != nil {
		return nil, err
	}
	// The picker draws on stderr, so that a shell can take the printed command.
	isAttended := isTerminal(os.Stdin) && (c.Print || isTerminal(os.Stdout))
	switch {
	case found.IsByID && (isAttended || c.Print):
		return &found.Sessions[0].Listed, nil
	case isAttended && picker.Works(os.Stdin, os.Stderr) && (words != "" || len(found.Sessions) > 0):
		chosen, err := picker.Pick(e.ctx, matcher, words, os.Stdin, os.Stderr)
		if err != nil {
			return nil, err
		}
		return &chosen, nil
	case len(found.Sessions) == 0:
		return nil, hint.With(errors.New("no session matches"),
			"--all-projects looks in the others, and `backtrail import` brings in past sessions")
	}
	for _, notice := range render.MatchNotices(found) {
		warn("%s", notice)
	}
	if !c.Print {
		return nil, printPage(func(p *render.Page) { p.Matches(found.Sessions, c.AllProjects) })
	}
	best := found.Sessions[0].Listed
	if len(found.Sessions) > 1 {
		warn("this is for the first of several sessions: %s, %s", best.ShortID, plain.Cut(plain.Line(best.Title), 80))
	}
	return &best, nil
}

func (c *openCmd) start(chosen session.Listed, launch session.Launch) error {
	if launch.Notice != "" {
		warn("%s", launch.Notice)
	}
	program, err := exec.LookPath(launch.Args[0])
	if err != nil {
		err = fmt.Errorf("%s is not installed: there is no %s on PATH", launch.Client.Title, launch.Args[0])
	}
	if c.Print && plain.Text(launch.Folder) != launch.Folder {
		return fmt.Errorf("the folder %q has control characters, which cannot be printed", launch.Folder)
	}
	if c.Print {
		if err != nil {
			warn("%v", err)
		}
		fmt.Println(plain.Text(fmt.Sprint(launch)))
		return nil
	}
	if err != nil {
		return hint.With(err, session.Alternatives(chosen, installedClient()))
	}
	return fmt.Errorf("start %s: %w", launch.Client.Title, system.Become(launch.Folder, program, launch.Args))
}

func installedClient() string {
	for _, client := range clients.All() {
		if _, err := exec.LookPath(client.Start[0]); err == nil {
			return client.Name
		}
	}
	return "CLIENT"
}
