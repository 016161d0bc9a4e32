// Package when reads times as people write them.
package when

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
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
	start, err = Time(text, now.Location())
	if recent, ok := withoutYear(text, now); err != nil && ok {
		start, err = recent, nil
	}
	if err != nil {
		return start, end, fmt.Errorf("%w, 3d, 2w or yesterday", err)
	}
	if !strings.Contains(text, ":") && !isUnixTime(text) {
		return start, start.AddDate(0, 0, 1), nil
	}
	return start, start, nil
}

// withoutYear reads a date as backtrail prints this year's, such as "Mon 2 Jan, 15:04". It is the last such day.
func withoutYear(text string, now time.Time) (time.Time, bool) {
	text = strings.Join(strings.Fields(strings.NewReplacer(",", " ", " at ", " ").Replace(text)), " ")
	for _, date := range []string{"Mon 2 Jan", "2 Jan", "2 January", "Jan 2", "January 2"} {
		for _, clock := range []string{"", " 15:04"} {
			for _, year := range []int{now.Year(), now.Year() - 1} {
				at, err := time.ParseInLocation("2006 "+date+clock, fmt.Sprint(year, " ", text), now.Location())
				if err == nil && at.Before(now.Add(day)) {
					return at, true
				}
			}
		}
	}
	return time.Time{}, false
}

// A time is a date, then perhaps a clock, then perhaps a zone. In a date, "-", "/" and "." count as spaces.
var (
	dates  = []string{"2006 1 2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "Mon 2 Jan 2006"}
	clocks = []string{"", "15:04:05", "15:04", "3:04:05PM", "3:04PM"}
	zones  = []string{"", "Z07:00", "Z0700", "Z07"}
	// spelling finds the three parts. Go prints a zone twice, as in "+0100 CET".
	spelling = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(.*?)(?:[T ](\d\d?:[\d:.]+ ?(?:[AP]M)?) ?(?:(Z|UTC|GMT)|([+-][\d:]+)(?: [A-Z]+)?)?)?$`)
	})
)

// Time reads a date or a time. Without a zone it is in local.
// It refuses what could be read in two ways, such as 01/02/2024.
func Time(text string, local *time.Location) (time.Time, error) {
	// Exports use the first form, and git the second.
	for _, layout := range []string{time.RFC3339Nano, "Mon Jan 2 15:04:05 2006 -0700", time.ANSIC} {
		if at, err := time.ParseInLocation(layout, text, local); err == nil {
			return at, nil
		}
	}
	if isUnixTime(text) {
		number, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
		for number >= 1e11 {
			number /= 1000
		}
		return time.UnixMilli(int64(number*1000 + 0.5)), nil
	}
	parts := spelling().FindStringSubmatch(strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(text, ",", " ")), " ")))
	if parts[3] != "" {
		local = time.UTC
	}
	date := strings.NewReplacer(".", " ", "-", " ", "/", " ").Replace(parts[1])
	value := date + "|" + strings.ReplaceAll(parts[2], " ", "") + "|" + parts[4]
	if at, ok := parse(value, dates, local); ok {
		return at, nil
	}
	dayFirst, isDayFirst := parse(value, []string{"2 1 2006"}, local)
	monthFirst, isMonthFirst := parse(value, []string{"1 2 2006"}, local)
	cause := "is not a time that can be read"
	switch {
	case isDayFirst && isMonthFirst && !dayFirst.Equal(monthFirst):
		cause = "is ambiguous, since either the day or the month could come first"
	case isDayFirst:
		return dayFirst, nil
	case isMonthFirst:
		return monthFirst, nil
	}
	return time.Time{}, fmt.Errorf("the time %q %s; write it like 2026-01-31, 2026-01-31T15:04:05Z", text, cause)
}

// isUnixTime accepts seconds or finer, from 1973 on. Fourteen digits are more likely a date and a clock.
func isUnixTime(text string) bool {
	text = strings.TrimSpace(text)
	number, err := strconv.ParseFloat(text, 64)
	return err == nil && number >= 1e8 && number < 1e19 && len(text) != len("20060102150405")
}

func parse(value string, dates []string, local *time.Location) (time.Time, bool) {
	for _, date := range dates {
		for _, clock := range clocks {
			for _, zone := range zones {
				if at, err := time.ParseInLocation(date+"|"+clock+"|"+zone, value, local); err == nil {
					return at, true
				}
			}
		}
	}
	return time.Time{}, false
}
