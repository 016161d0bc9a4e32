// Package picker lets a person choose a session on a terminal, by typing words.
//
// It uses golang.org/x/term, since a full terminal library would add its start-up to every hook.
package picker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/session"
	"github.com/backtrail-dev/backtrail/internal/system"
)

// ErrCancelled is returned if the user leaves without a choice.
var ErrCancelled = errors.New("no session was chosen")

const (
	// These switch to a second screen and have pastes marked, and back.
	enter = escape + "[?1049h" + escape + "[?2004h"
	leave = escape + "[?2004l" + escape + "[?1049l"
)

// Works reports whether keys and screen are a terminal that a picker can draw on.
func Works(keys, screen *os.File) bool {
	return term.IsTerminal(int(keys.Fd())) && term.IsTerminal(int(screen.Fd())) && os.Getenv("TERM") != "dumb" &&
		system.EnableColors(screen)
}

type picker struct {
	state
	matcher *session.Matcher
	screen  *os.File
	// found is for the query that was last asked, unless that failed.
	asked   *string
	found   session.Matches
	failure error
}

// Pick returns the session that the user chooses, beginning with some words.
func Pick(ctx context.Context, matcher *session.Matcher, words string, keys, screen *os.File) (session.Listed, error) {
	before, err := term.MakeRaw(int(keys.Fd()))
	if err != nil {
		return session.Listed{}, fmt.Errorf("prepare the terminal: %w", err)
	}
	defer evenIfKilled(func() {
		fmt.Fprint(screen, leave)
		_ = term.Restore(int(keys.Fd()), before) // It fails only if the terminal is gone.
	})()
	fmt.Fprint(screen, enter)
	p := picker{matcher: matcher, screen: screen}
	if words != "" {
		p.words = words + " "
	}
	var input string
	for buffer := make([]byte, 4096); ; {
		p.search(ctx)
		switch {
		case p.outcome == cancelled:
			return session.Listed{}, ErrCancelled
		case p.outcome == chosen && len(p.found.Sessions) > 0:
			return p.found.Sessions[p.place].Listed, nil
		}
		p.outcome = undecided
		p.draw(ctx)
		// All that was typed during a search is taken at once.
		n, err := keys.Read(buffer)
		if err != nil {
			return session.Listed{}, fmt.Errorf("read the terminal: %w", err)
		}
		input += string(buffer[:n])
		for key := nextKey(input); key != "" && p.outcome == undecided; key = nextKey(input) {
			p.press(key)
			input = input[len(key):]
		}
	}
}

// evenIfKilled returns a function that tidies up. Until that is called, a signal to end the process tidies up first.
func evenIfKilled(tidy func()) func() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		if _, isKilled := <-signals; isKilled {
			tidy()
			os.Exit(1)
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
		tidy()
	}
}

func (p *picker) search(ctx context.Context) {
	if p.asked == nil || *p.asked != p.words {
		p.asked = new(p.words)
		p.found, p.failure = p.matcher.Match(ctx, p.query())
		if p.failure != nil {
			p.found = session.Matches{}
		}
	}
	p.place = max(min(p.place, len(p.found.Sessions)-1), 0)
}

func (p *picker) draw(ctx context.Context) {
	width, height, err := term.GetSize(int(p.screen.Fd()))
	if err != nil || width == 0 || height == 0 {
		width, height = 80, 24
	}
	view := render.PickerView{Words: p.words, Found: p.found, Place: p.place, Failure: p.failure, Height: height}
	if len(p.found.Sessions) > 0 {
		view.Preview, view.Failure = p.matcher.Preview(ctx, p.found.Sessions[p.place])
	}
	// The last column stays empty, since terminals differ in what a letter there does.
	page := render.Page{Width: max(width-1, 1), Color: os.Getenv("NO_COLOR") == "", Now: time.Now()}
	column := page.Picker(view)
	lines := strings.Split(strings.TrimSuffix(page.String(), "\n"), "\n")
	const home, clearLine, clearBelow = escape + "[H", escape + "[K", escape + "[J"
	frame := strings.Join(lines[:min(len(lines), height)], clearLine+"\r\n")
	fmt.Fprintf(p.screen, "%s%s%s%s[1;%dH", home, frame, clearBelow, escape, column)
}
