package hook

import (
	"context"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/offtime"
	"github.com/backtrail-dev/backtrail/internal/recording"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// A verdict says whether an event may be stored.
type verdict int

const (
	allowed verdict = iota
	// dropped leaves out this one event.
	dropped
	// sessionOff also records that the session is not being recorded, so that its transcript cannot bring this time in later.
	sessionOff
)

// isAllowed applies the recording rules to an event. isOff says whether recording is off in a checkout.
func isAllowed(ctx context.Context, config workspace.Config, e preparedEvent, isOff func(ancestry.Checkout) bool) (bool, error) {
	v := judgeByFolder(ctx, config, e, isOff)
	if v == allowed {
		var err error
		v, err = judgeByPast(offtime.Beside(config.Store), e.Event)
		if err != nil {
			config.Log(workspace.TranscriptLog, err)
		}
	}
	if v == sessionOff {
		return false, markOff(config.Store, e.Event)
	}
	return v == allowed, nil
}

func judgeByFolder(ctx context.Context, config workspace.Config, e preparedEvent, isOff func(ancestry.Checkout) bool) verdict {
	switch {
	case isOff(e.home):
		// A session that is not recorded leaves nothing in other repositories either.
		return sessionOff
	case e.isElsewhere() && isOff(e.entry.Checkout):
		return dropped
	case e.entry.Checkout.GitDir == "" && recording.RulesOf(config.Store).IsOffIn(ancestry.Locate(ctx, config.Absolute("."))):
		// Outside git, a session's checkout is where it was launched, and it may have moved into a folder that is off.
		return sessionOff
	case e.launch.Root != e.home.Root && recording.RulesOf(config.Store).FollowsSession(e.launch, e.home):
		return sessionOff
	}
	return allowed
}

// judgeByPast keeps out what may be about a time when the session was not recorded. A new prompt ends that time.
func judgeByPast(off offtime.Folder, e capture.Event) (verdict, error) {
	for _, prompt := range e.Covers {
		if off.HasPrompt(prompt.Text, prompt.Time) {
			return dropped, off.Touch(e.Session)
		}
	}
	past, err := off.Session(e.Session)
	switch {
	case err != nil || !past.WasOff:
		return allowed, err
	case e.Kind == index.Prompt:
		return allowed, off.Resume(e.Session, e.Time)
	case past.IsOpen():
		// The rest of a turn is about its prompt.
		return sessionOff, nil
	case e.Kind == index.Summary:
		// A summary covers the whole session.
		return dropped, nil
	}
	return allowed, nil
}

// markOff records that a session is not being recorded now.
func markOff(store string, e capture.Event) error {
	if e.Session == "" {
		return nil
	}
	off, now := offtime.Beside(store), time.Now()
	if e.Kind == index.Prompt {
		if err := off.AddPrompt(e.Text, now); err != nil {
			return err
		}
	}
	if err := off.Stop(e.Session, now); err != nil {
		return err
	}
	// A rule may be gone by the next turn, whereas a pause lasts as long as the client runs.
	if e.EndsTurn && !recording.IsPaused() {
		return off.Resume(e.Session, now.Add(time.Millisecond))
	}
	return nil
}
