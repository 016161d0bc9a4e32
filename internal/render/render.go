// Package render words results for a person or a model to read. No recorded
// control character gets through it.
package render

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/backtrail-dev/backtrail/internal/plain"
)

// A Page builds output. The zero value has no colour and never wraps.
type Page struct {
	// Width is the terminal's, or zero.
	Width int
	Color bool
	Now   time.Time

	text strings.Builder
}

func (p *Page) String() string { return p.text.String() }

type style string

const (
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
	match  style = "1;33"
)

// A run is text in one style.
type run struct {
	style style
	text  string
}

func (p *Page) paint(r run) string {
	if !p.Color || r.style == "" || r.text == "" {
		return r.text
	}
	return "\x1b[" + string(r.style) + "m" + r.text + "\x1b[0m"
}

// line writes runs as one line, cut to the terminal's width.
func (p *Page) line(runs ...run) { p.wrap("", 1, runs...) }

// wrap writes runs on up to maxLines lines, breaking at spaces. Lines after the first begin with indent.
func (p *Page) wrap(indent string, maxLines int, runs ...run) {
	var whole string
	for i := range runs {
		runs[i].text = strings.NewReplacer("\n", " ", "\t", " ").Replace(plain.Text(runs[i].text))
		whole += runs[i].text
	}
	start, prefix := 0, ""
	for line := 1; ; line++ {
		end, suffix := p.lineEnd(whole, start, len(prefix), line == maxLines)
		p.text.WriteString(prefix)
		at := 0
		for _, r := range runs {
			from, to := max(start, at), min(end, at+len(r.text))
			at += len(r.text)
			if from < to {
				p.text.WriteString(p.paint(run{r.style, whole[from:to]}))
			}
		}
		p.text.WriteString(suffix + "\n")
		start, prefix = len(whole)-len(strings.TrimLeft(whole[end:], " ")), indent
		if start == len(whole) || line == maxLines {
			return
		}
	}
}

// lineEnd returns where the line that begins at start ends, and the mark of a cut if it is the last.
func (p *Page) lineEnd(text string, start, used int, isLast bool) (end int, suffix string) {
	if p.Width == 0 || used+uniseg.StringWidth(text[start:]) <= p.Width {
		return len(text), ""
	}
	room := max(p.Width-used-1, 2)
	end = len(text)
	for letters := uniseg.NewGraphemes(text[start:]); letters.Next(); {
		room -= letters.Width()
		if room < 0 {
			from, _ := letters.Positions()
			end = start + from
			break
		}
	}
	if isLast {
		return end, "…"
	}
	if space := strings.LastIndexByte(text[start:min(end+1, len(text))], ' '); space > (end-start)/2 {
		end = start + space
	}
	return end, ""
}

func pad(text string, size int) string {
	return text + strings.Repeat(" ", max(size-uniseg.StringWidth(text), 0))
}

// JSON writes a value on one line. It also escapes the control characters that JSON allows as they are.
func JSON[T any](w io.Writer, value T) error {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	text := line.String()
	for {
		at := strings.IndexFunc(text, func(r rune) bool { return r >= 0x7f && r <= 0x9f })
		if at < 0 {
			_, err := io.WriteString(w, text)
			return err
		}
		control, size := utf8.DecodeRuneInString(text[at:])
		if _, err := fmt.Fprintf(w, `%s\u%04x`, text[:at], control); err != nil {
			return err
		}
		text = text[at+size:]
	}
}

// date leaves out this year.
func (p *Page) date(at time.Time) string {
	if at.Local().Year() == p.Now.Year() {
		return at.Local().Format("2 Jan")
	}
	return at.Local().Format("2 Jan 2006")
}
