package gitsync

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

var memberID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w-]{1,64}$`) })

func (t *team) membersAt(r *Remote) []*Member {
	return lists.Keep(t.Members, func(m *Member) bool { return m.URL == r.URL })
}

// member returns what is known of a member of this remote. Another address may lead to the same member, with the same key.
func (x *exchange) member(id string) (*Member, error) {
	var m *Member
	var elsewhere Member
	for _, known := range x.Members {
		switch {
		case known.ID != id:
		case known.URL == x.remote.URL:
			m = known
		case known.Sequence >= elsewhere.Sequence && (known.Key != "" || elsewhere.Key == ""):
			elsewhere = *known
		}
	}
	if m == nil {
		// A store that left a remote in format 2 kept the rows, and nothing else.
		stores, err := x.w.Index.Column(x.ctx, "SELECT store FROM origins WHERE store = ?", id)
		if err != nil {
			return nil, err
		}
		m = &Member{ID: id, URL: x.remote.URL, Name: elsewhere.Name, Author: elsewhere.Author, HasRows: len(stores) > 0}
		x.Members = append(x.Members, m)
	}
	if m.Key == "" || m.Key == elsewhere.Key {
		m.Key, m.Sequence = cmp.Or(m.Key, elsewhere.Key), max(m.Sequence, elsewhere.Sequence)
	}
	return m, nil
}

var errOlder = errors.New("it is older than what was received before")

// admit checks that a commit is the member's own and its newest. The first key that it signs with is kept.
func (m *Member) admit(v version) error {
	switch {
	case m.Key != "" && !v.isSigned():
		return errors.New("it is not signed, though what came before was")
	case m.Key != "" && v.Key != m.Key:
		return fmt.Errorf("its key has changed, from %s to %s", fingerprint(m.Key), fingerprint(v.Key))
	case v.Key == m.Key && v.Sequence < m.Sequence:
		return errOlder
	}
	m.Key, m.Sequence, m.Level = v.Key, v.Sequence, Level(plain.Cut(plain.Line(string(v.Level)), 20))
	return nil
}

// nameMember gives a member the name that it is shown by. If someone has it already, part of the member's id is added.
func (x *exchange) nameMember(m *Member, given string) error {
	name := cmp.Or(plain.Cut(plain.Line(index.CleanText(given)), 80), "unnamed")
	if name == m.Name {
		return nil
	}
	author := name
	for length := 6; x.isNameTaken(m, author); length += 2 {
		author = fmt.Sprintf("%s (%s)", name, strings.Repeat(m.ID, length)[:length])
	}
	m.Name, m.Author = name, author
	return x.save(func(tx *sql.Tx) error { return index.RenameOrigin(tx, m.ID, author) })
}

func (x *exchange) isNameTaken(m *Member, author string) bool {
	return slices.ContainsFunc(x.Members, func(other *Member) bool {
		return other.ID != m.ID && other.Name != "" && !other.IsApart &&
			strings.EqualFold(norm.NFKC.String(other.Author), norm.NFKC.String(author))
	})
}

// isApart reports whether a commit is of another project. One outside git has no marks, and is whichever its user says.
func (x *exchange) isApart(v version) (bool, error) {
	marks, err := x.p.Fingerprints()
	// Repositories from one template have one root. Only in a repository of its own can their memories meet.
	if x.remote.ProofURL != "" && ancestry.AreSiblings(marks, v.Marks) {
		return true, err
	}
	sharesMark := slices.ContainsFunc(v.Marks, func(mark string) bool { return slices.Contains(marks, mark) })
	return len(marks) > 0 && len(v.Marks) > 0 && !sharesMark, err
}
