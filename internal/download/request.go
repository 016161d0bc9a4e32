package download

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

var errStayAway = errors.New("it asks to be left alone")

// request asks again when the server says when to, if that is within the time limit. Otherwise that server gets no more requests.
func (c *Client) request(ctx context.Context, address, accepted string, stored Validators) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	for name, value := range map[string]string{
		"User-Agent": userAgent, "Accept": accepted, "If-None-Match": stored.ETag, "If-Modified-Since": stored.LastModified,
	} {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	for attempt := 1; ; attempt++ {
		if err := c.refusalOf(request.URL); err != nil {
			return nil, err
		}
		response, err := c.http.Do(request)
		if err != nil {
			return nil, err
		}
		wait, isAsked := retryAfter(response)
		if !isAsked && response.StatusCode != http.StatusTooManyRequests {
			return response, nil
		}
		_ = response.Body.Close()
		refusal := fmt.Errorf("%s, and %w", statusError(response.StatusCode).Error(), errStayAway)
		if deadline, _ := ctx.Deadline(); wait > time.Until(deadline) {
			return nil, c.refuse(request.URL, fmt.Errorf("%w for %s", refusal, wait.Round(time.Second)))
		}
		if !isAsked || attempt == maxAttempts {
			return nil, c.refuse(request.URL, refusal)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *Client) refuse(address *url.URL, refusal error) error {
	c.refusals.Store(originOf(address), refusal)
	return refusal
}

// refusalOf returns nil unless an address's server has asked to be left alone.
func (c *Client) refusalOf(address *url.URL) error {
	stored, _ := c.refusals.Load(originOf(address))
	refusal, _ := stored.(error)
	return refusal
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
	if err != nil {
		return 0, false
	}
	return time.Until(when), true
}
