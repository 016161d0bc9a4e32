package redact

import (
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
)

// A setting is a value in a file of secrets. The name is empty if it stands alone.
type setting struct{ name, value string }

// settingsIn reads the forms that such files have: NAME=value, JSON, YAML, TOML, .netrc, .pgpass and keys.
func settingsIn(path, text string) (settings []setting) {
	switch filepath.Base(path) {
	case ".netrc":
		words := strings.Fields(text)
		for i := 1; i < len(words); i++ {
			settings = append(settings, setting{words[i-1], words[i]})
		}
		return settings
	case ".pgpass":
		for line := range strings.Lines(text) {
			fields := strings.SplitN(strings.TrimSpace(line), ":", 5)
			settings = append(settings, setting{"password", fields[len(fields)-1]})
		}
		return settings
	}
	for line := range strings.Lines(text) {
		// A value that was commented out may still be valid.
		settings = append(settings, settingsInLine(strings.TrimLeft(strings.TrimSpace(line), "#-; \t"))...)
	}
	return settings
}

func settingsInLine(line string) (settings []setting) {
	for line != "" {
		at := separatorIn(line)
		if at < 0 {
			// It is a line of a key, an item of a list, or an address.
			return append(settings, setting{value: strings.Trim(line, `"',`)})
		}
		name := strings.Trim(line[:at], "{},[] \t\"'")
		line = strings.TrimLeft(line[at+1:], " \t")
		if value, offset, isQuoted := quotedValue(line); isQuoted {
			line = line[min(offset+len(value)+1, len(line)):]
			settings = append(settings, setting{name, value})
			if unescaped, err := strconv.Unquote(`"` + value + `"`); err == nil && !strings.Contains(value, `\n`) {
				settings = append(settings, setting{name, unescaped})
			}
		} else if !strings.Contains(line, `":`) {
			value, _, _ := strings.Cut(line, " #")
			return append(settings, setting{name, strings.TrimSpace(strings.TrimSuffix(value, ","))})
		}
	}
	return settings
}

// separatorIn returns where a name ends, or -1. The colon of an address and the padding of base64 end none.
func separatorIn(line string) int {
	for i := range len(line) {
		rest := line[i+1:]
		switch {
		case strings.HasPrefix(line[i:], "://") && !strings.HasPrefix(line, `"`):
			return -1
		case line[i] == '=' && strings.Trim(rest, `="',`) != "":
			return i
		case line[i] == ':' && (strings.HasPrefix(rest, " ") || i > 0 && line[i-1] == '"'):
			return i
		}
	}
	return -1
}

// partsOfAddress returns what may be secret in a URL or a connection string. The host is not.
func partsOfAddress(address string) (parts []setting) {
	rest := address
	if _, afterScheme, isURL := strings.Cut(address, "://"); isURL {
		if at := strings.LastIndexByte(afterScheme, '@'); at >= 0 {
			user, password, _ := strings.Cut(afterScheme[:at], ":")
			// One that is not validly escaped is kept as it is written.
			decoded, _ := url.PathUnescape(password)
			parts = append(parts, setting{"", user}, setting{"password", password}, setting{"password", decoded})
			afterScheme = afterScheme[at+1:]
		}
		rest = afterScheme[max(0, strings.IndexAny(afterScheme+"/", "/?;")):]
		path, query, _ := strings.Cut(rest, "?")
		for segment := range strings.SplitSeq(path, "/") {
			if len(segment) >= longKnown && !isWords(segment) && !strings.Contains(segment, ";") {
				parts = append(parts, setting{"", segment})
			}
		}
		rest = path + ";" + query
	}
	for field := range strings.FieldsFuncSeq(rest, func(r rune) bool { return r == ';' || r == '&' }) {
		if name, value, isPair := strings.Cut(field, "="); isPair && !strings.Contains(value, "://") {
			parts = append(parts, setting{name, value})
		}
	}
	return parts
}
