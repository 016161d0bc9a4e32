// Package merges finds the pull requests that a trunk has merged, by the subjects that forges give such commits.
package merges

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/internal/git"
)

// A Merge is a first parent of a trunk that brought in other work: a merge commit, or a squash with a number.
type Merge struct {
	git.Header
	// Number and Branch are set if its subject has them.
	Number int
	Branch string
}

// A List is oldest first.
type List []Merge

type patterns struct{ pullRequest, branch, numbered, url *regexp.Regexp }

var compiled = sync.OnceValue(func() patterns {
	return patterns{
		pullRequest: regexp.MustCompile(`^Merge pull request #(\d+) from [^/\s]+/(\S+)`),
		branch:      regexp.MustCompile(`^Merge branch '([^']+)'(?: into \S+)?$`),
		numbered:    regexp.MustCompile(`\(#(\d+)\)$`),
		url:         regexp.MustCompile(`/(?:pulls?|merge_requests)/(\d+)/?$`),
	}
})

// Of returns the merges of a checkout's trunks. Off a trunk's first parents, a number may be an issue's.
func Of(ctx context.Context, c ancestry.Checkout) (list List, err error) {
	if c.GitDir == "" {
		return nil, nil
	}
	var tips []string
	for _, trunk := range c.Trunks(ctx) {
		tips = append(tips, trunk.Tips...)
	}
	if len(tips) == 0 {
		return nil, nil
	}
	headers, err := c.Repo().FirstParentHeaders(ctx, tips)
	if err != nil {
		return nil, fmt.Errorf("read the trunk's merges: %w", err)
	}
	for _, header := range headers {
		if m := Read(header); len(m.Parents) > 1 || m.Number > 0 && len(m.Parents) > 0 {
			list = append(list, m)
		}
	}
	return list, nil
}

// Read returns what a commit's subject says of a merge.
func Read(header git.Header) Merge {
	m, p := Merge{Header: header}, compiled()
	if found := p.pullRequest.FindStringSubmatch(m.Subject); found != nil {
		m.Number, m.Branch = number(found), found[2]
	} else if found := p.branch.FindStringSubmatch(m.Subject); found != nil {
		m.Branch = found[1]
	} else {
		m.Number = number(p.numbered.FindStringSubmatch(m.Subject))
	}
	return m
}

// Title is its subject without the number. It is empty if the subject only says that something was merged.
func (m Merge) Title() string {
	if m.Branch != "" || m.Number == 0 && strings.HasPrefix(m.Subject, "Merge ") {
		return ""
	}
	return strings.TrimSpace(compiled().numbered.ReplaceAllString(m.Subject, ""))
}

// NumberInURL returns that of a pull request's address, or 0.
func NumberInURL(address string) int { return number(compiled().url.FindStringSubmatch(address)) }

func number(found []string) int {
	if found == nil {
		return 0
	}
	n, _ := strconv.Atoi(found[1])
	return n
}

// First returns the oldest merge that is wanted, or one with no ID.
func (l List) First(isWanted func(Merge) bool) Merge {
	if at := slices.IndexFunc(l, isWanted); at >= 0 {
		return l[at]
	}
	return Merge{}
}

// ByCommit returns the merge that is a commit.
func (l List) ByCommit(id string) Merge { return l.First(func(m Merge) bool { return m.ID == id }) }

// NextOf returns the first merge of a branch after a time.
func (l List) NextOf(branch string, after time.Time) Merge {
	return l.First(func(m Merge) bool {
		return branch != "" && m.Branch == branch && !m.Time.Before(after.Truncate(time.Second))
	})
}
