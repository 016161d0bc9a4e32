package history

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/internal/identity"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A Survey is a page of the log, and the work on every branch during the same time.
type Survey struct {
	Sessions []LogEntry
	// Newer and Older are the cursors of the pages on each side, or "".
	Newer, Older string
	Spans        []Span
	// SpansLeftOut counts the oldest of that time, for which there was no room.
	SpansLeftOut int
}

// A Span is the part of a session that was on one branch.
type Span struct {
	query.Stretch
	// About has the status of that part.
	About identity.Session
}

// These bound what is read for the spans.
const maxSpans, maxSpanRows = 200, 100_000

// SurveyOf returns the survey for a request that names no range. With a cursor in before, it is the page of the newer sessions.
func SurveyOf(ctx context.Context, w *workspace.Workspace, request LogRequest, before string) (s Survey, err error) {
	l, err := newLogger(ctx, w)
	if err != nil {
		return s, err
	}
	if before != "" {
		request.After, request.isBackward = before, true
	}
	if s.Sessions, s.Older, err = l.entries(ctx, request, nil); err != nil {
		return s, err
	}
	switch {
	case request.After == "":
	case len(s.Sessions) == 0, request.isBackward && s.Older == "":
		// The cursor's row was forgotten, or this is the first page, which should be full.
		request.After, request.isBackward = "", false
		return SurveyOf(ctx, w, request, "")
	case request.isBackward:
		s.Newer, s.Older = s.Older, s.Sessions[0].cursor
		slices.Reverse(s.Sessions)
	default:
		s.Newer = s.Sessions[0].cursor
	}
	if err := l.identify(ctx, s.Sessions); err != nil {
		return s, err
	}
	period := query.Filter{Project: l.blamer.Project.ID}
	if err := period.SetPeriod(request.Since, request.Until); err != nil {
		return s, err
	}
	if s.Newer != "" {
		period.Until = s.Sessions[0].Ended.Add(time.Millisecond)
	}
	if s.Older != "" {
		period.Since = s.Sessions[len(s.Sessions)-1].Started
	}
	return s, l.addSpans(ctx, &s, period)
}

func (l *logger) addSpans(ctx context.Context, s *Survey, period query.Filter) error {
	stretches, err := query.Stretches(ctx, l.w.Index, period, maxSpanRows)
	if err != nil {
		return fmt.Errorf("list the work on each branch: %w", err)
	}
	s.SpansLeftOut = max(len(stretches)-maxSpans, 0)
	var keys []identity.Key
	for _, stretch := range stretches[:len(stretches)-s.SpansLeftOut] {
		keys = append(keys, identity.Key{Session: stretch.Session, Project: period.Project, Branch: stretch.Branch})
	}
	parts, err := identity.Of(ctx, l.w, keys)
	for i, about := range parts {
		// A session may pass through a branch without a prompt or an edit there.
		if about.Branches == nil && about.Branch == stretches[i].Branch || slices.Contains(about.Branches, stretches[i].Branch) {
			s.Spans = append(s.Spans, Span{stretches[i], about})
		}
	}
	return err
}
