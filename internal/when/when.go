// Package when reads times as people write them.
package when

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

var units = map[string]time.Duration{"d": day, "w": 7 * day, "mo": 30 * day, "y": 365 * day}

// Duration reads a length of time such as 90m, 24h, 3d or 2w.
func Duration(text string) (time.Duration, error) {
	number := strings.TrimRight(text, "dwmoy")
	if n, err := strconv.ParseFloat(number, 64); err == nil && units[text[len(number):]] > 0 && n >= 0 {
		return time.Duration(min(n*float64(units[text[len(number):]]), float64(250*units["y"]))), nil
	}
	if d, err := time.ParseDuration(text); err == nil && d >= 0 {
		return d, nil
	}
	return 0, fmt.Errorf("%q is not a length of time; write it like 90m, 24h, 3d or 2w", text)
}

// Span reads a point in the past: 3d, yesterday, a date or a time. For a whole
// day it returns that day's start and the next one's; otherwise both are the same.
func Span(text string, now time.Time) (start, end time.Time, err error) {
	text = strings.TrimSpace(text)
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	switch strings.ToLower(text) {
	case "now":
		return now, now, nil
	case "today":
		return today, today.AddDate(0, 0, 1), nil
	case "yesterday":
		return today.AddDate(0, 0, -1), today, nil
	}
	if ago, err := Duration(strings.TrimSuffix(text, " ago")); err == nil {
		return now.Add(-ago), now.Add(-ago), nil
	}
	if start, err = Time(text, now.Location()); err != nil {
		return start, end, fmt.Errorf("%w, 3d, 2w or yesterday", err)
	}
	if _, err := parse(text, dates, now.Location()); err == nil {
		return start, start.AddDate(0, 0, 1), nil
	}
	return start, start, nil
}

var (
	dates  = []string{"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006"}
	clocks = []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04", " 3:04:05 PM", " 3:04 PM", "T150405"}
	zones  = []string{"Z07:00", "", "Z0700", "Z07", " Z07:00", " Z0700", " -0700 MST"}
	others = []string{time.RFC1123Z, "Mon, 2 Jan 2006 15:04:05 -0700", "Mon Jan 2 15:04:05 2006 -0700", time.ANSIC, "Mon, 2 Jan 2006 15:04:05"}
)

// Time reads a date or a time. Without a zone it is in local.
// It refuses what could be read in two ways, such as 01/02/2024.
func Time(text string, local *time.Location) (time.Time, error) {
	if at, err := time.Parse(time.RFC3339Nano, text); err == nil {
		return at, nil
	}
	spelled := strings.ToUpper(strings.Join(strings.Fields(text), " "))
	// Unix time, in seconds or finer, from 1973 on.
	if number, err := strconv.ParseFloat(spelled, 64); err == nil && number >= 1e8 && number < 1e19 && len(spelled) != len("20060102150405") {
		for number >= 1e11 {
			number /= 1000
		}
		return time.UnixMilli(int64(number*1000 + 0.5)), nil
	}
	for _, name := range []string{" UTC", " GMT"} {
		if before, after, found := strings.Cut(spelled, name); found && (after == "" || after[0] == ' ') {
			spelled, local = before+after, time.UTC
		}
	}
	at, err := parse(spelled, append(withClocks(dates...), others...), local)
	if err == nil {
		return at, nil
	}
	dayFirst, dayErr := parse(spelled, withClocks("2/1/2006", "2.1.2006", "2-1-2006"), local)
	monthFirst, monthErr := parse(spelled, withClocks("1/2/2006", "1.2.2006", "1-2-2006"), local)
	cause := "is not a time that can be read"
	switch {
	case dayErr == nil && monthErr == nil && !dayFirst.Equal(monthFirst):
		cause = "is ambiguous, since either the day or the month could come first"
	case dayErr == nil:
		return dayFirst, nil
	case monthErr == nil:
		return monthFirst, nil
	}
	return at, fmt.Errorf("the time %q %s; write it like 2026-01-31, 2026-01-31T15:04:05Z", text, cause)
}

func withClocks(dates ...string) (layouts []string) {
	for _, date := range dates {
		layouts = append(layouts, date)
		for _, clock := range clocks {
			for _, zone := range zones {
				layouts = append(layouts, date+clock+zone)
			}
		}
	}
	return layouts
}

func parse(text string, layouts []string, local *time.Location) (at time.Time, err error) {
	for _, layout := range layouts {
		if at, err = time.ParseInLocation(layout, text, local); err == nil {
			break
		}
	}
	return at, err
}
