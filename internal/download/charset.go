package download

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/backtrail-dev/backtrail/internal/plain"
)

// decode turns bytes into text, by the encoding that the server or the page names.
func decode(data []byte, contentType string, isHTML bool) (string, error) {
	named := []string{valueOf("charset", contentType)}
	if isHTML {
		named = append(named, ownCharset(data))
	}
	label, err := settle(named, data)
	if err != nil {
		return "", err
	}
	// A byte-order mark outranks the label.
	encoding, name, _ := charset.DetermineEncoding(data, "text/plain; charset="+label)
	text, err := encoding.NewDecoder().String(string(data))
	switch {
	case err != nil:
		return "", err
	case strings.Contains(text, "\x00"):
		return "", fmt.Errorf("%w, or UTF-16 without a byte-order mark: it holds NUL bytes", errNoText)
	case !utf8.Valid(data) && 100*strings.Count(text, "\uFFFD") > utf8.RuneCountInString(text):
		return "", fmt.Errorf("its encoding is said to be %s, and its bytes are not", name)
	}
	return strings.TrimPrefix(text, "\uFEFF"), nil
}

// settle returns the one encoding among those that are named that can be true of some bytes.
func settle(named []string, data []byte) (string, error) {
	const escape = 0x1b
	for _, label := range named {
		// These are ASCII to look at, and the library reads none of them.
		if _, name := charset.Lookup(label); name == "replacement" || strings.EqualFold(label, "utf-7") {
			return "", unreadable(label)
		}
	}
	isASCII := !bytes.ContainsFunc(data, func(r rune) bool { return r >= utf8.RuneSelf })
	// Only a 7-bit encoding's escapes and UTF-16's zeros are valid UTF-8 by chance.
	if utf8.Valid(data) && (!isASCII || bytes.IndexByte(data, escape) < 0) && bytes.IndexByte(data, 0) < 0 {
		return "utf-8", nil
	}
	var others []string
	fallback := "windows-1252"
	for _, label := range named {
		switch _, name := charset.Lookup(label); {
		case label == "":
		case name == "":
			return "", unreadable(label)
		case name == "utf-8" && !isASCII && isNearlyUTF8(data):
			return name, nil
		case name == "utf-8":
			fallback = name
		case !slices.Contains(others, name):
			others = append(others, name)
		}
	}
	if len(others) > 1 {
		return "", fmt.Errorf("the server says that its encoding is %s, and the page itself says %s", others[0], others[1])
	}
	return append(others, fallback)[0], nil
}

func unreadable(label string) error {
	return fmt.Errorf("its encoding, %s, cannot be read", plain.Cut(label, 40))
}

// isNearlyUTF8 allows for a few stray bytes.
func isNearlyUTF8(data []byte) bool {
	balance := 0
	for _, r := range string(data) {
		if r == utf8.RuneError {
			balance--
		} else if r >= utf8.RuneSelf {
			balance++
		}
	}
	return balance > 0
}

// valueOf reads a parameter as browsers do, whatever stands beside it.
func valueOf(name, parameters string) string {
	_, value, _ := strings.Cut(strings.ToLower(parameters), name)
	value, isSet := strings.CutPrefix(strings.TrimSpace(value), "=")
	if words := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(`;,"' ?`, r) }); isSet && len(words) > 0 {
		return words[0]
	}
	return ""
}

// ownCharset returns the encoding that a page names, however late.
func ownCharset(data []byte) string {
	for tokens := html.NewTokenizer(bytes.NewReader(data)); ; {
		switch tokens.Next() {
		case html.ErrorToken:
			if declaration, _, _ := bytes.Cut(data, []byte(">")); bytes.HasPrefix(declaration, []byte("<?xml")) {
				return valueOf("encoding", string(declaration))
			}
			return ""
		case html.StartTagToken, html.SelfClosingTagToken:
			if tag := tokens.Token(); tag.Data == "meta" {
				meta := &html.Node{Attr: tag.Attr}
				if label := attribute(meta, "charset"); label != "" {
					return label
				} else if label = valueOf("charset", attribute(meta, "content")); label != "" && attribute(meta, "http-equiv") != "" {
					return label
				}
			}
		}
	}
}
