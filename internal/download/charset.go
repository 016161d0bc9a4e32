package download

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

// decode turns bytes into text.
func decode(data []byte, contentType string) (string, error) {
	text := string(data)
	// The library judges by the first kilobyte and by labels, so it is not asked about text that is UTF-8 from end to end.
	hasUTF8Accents := utf8.Valid(data) && utf8.RuneCount(data) < len(data)
	if !hasUTF8Accents {
		encoding, name, _ := charset.DetermineEncoding(fromLabelOn(data), contentType)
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

// fromLabelOn skips to the tag in which a page names its encoding, which is often past the first kilobyte.
func fromLabelOn(data []byte) []byte {
	if tag := regexp.MustCompile(`(?i)<meta[^>]*charset`).FindIndex(data); tag != nil {
		return data[tag[0]:]
	}
	return data
}
