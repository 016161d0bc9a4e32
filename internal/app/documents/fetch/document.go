// Package fetch reads web pages and local documents, and cuts them into chunks.
package fetch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/backtrail-dev/backtrail/internal/text/chunk"
)

const maxSize = 16 << 20

var errTooLarge = errors.New("it is over the limit of 16 MiB")

// textTypes are read as plain text, like all of text/*.
var textTypes = []string{"application/json", "application/xml", "application/yaml", "application/x-yaml", "application/toml", "application/javascript"}

// read turns a body into a document. name is its title if it has none.
func read(body io.Reader, contentType, name string) (chunk.Document, error) {
	data, err := io.ReadAll(io.LimitReader(body, maxSize+1))
	if err != nil {
		return chunk.Document{}, err
	}
	if len(data) > maxSize {
		return chunk.Document{}, errTooLarge
	}
	media, parameters, _ := mime.ParseMediaType(contentType)
	if media == "" || media == "application/octet-stream" || bytes.HasPrefix(data, []byte("%PDF-")) {
		media, _, _ = mime.ParseMediaType(http.DetectContentType(data))
	}
	isHTML := media == "text/html" || media == "application/xhtml+xml"
	switch {
	case media == "application/pdf":
		return chunk.Document{}, errors.New("it is a PDF; convert it to text first, for example with pdftotext")
	case !isHTML && !strings.HasPrefix(media, "text/") && !slices.Contains(textTypes, media) && !strings.Contains(media, "+"):
		return chunk.Document{}, fmt.Errorf("it is a binary file (%s), not text", media)
	case parameters["charset"] == "" && utf8.Valid(data):
		// The library looks only at the first kilobyte, and takes plain ASCII there for Windows-1252.
		contentType = media + "; charset=utf-8"
	}
	text, err := decode(data, contentType)
	if err != nil {
		return chunk.Document{}, err
	}
	if strings.Contains(text, "\x00") {
		return chunk.Document{}, errors.New("it holds NUL bytes, so it is a binary file or UTF-16 without a byte-order mark")
	}
	title := ""
	if isHTML {
		title, text, err = fromHTML(text)
		if err != nil {
			return chunk.Document{}, err
		}
	}
	split := chunk.Text
	if isHTML || media == "text/markdown" || isMarkdown(name) {
		split = chunk.Markdown
	}
	document := split(cmp.Or(title, name), text)
	if len(document.Chunks) == 0 {
		return chunk.Document{}, errors.New("it is empty")
	}
	return document, nil
}

func decode(data []byte, contentType string) (string, error) {
	encoding, _, _ := charset.DetermineEncoding(data, contentType)
	text, err := encoding.NewDecoder().String(string(data))
	return strings.TrimPrefix(text, "\uFEFF"), err
}
