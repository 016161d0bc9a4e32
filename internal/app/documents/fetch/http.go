package fetch

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"time"

	"github.com/backtrail-dev/backtrail/internal/text/chunk"
)

const (
	timeLimit    = 30 * time.Second
	maxRedirects = 10
	maxAttempts  = 4
)

// ErrNotModified says that the stored copy is still the page.
var ErrNotModified = errors.New("not modified")

// Validators let a server say that a page has not changed.
type Validators struct{ ETag, LastModified string }

// A Client fetches web pages.
type Client struct {
	http  *http.Client
	limit time.Duration
}

// NewClient returns a client that refuses private addresses unless allowPrivate is set.
func NewClient(allowPrivate bool) *Client {
	return &Client{limit: timeLimit, http: &http.Client{
		Transport: newTransport(guard{allowPrivate}),
		CheckRedirect: func(_ *http.Request, via []*http.Request) error {
			if len(via) > maxRedirects {
				return fmt.Errorf("it is over the limit of %d redirects", maxRedirects)
			}
			return nil
		},
	}}
}

// Get fetches a page, unless it still matches the validators of the stored copy.
func (c *Client) Get(ctx context.Context, address string, stored Validators) (chunk.Document, Validators, error) {
	ctx, cancel := context.WithTimeout(ctx, c.limit)
	defer cancel()
	response, err := c.request(ctx, address, stored)
	if err != nil {
		return chunk.Document{}, stored, c.explain(err)
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusNotModified && stored != Validators{}:
		return chunk.Document{}, stored, ErrNotModified
	case response.StatusCode >= http.StatusMultipleChoices:
		return chunk.Document{}, stored, fmt.Errorf("the server answered HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	case response.ContentLength > maxSize:
		return chunk.Document{}, stored, errTooLarge
	}
	final := response.Request.URL
	document, err := read(response.Body, response.Header.Get("Content-Type"), path.Base(final.Host+final.Path))
	return document, Validators{response.Header.Get("ETag"), response.Header.Get("Last-Modified")}, c.explain(err)
}

// request asks again when the server says when to, if that is within the time limit.
func (c *Client) request(ctx context.Context, address string, stored Validators) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	for name, value := range map[string]string{
		"User-Agent": "backtrail", "Accept": "text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.1",
		"If-None-Match": stored.ETag, "If-Modified-Since": stored.LastModified,
	} {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	for attempt := 1; ; attempt++ {
		response, err := c.http.Do(request)
		if err != nil {
			return nil, err
		}
		wait, asked := retryAfter(response)
		if !asked || attempt == maxAttempts {
			return response, nil
		}
		_ = response.Body.Close()
		if deadline, _ := ctx.Deadline(); wait > time.Until(deadline) {
			return nil, fmt.Errorf("the server answered HTTP %d and asks to retry after %s, past the limit of %.0f s",
				response.StatusCode, wait.Round(time.Second), c.limit.Seconds())
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func retryAfter(response *http.Response) (time.Duration, bool) {
	if response.StatusCode != http.StatusTooManyRequests && response.StatusCode != http.StatusServiceUnavailable {
		return 0, false
	}
	value := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	when, err := http.ParseTime(value)
	return time.Until(when), err == nil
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
