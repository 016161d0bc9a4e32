package download

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"
)

const (
	timeLimit    = 30 * time.Second
	maxRedirects = 10
	maxAttempts  = 4
	userAgent    = "backtrail"

	// These are values of the Accept header.
	preferMarkdown = "text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.1"
	preferHTML     = "text/html, */*;q=0.1"
)

var (
	// ErrNotModified says that the stored copy is still the page.
	ErrNotModified = errors.New("not modified")
	errRedirects   = fmt.Errorf("it is over the limit of %d redirects", maxRedirects)
)

// A statusError is an answer other than the page.
type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("the server answered HTTP %d %s", int(s), http.StatusText(int(s)))
}

// Validators let a server say that a page has not changed. They hold only for the request whose digest is Of,
// since a redirect may come to lead elsewhere, and a page may come in several formats.
type Validators struct{ ETag, LastModified, Of string }

func digest(text string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(text))) }

// A Client fetches web pages.
type Client struct {
	http  *http.Client
	limit time.Duration
	// refusals has an error for each origin that has asked to be left alone.
	refusals sync.Map
}

// NewClient returns a client that refuses private addresses unless allowPrivate is set.
func NewClient(allowPrivate bool) *Client {
	return &Client{limit: timeLimit, http: &http.Client{
		Transport:     newTransport(guard{allowPrivate}),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Get fetches a page and follows its redirects, unless it still matches the validators of the stored copy.
func (c *Client) Get(ctx context.Context, address string, stored Validators) (page Page, err error) {
	for range maxRedirects + 1 {
		if page, err = c.getOnce(ctx, address, preferMarkdown, stored); page.MovedTo == "" {
			return page, err
		}
		address = page.MovedTo
	}
	return Page{}, errRedirects
}

// getOnce follows no redirect.
func (c *Client) getOnce(ctx context.Context, address, accepted string, stored Validators) (Page, error) {
	asked := digest(address + " " + accepted)
	if stored.Of != asked {
		stored = Validators{}
	}
	a, err := c.download(ctx, address, accepted, stored)
	if err != nil || a.movedTo != "" {
		return Page{URL: address, MovedTo: a.movedTo}, err
	}
	page, err := source{a.header.Get("Content-Type"), path.Base(a.address.Host + a.address.Path), a.address}.read(ctx, a.data)
	page.URL, page.Validators = address, Validators{a.header.Get("ETag"), a.header.Get("Last-Modified"), asked}
	return page, err
}

// An answer is a body, or a redirect.
type answer struct {
	address *url.URL
	header  http.Header
	data    []byte
	movedTo string
}

func (c *Client) download(ctx context.Context, address, accepted string, stored Validators) (a answer, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.limit)
	defer cancel()
	response, err := c.request(ctx, address, accepted, stored)
	if err != nil {
		return a, c.explain(err)
	}
	defer response.Body.Close()
	a.address, a.header = response.Request.URL, response.Header
	switch status, location := response.StatusCode, a.header.Get("Location"); {
	case status == http.StatusNotModified && stored != Validators{}:
		return a, ErrNotModified
	case status/100 == 3 && location != "":
		if a.movedTo = resolve(a.address, location); a.movedTo == "" {
			return a, errors.New("it redirects away from the web, and only http and https are fetched")
		}
		return a, nil
	case status >= http.StatusMultipleChoices:
		return a, statusError(status)
	case response.ContentLength > maxSize:
		return a, errTooLarge
	}
	body, err := unpack(response)
	if err == nil {
		a.data, err = readAll(body)
	}
	return a, c.explain(err)
}

// unpack undoes a compression that was not asked for. The transport has undone gzip.
func unpack(response *http.Response) (io.Reader, error) {
	switch coding := strings.ToLower(response.Header.Get("Content-Encoding")); coding {
	case "deflate":
		// It should come with zlib's header, whose first byte ends in 8, and often comes bare.
		body := bufio.NewReader(response.Body)
		if start, _ := body.Peek(2); len(start) == 2 && start[0]&0x0f == 8 && binary.BigEndian.Uint16(start)%31 == 0 {
			return zlib.NewReader(body)
		}
		return flate.NewReader(body), nil
	case "x-gzip":
		return gzip.NewReader(response.Body)
	case "br", "zstd", "compress":
		return nil, fmt.Errorf("the server compressed it with %s, which was not asked for", coding)
	}
	return response.Body, nil
}

// explain drops the wrapping that repeats the URL, which may hold a password.
func (c *Client) explain(err error) error {
	var dial *net.OpError
	var request *url.Error
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("it took longer than the limit of %.0f s", c.limit.Seconds())
	case errors.As(err, &dial) && dial.Op == "dial":
		return dial.Err
	case errors.As(err, &request):
		return request.Err
	}
	return err
}
