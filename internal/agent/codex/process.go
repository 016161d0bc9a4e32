package codex

import (
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/redact"
)

// A process is a command that had not ended when its call returned. The agent polls it by its ID.
type process struct {
	ID   int
	Call string
	// IsWithheld is set once the agent has typed the name of a file of secrets into it.
	IsWithheld bool
	// command has the output that is not reported yet.
	command capture.Event
}

func (t *rollout) ran(command capture.Event, r result) {
	command = r.applyTo(command)
	if r.process != 0 {
		t.running = append(t.running, process{ID: r.process, Call: command.Call, command: command})
		return
	}
	var events []capture.Event
	if !r.isRefused {
		events = withPatches(command)
	}
	if !slices.ContainsFunc(events, func(e capture.Event) bool { return e.Kind == index.Command }) {
		// Earlier releases stored it as a command that ran.
		command.IsDisowned = true
		events = append(events, command)
	}
	t.Do(events...)
}

// add appends a poll's output. typed is what the agent sent with that.
func (p *process) add(typed, output string) {
	p.IsWithheld = p.IsWithheld || len(redact.SecretFilesIn(typed)) > 0
	if !p.IsWithheld {
		p.command.Text += output
	}
}

// polled adds to a process's output, and reports the command if it has ended.
func (t *rollout) polled(id int, typed string, r result) {
	isPolled := func(p process) bool { return p.ID == id }
	if at := slices.IndexFunc(t.running, isPolled); at >= 0 && !r.isRefused {
		t.running[at].add(typed, r.output)
		if command := t.running[at].command; r.exitCode != nil {
			t.running = slices.Delete(t.running, at, at+1)
			r.output, command.Time = command.Text, t.Clock
			t.ran(command, r)
		}
	} else if at := slices.IndexFunc(t.Background, isPolled); at >= 0 && !r.isRefused {
		// An earlier state shares the list.
		t.Background = slices.Clone(t.Background)
		t.Background[at].add(typed, r.output)
		if r.exitCode != nil {
			t.finishInBackground(at, capture.Finish{ExitCode: r.exitCode, Appends: true}, t.Background[at].command.Text)
		}
	}
}

// leaveRunning reports the commands that have not ended with their turn.
func (t *rollout) leaveRunning() {
	const kept = 50
	for _, p := range t.running {
		p.command.Status = index.Background
		t.Note(agent.Item{Event: p.command})
		p.command = capture.Event{}
		t.Background = append(slices.Clone(t.Background[max(len(t.Background)-kept, 0):]), p)
	}
	t.running = nil
}

func (t *rollout) finishInBackground(at int, finish capture.Finish, output string) {
	e := t.event()
	finish.Call = t.Background[at].Call
	e.Text, e.Finishes = output, &finish
	t.Do(e)
	t.Background = slices.Delete(slices.Clone(t.Background), at, at+1)
}

// finishCall reads the item of a call, which says more than the call's output does.
func (t *rollout) finishCall(it item) {
	isItsCall := func(p process) bool { return p.Call == it.ID }
	if slices.ContainsFunc(slices.Concat(t.running, t.Background), func(p process) bool { return isItsCall(p) && p.IsWithheld }) {
		it.Output = ""
	}
	delete(t.calls, it.ID)
	t.running = slices.DeleteFunc(t.running, isItsCall)
	if at := slices.IndexFunc(t.Background, isItsCall); at >= 0 {
		t.finishInBackground(at, capture.Finish{ExitCode: it.ExitCode}, it.Output)
	} else if events := it.events(t.event()); len(events) > 0 {
		t.Do(events...)
	}
}
