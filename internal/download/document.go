// Package download reads web pages, whole sites and local documents, and cuts them into chunks.
package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/backtrail-dev/backtrail/internal/chunk"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/redact"
)

const maxSize = 16 << 20

var (
	errTooLarge = errors.New("it is over the limit of 16 MiB")
	// errNoText is for what was never meant to be read.
	errNoText = errors.New("it is a binary file")
	errEmpty  = errors.New("it is empty")
)

// A Page is a document as it was read.
type Page struct {
	chunk.Document
	// Notice describes anything that was left out.
	Notice string
	// MovedTo is set, and nothing else, for a page that only sends its reader on.
	MovedTo string
	// URL is where it was found in the end.
	URL string
	Stored
}

// A Format says how to read the text of a page's chunks.
type Format string

// The formats.
const (
	Text     Format = "text"
	Markdown Format = "markdown"
	// HTML has markdown's blocks and code spans. Every other sign is the page's own, unless a backslash comes before a
	// backtick, a bar in a table, or the sign that begins a line.
	HTML Format = "html"
)

// FormatOf returns the likely one of a source that is known only by its name.
func FormatOf(name string) Format {
	switch {
	case isMarkdown(name), isLLMsList(name):
		return Markdown
	case isHTML(name), strings.Contains(name, "://") && !lists.IsOneOf(path.Ext(name), ".txt", ".pdf"):
		return HTML
	}
	return Text
}

// A source says what a body is.
type source struct {
	contentType string
	// name is its title if it has none.
	name string
	// address is nil for a local file.
	address *url.URL
}

// textTypes are read as plain text, like all of text/*.
var textTypes = []string{
	"application/json", "application/xml", "application/yaml", "application/x-yaml", "application/toml", "application/javascript",
}

// mediaOf trusts a type that says text. Any other may only mean that the server did not know.
func (s source) mediaOf(data []byte) string {
	media, _, _ := strings.Cut(strings.ToLower(s.contentType), ";")
	media = strings.TrimSpace(media)
	sniffed, _, _ := strings.Cut(http.DetectContentType(data), ";")
	switch {
	case sniffed == "application/pdf":
		return sniffed
	case media == "application/xhtml+xml":
		return "text/html"
	case strings.HasPrefix(media, "text/"):
		return media
	case slices.Contains(textTypes, media), strings.HasSuffix(media, "+json"), strings.HasSuffix(media, "+xml"):
		return "text/plain"
	case !strings.HasPrefix(sniffed, "text/"):
		return sniffed
	case isMarkdown(s.name):
		return "text/markdown"
	case isHTML(s.name):
		return "text/html"
	}
	return sniffed
}

func readAll(body io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, maxSize+1))
	if len(data) > maxSize {
		return nil, errTooLarge
	}
	return data, err
}

// parsing lets one page at a time be a tree, which takes some thirty times its size.
var parsing sync.Mutex

// read turns a body into a page.
func (s source) read(ctx context.Context, data []byte) (page Page, err error) {
	media, title, split := s.mediaOf(data), "", chunk.Text
	page.Format = Text
	var text string
	switch {
	case media == "application/pdf":
		text, err = fromPDF(ctx, data)
		split = chunk.Pages
	case strings.HasPrefix(media, "text/"):
		text, err = decode(data, s.contentType, media == "text/html")
	default:
		err = fmt.Errorf("%w (%s), not text", errNoText, media)
	}
	if err != nil {
		return page, err
	}
	if media == "text/html" {
		parsing.Lock()
		defer parsing.Unlock()
		if title, text, err = fromHTML(text, s.address, &page); err != nil || page.MovedTo != "" {
			return page, err
		}
		split, page.Format = chunk.Markdown, HTML
	} else if media == "text/markdown" || isMarkdown(s.name) || isLLMsList(s.name) {
		split, page.Format, page.Links = chunk.Markdown, Markdown, markdownLinks(text, s.address)
	}
	text = redact.WithoutMentions(text, s.address == nil && media != "text/html" && media != "application/pdf")
	if redact.HasPrivate(text) {
		page.Notice = "what follows a <private> tag is left out, up to its </private> or else to the end"
	}
	page.Digest = digest(text)
	if page.Document = split(cmp.Or(title, s.name), text); len(page.Chunks) == 0 {
		return page, errEmpty
	}
	return page, nil
}
