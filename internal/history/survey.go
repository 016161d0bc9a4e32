package history

import (
	"context"
	"time"

	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A Survey is a page of the log, and the work on every branch during the same time.
type Survey struct {
	// Sessions have only the commits that their own output tells of, since reading git's would take long.
	Sessions []Logged
	Next     string
	Spans    []Span
}

// A Span is the part of a session that was held on one branch.
type Span struct {
	query.Stretch
	Title string
	// Merged is as in [Logged].
	Merged *bool
}

// These bound what is read for the spans.
const maxSpans, maxSpanRows = 200, 30_000

// SurveyOf returns the survey for a request that names no range.
func SurveyOf(ctx context.Context, w *workspace.Workspace, request LogRequest) (s Survey, err error) {
	p, err := w.Project(ctx)
	if err != nil {
		return s, err
	}
	t, period := newTracer(ctx, w, p), query.Filter{Project: p.ID}
	if request.After != "" {
		last, err := query.Get(ctx, w.Index, request.After)
		if err != nil {
			return s, err
		}
		request.After, period.Until = last.ID, last.Time.Add(time.Millisecond)
	}
	if s.Sessions, s.Next, err = t.log(request, nil); err != nil {
		return s, err
	}
	if s.Next != "" {
		oldest := s.Sessions[len(s.Sessions)-1]
		period.Since = oldest.Started
	}
	stretches, err := query.Stretches(ctx, w.Index, period, maxSpanRows)
	if err != nil {
		return s, err
	}
	titles := map[string]string{}
	for _, session := range s.Sessions {
		titles[session.ID] = session.Title
	}
	for _, stretch := range stretches[:min(len(stretches), maxSpans)] {
		if titles[stretch.Session] == "" {
			if titles[stretch.Session], err = Title(ctx, w, stretch.Session); err != nil {
				return s, err
			}
		}
		span := Span{Stretch: stretch, Title: titles[stretch.Session]}
		// If git fails, it is only not told.
		span.Merged, _ = t.merged(stretch.Edited)
		s.Spans = append(s.Spans, span)
	}
	_ = t.addGit(s.Sessions, nil)
	return s, nil
}
