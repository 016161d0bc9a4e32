package download

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

// decode turns bytes into text.
func decode(data []byte, contentType string, isHTML bool) (string, error) {
	text := string(data)
	// Labels are often wrong, and text that is UTF-8 from end to end is no accident.
	hasUTF8Accents := utf8.Valid(data) && utf8.RuneCount(data) < len(data)
	if !hasUTF8Accents {
		if isHTML && !strings.Contains(strings.ToLower(contentType), "charset") {
			contentType = "text/html; charset=" + ownLabel(data)
		}
		const byteOrderMark = 3
		encoding, name, _ := charset.DetermineEncoding(data[:min(len(data), byteOrderMark)], contentType)
		var err error
		if text, err = encoding.NewDecoder().String(text); err != nil {
			return "", fmt.Errorf("read it as %s: %w", name, err)
		}
		if isGarbled := 100*strings.Count(text, "\uFFFD") > utf8.RuneCountInString(text); isGarbled {
			return "", fmt.Errorf("it cannot be read as %s, which is said to be its encoding", name)
		}
	}
	if strings.Contains(text, "\x00") {
		return "", fmt.Errorf("%w, or UTF-16 without a byte-order mark: it contains NUL bytes", errNoText)
	}
	return strings.TrimPrefix(text, "\uFEFF"), nil
}

// ownLabel returns the encoding that a page names. The library would only look in its first kilobyte.
func ownLabel(page []byte) string {
	label := regexp.MustCompile(`(?i)<(?:meta[^>]*charset|\?xml[^>]*encoding)\s*=\s*["']?([\w-]+)`).FindSubmatch(page)
	// A page whose label can be read as ASCII is not in UTF-16.
	if label == nil || strings.HasPrefix(strings.ToLower(string(label[1])), "utf-16") {
		return "windows-1252"
	}
	return string(label[1])
}
