package history

import (
	"context"
	"fmt"
	"time"

	"github.com/backtrail-dev/backtrail/internal/identity"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A Survey is a page of the log, and the work on every branch during the same time.
type Survey struct {
	Sessions []LogEntry
	// Next is the cursor of the next page, or "".
	Next  string
	Spans []Span
}

// A Span is the part of a session that was on one branch.
type Span struct {
	query.Stretch
	// About is the whole session's.
	About identity.Session
}

// These bound what is read for the spans.
const maxSpans, maxSpanRows = 200, 30_000

// SurveyOf returns the survey for a request that names no range.
func SurveyOf(ctx context.Context, w *workspace.Workspace, request LogRequest) (s Survey, err error) {
	l, err := newLogger(ctx, w)
	if err != nil {
		return s, err
	}
	period := query.Filter{Project: l.blamer.Project.ID}
	if request.After != "" {
		last, err := query.Get(ctx, w.Index, request.After)
		if err != nil {
			return s, err
		}
		request.After = last.ID
		period.Until = last.Time.Add(time.Millisecond)
	}
	s.Sessions, s.Next, err = l.entries(ctx, request, nil)
	if err != nil {
		return s, err
	}
	if err := l.identify(ctx, s.Sessions); err != nil {
		return s, err
	}
	if s.Next != "" {
		period.Since = s.Sessions[len(s.Sessions)-1].Started
	}
	s.Spans, err = l.spans(ctx, period)
	return s, err
}

func (l *logger) spans(ctx context.Context, period query.Filter) (spans []Span, err error) {
	stretches, err := query.Stretches(ctx, l.w.Index, period, maxSpanRows)
	if err != nil {
		return nil, fmt.Errorf("list the work on each branch: %w", err)
	}
	var keys []identity.Key
	for _, stretch := range stretches[:min(len(stretches), maxSpans)] {
		keys = append(keys, identity.Key{Session: stretch.Session, Project: period.Project})
	}
	sessions, err := identity.Of(ctx, l.w, keys)
	for i, about := range sessions {
		spans = append(spans, Span{stretches[i], about})
	}
	return spans, err
}
