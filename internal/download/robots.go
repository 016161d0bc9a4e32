package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/jimsmart/grobotstxt"
)

// robots is the text of one host's robots.txt.
type robots string

func (r robots) allows(address *url.URL) bool {
	return grobotstxt.AgentAllowed(string(r), userAgent, address.String())
}

func (r robots) sitemaps() []string { return grobotstxt.Sitemaps(string(r)) }

// maxDelay bounds the pause that a site may ask for between requests.
const maxDelay = 10 * time.Second

// delay returns the Crawl-delay for backtrail, or else the one for everyone.
func (r robots) delay() time.Duration {
	reader := &delayReader{ParseHandler: grobotstxt.NewRobotsMatcher(), delays: map[string]time.Duration{}}
	grobotstxt.Parse(string(r), reader)
	return min(cmp.Or(reader.delays[userAgent], reader.delays["*"]), maxDelay)
}

// A delayReader collects Crawl-delay lines. They are not in the standard, so the library only passes them on.
type delayReader struct {
	grobotstxt.ParseHandler
	// agents are those of the latest run of User-agent lines, which ended at lastLine.
	agents   []string
	lastLine int
	delays   map[string]time.Duration
}

func (d *delayReader) HandleUserAgent(line int, agent string) {
	if line > d.lastLine+1 {
		d.agents = nil
	}
	d.agents = append(d.agents, strings.ToLower(agent))
	d.lastLine = line
}

func (d *delayReader) HandleUnknownAction(_ int, name, value string) {
	delay, err := time.ParseDuration(value + "s")
	if err != nil || !strings.EqualFold(name, "crawl-delay") {
		return
	}
	for _, agent := range d.agents {
		d.delays[agent] = delay
	}
}

// robotsOf reads a host's rules. A host with none allows all, and one that cannot say allows nothing.
func (c *Client) robotsOf(ctx context.Context, address *url.URL) (robots, error) {
	data, err := c.getBytes(ctx, resolve(address, "/robots.txt"))
	status, isStatus := errors.AsType[statusError](err)
	if status/100 == 5 {
		return "", fmt.Errorf("its robots.txt cannot be read: %w", err)
	}
	if hasNone := isStatus || errors.Is(err, errRedirects); hasNone {
		return "", nil
	}
	return robots(data), err
}

// getBytes returns the raw body of a file, such as a sitemap, and follows its redirects.
func (c *Client) getBytes(ctx context.Context, address string) ([]byte, error) {
	for range maxRedirects + 1 {
		a, err := c.download(ctx, address, "*/*", Validators{})
		if a.movedTo == "" {
			return a.data, err
		}
		address = a.movedTo
	}
	return nil, errRedirects
}
