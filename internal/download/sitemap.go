package download

import (
	"bytes"
	"compress/gzip"
	"encoding/xml"
	"io"
	"net/url"
	"slices"

	"golang.org/x/net/html/charset"
)

// maxSitemaps bounds the files that are read for one site.
const maxSitemaps = 20

// mapped returns the pages in the site's sitemaps. They only add to its links, so one that cannot be read is passed over.
func (c *crawl) mapped() (pages []string) {
	files := resolveAll(c.folder, append([]string{"sitemap.xml"}, c.robots[originOf(c.folder)].sitemaps()...))
	if len(files) == 1 {
		files = resolveAll(c.folder, []string{"sitemap.xml", "/sitemap.xml"})
	}
	for i := 0; i < min(len(files), maxSitemaps); i++ {
		address, err := url.Parse(files[i])
		if err != nil || address.Host != c.folder.Host || c.mayRequest(address) != nil {
			continue
		}
		data, _ := c.getBytes(c.ctx, files[i])
		listed, nested := parseSitemap(data)
		pages = append(pages, slices.DeleteFunc(resolveAll(address, listed), func(page string) bool { return !c.isInside(page) })...)
		files = resolveAll(address, append(files, nested...))
	}
	return pages
}

// parseSitemap returns what it could read of a list of pages, or of further sitemaps.
func parseSitemap(data []byte) (pages, sitemaps []string) {
	var body io.Reader = bytes.NewReader(data)
	if unpacked, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		body = io.LimitReader(unpacked, maxSize)
	}
	var parsed struct {
		Pages    []string `xml:"url>loc"`
		Sitemaps []string `xml:"sitemap>loc"`
	}
	decoder := xml.NewDecoder(body)
	decoder.Strict, decoder.CharsetReader = false, charset.NewReaderLabel
	_ = decoder.Decode(&parsed)
	return parsed.Pages, parsed.Sitemaps
}
