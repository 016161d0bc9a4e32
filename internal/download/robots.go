package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
)

// robots are the rules of one host's robots.txt for backtrail, by RFC 9309.
type robots struct {
	rules    []robotRule
	delay    time.Duration
	sitemaps []string
}

type robotRule struct {
	pattern string
	allows  bool
}

// maxDelay bounds the pause that a site may ask for between requests.
const maxDelay = 10 * time.Second

// parseRobots takes the groups that name backtrail, or else those for everyone.
func parseRobots(text string) robots {
	groups := map[string]*robots{"*": {}}
	var current []*robots
	var sitemaps []string
	isNaming := false
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(text, "\uFEFF"), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line, _, _ = strings.Cut(line, "#")
		name, value, _ := strings.Cut(line, ":")
		name, value = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)
		switch name {
		case "sitemap":
			sitemaps = append(sitemaps, value)
		case "user-agent":
			if !isNaming {
				current, isNaming = nil, true
			}
			if agent, _, _ := strings.Cut(strings.ToLower(value), "/"); agent == "*" || agent == userAgent {
				groups[agent] = cmp.Or(groups[agent], &robots{})
				current = append(current, groups[agent])
			}
		case "allow", "disallow", "crawl-delay":
			isNaming = false
			for _, group := range current {
				group.add(name, value)
			}
		}
	}
	ours := cmp.Or(groups[userAgent], groups["*"])
	ours.sitemaps = sitemaps
	return *ours
}

func (r *robots) add(name, value string) {
	if name != "crawl-delay" && value != "" {
		r.rules = append(r.rules, robotRule{unescaped(value), name == "allow"})
	} else if delay, err := time.ParseDuration(value + "s"); err == nil {
		r.delay = min(delay, maxDelay)
	}
}

func unescaped(path string) string {
	if plain, err := url.PathUnescape(path); err == nil {
		return plain
	}
	return path
}

// allows goes by the longest rule that matches. In a tie, Allow wins.
func (r robots) allows(address *url.URL) bool {
	path, best := unescaped(address.RequestURI()), robotRule{allows: true}
	for _, rule := range r.rules {
		if longer := len(rule.pattern) - len(best.pattern); (longer > 0 || longer == 0 && rule.allows) && rule.matches(path) {
			best = rule
		}
	}
	return best.allows
}

// matches reads * as any text, and a last $ as the end.
func (r robotRule) matches(path string) bool {
	pattern, mustEnd := strings.CutSuffix(r.pattern, "$")
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(path, parts[0])
	for i, part := range parts[1:] {
		if mustEnd && i == len(parts)-2 {
			return ok && strings.HasSuffix(rest, part)
		}
		var found bool
		_, rest, found = strings.Cut(rest, part)
		ok = ok && found
	}
	return ok && (!mustEnd || rest == "")
}

// robotsOf reads a host's rules. A host with none allows all, and one that cannot say allows nothing.
func (c *Client) robotsOf(ctx context.Context, address *url.URL) (robots, error) {
	data, err := c.getBytes(ctx, resolve(address, "/robots.txt"))
	status, isStatus := errors.AsType[statusError](err)
	if status/100 == 5 {
		return robots{}, fmt.Errorf("its robots.txt cannot be read: %w", err)
	}
	if hasNone := isStatus || errors.Is(err, errRedirects); hasNone {
		return robots{}, nil
	}
	return parseRobots(string(data)), err
}

// getBytes returns a file that is not for reading.
func (c *Client) getBytes(ctx context.Context, address string) ([]byte, error) {
	for range maxRedirects + 1 {
		a, err := c.download(ctx, address, Validators{})
		if a.movedTo == "" {
			return a.data, err
		}
		address = a.movedTo
	}
	return nil, errRedirects
}
