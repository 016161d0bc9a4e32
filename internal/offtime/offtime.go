// Package offtime remembers when sessions went unrecorded, so that their transcripts cannot bring that time in later.
// It keeps small files beside the store, since a hook that is off may find no store, or a locked one.
package offtime

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/system"
)

// A Folder holds a file for each such session, with a line for each time that recording stopped or went on.
type Folder string

// Beside returns the folder of a store.
func Beside(store string) Folder { return Folder(store + ".off") }

// A Period is a time in which a session was not recorded. Until is zero while it lasts, and From if it is not known.
type Period struct{ From, Until time.Time }

// Overlaps reports whether any time from first to last lies in the period.
func (p Period) Overlaps(first, last time.Time) bool {
	return !last.Before(p.From) && (p.Until.IsZero() || first.Before(p.Until))
}

// A Session is what is known of one session's unrecorded time.
type Session struct {
	// WasOff is set if it has any, even if there is no period for it.
	WasOff  bool
	Periods []Period
}

// IsOpen reports whether the last period still lasts.
func (s Session) IsOpen() bool {
	return len(s.Periods) > 0 && s.Periods[len(s.Periods)-1].Until.IsZero()
}

func (f Folder) sessionFile(session string) string {
	return paths.Join(string(f), "session-"+index.Key(session))
}

// promptFile is shared by many prompts, so its name confirms no guess at one.
func (f Folder) promptFile(prompt string) string {
	return paths.Join(string(f), "prompts-"+index.Key(strings.Fields(prompt)...)[:2])
}

// Session reads a session's file.
func (f Folder) Session(session string) (s Session, err error) {
	data, err := os.ReadFile(f.sessionFile(session))
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return s, nil
	}
	s.WasOff = true
	for line := range strings.Lines(string(data)) {
		var change string
		var millis int64
		// A line that cannot be read says "off", since an unknown time.
		_, _ = fmt.Sscan(line, &change, &millis)
		switch {
		case change == "on" && s.IsOpen():
			s.Periods[len(s.Periods)-1].Until = time.UnixMilli(millis)
		case change != "on" && !s.IsOpen() && millis == 0:
			s.Periods = append(s.Periods, Period{})
		case change != "on" && !s.IsOpen():
			s.Periods = append(s.Periods, Period{From: time.UnixMilli(millis)})
		}
	}
	return s, err
}

// AddPrompt notes when a prompt went unrecorded. By that it is known in a fork, whose transcript repeats it under other ids.
func (f Folder) AddPrompt(prompt string, at time.Time) error {
	return f.add(f.promptFile(prompt), fmt.Sprintln(at.UnixMilli()))
}

// HasPrompt reports whether such a prompt went unrecorded at about that time.
func (f Folder) HasPrompt(prompt string, at time.Time) bool {
	// With no file, there was none.
	times, _ := os.ReadFile(f.promptFile(prompt))
	for line := range strings.FieldsSeq(string(times)) {
		if millis, err := strconv.ParseInt(line, 10, 64); err == nil && at.Sub(time.UnixMilli(millis)).Abs() < time.Minute {
			return true
		}
	}
	return false
}

// Touch notes that a session has unrecorded time of which no hook knew.
func (f Folder) Touch(session string) error { return f.add(f.sessionFile(session), "") }

// Stop begins a period, unless one is open.
func (f Folder) Stop(session string, at time.Time) error {
	if s, err := f.Session(session); err != nil || s.IsOpen() {
		return err
	}
	return f.add(f.sessionFile(session), fmt.Sprintln("off", at.UnixMilli()))
}

// Resume ends the open period, if there is one.
func (f Folder) Resume(session string, at time.Time) error {
	if s, err := f.Session(session); err != nil || !s.IsOpen() {
		return err
	}
	return f.add(f.sessionFile(session), fmt.Sprintln("on", at.UnixMilli()))
}

// AddUnknown notes that a session was off at some time before another.
func (f Folder) AddUnknown(session string, until time.Time) error {
	s, err := f.Session(session)
	if err != nil {
		return err
	}
	lines := fmt.Sprintf("on %[1]d\noff 0\non %[1]d\n", until.UnixMilli())
	if s.IsOpen() {
		lines += fmt.Sprintln("off", s.Periods[len(s.Periods)-1].From.UnixMilli())
	}
	return f.add(f.sessionFile(session), lines)
}

func (f Folder) add(path, lines string) error {
	if err := system.MakePrivateFolder(string(f)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(lines)
	return errors.Join(err, file.Close())
}
