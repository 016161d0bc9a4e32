package history

import (
	"context"
	"fmt"
	"time"

	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A Survey is a page of the log, and the work on every branch during the same time.
type Survey struct {
	// Sessions have only the commits that their commands printed, since reading git's would take long.
	Sessions []LogEntry
	// Next is the cursor of the next page, or "".
	Next  string
	Spans []Span
}

// A Span is the part of a session that was on one branch.
type Span struct {
	query.Stretch
	Title string
	// Merged is as in [LogEntry].
	Merged *bool
}

// These bound what is read for the spans.
const maxSpans, maxSpanRows = 200, 30_000

// SurveyOf returns the survey for a request that names no range. If git fails, it does not say what has merged.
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
	_ = l.addGitFacts(ctx, s.Sessions, nil)
	if s.Next != "" {
		period.Since = s.Sessions[len(s.Sessions)-1].Started
	}
	s.Spans, err = l.spans(ctx, period, s.Sessions)
	return s, err
}

// spans reuses the titles of the entries that are known already.
func (l *logger) spans(ctx context.Context, period query.Filter, known []LogEntry) (spans []Span, err error) {
	stretches, err := query.Stretches(ctx, l.w.Index, period, maxSpanRows)
	if err != nil {
		return nil, fmt.Errorf("list the work on each branch: %w", err)
	}
	titles := map[string]string{}
	for _, entry := range known {
		titles[entry.ID] = entry.Title
	}
	for _, stretch := range stretches[:min(len(stretches), maxSpans)] {
		if titles[stretch.Session] == "" {
			titles[stretch.Session], err = Title(ctx, l.w, stretch.Session)
			if err != nil {
				return nil, err
			}
		}
		isMerged, _ := l.isMerged(ctx, stretch.Edited)
		spans = append(spans, Span{Stretch: stretch, Title: titles[stretch.Session], Merged: isMerged})
	}
	return spans, nil
}
