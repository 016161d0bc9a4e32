package hook

import (
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// noteOff keeps the transcript from bringing in later what is not being recorded now.
func noteOff(config workspace.Config, e capture.Event) error {
	if _, err := config.StorePath(); err != nil || e.Session == "" {
		return err
	}
	off, now := config.OffTime(), time.Now()
	if e.Kind == index.Prompt {
		if err := off.AddPrompt(e.Text, now); err != nil {
			return err
		}
	}
	if err := off.Stop(e.Session, now); err != nil || !e.EndsTurn || workspace.IsPaused() {
		return err
	}
	// A rule may be gone by the next turn, whereas a pause lasts as long as the client runs.
	return off.Resume(e.Session, now.Add(time.Millisecond))
}

// isStillOff reports whether an event must stay out for what came before it in its session, though recording is on where it is.
func isStillOff(w *workspace.Workspace, e placedEvent) (bool, error) {
	if e.launch.Root != e.home.Root && w.HasLeftOff(e.launch, e.home) {
		return true, noteOff(w.Config, e.Event)
	}
	for _, prompt := range e.Covers {
		if w.OffTime().HasPrompt(prompt.Text, prompt.Time) {
			return true, w.OffTime().Touch(e.Session)
		}
	}
	off, err := w.OffTime().Session(e.Session)
	switch {
	case err != nil || !off.WasOff:
		return false, err
	case e.Kind == index.Prompt:
		return false, w.OffTime().Resume(e.Session, e.Time)
	case off.IsOpen():
		// The rest of a turn is about its prompt.
		return true, noteOff(w.Config, e.Event)
	}
	// A summary covers the whole session.
	return e.Kind == index.Summary, nil
}
