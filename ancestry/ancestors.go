package ancestry

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/fnv"
	"maps"
	"slices"
	"strings"
)

type verdict byte

const (
	unasked verdict = iota
	ancestor
	stranger
	// awaited commits are being looked for by a walk that has not finished.
	awaited
)

// ancestors remembers which commits are ancestors of a HEAD. When HEAD moves,
// only the commits between the two are read.
type ancestors struct {
	Head, Shallow string
	Verdicts      verdicts
	// Frontier is where an unfinished walk from Head goes on.
	Frontier []string
}

// verdicts are kept by a hash of the commit id, nine bytes to a commit.
type verdicts map[uint64]verdict

func verdictKey(commit string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(commit))
	return hash.Sum64()
}

func (v verdicts) MarshalJSON() ([]byte, error) {
	var data []byte
	for _, key := range slices.Sorted(maps.Keys(v)) {
		data = append(binary.BigEndian.AppendUint64(data, key), byte(v[key]))
	}
	return json.Marshal(data)
}

func (v *verdicts) UnmarshalJSON(text []byte) error {
	var data []byte
	err := json.Unmarshal(text, &data)
	*v = make(verdicts, len(data)/9)
	for ; len(data) >= 9; data = data[9:] {
		(*v)[binary.BigEndian.Uint64(data)] = verdict(data[8])
	}
	return err
}

func (a *ancestors) has(commit string) bool { return a.Verdicts[verdictKey(commit)] == ancestor }

// loadAncestors returns this worktree's answers, or else those of another worktree to start from.
func (p *Project) loadAncestors() (*ancestors, error) {
	a := &ancestors{}
	c := p.Checkout
	clone := p.stateName("ancestors", c.commonDir()+":")
	names, err := column(p.db, `SELECT name FROM ancestry_state WHERE name >= ?1 AND name < ?1 || char(1114111)
		ORDER BY name = ?2 DESC LIMIT 1`, clone, p.ancestorsName())
	if len(names) > 0 {
		_, err = loadState(p.db, names[0], a)
	}
	if shallow := fileVersion(c.commonDir(), "shallow"); a.Verdicts == nil || a.Shallow != shallow {
		*a = ancestors{Head: c.Head, Shallow: shallow, Verdicts: verdicts{}}
	}
	return a, err
}

func (p *Project) ancestorsName() string {
	return p.stateName("ancestors", p.Checkout.commonDir()+":"+p.Checkout.Root)
}

// maxAskedDirectly is how many new commits are put to git one by one. For more, a walk is cheaper.
const maxAskedDirectly = 200

// update finds a verdict for each of commits. If ctx ends first, the next call carries on.
func (a *ancestors) update(ctx context.Context, c Checkout, commits []string) error {
	for _, commit := range commits {
		if key := verdictKey(commit); a.Verdicts[key] == unasked {
			a.Verdicts[key] = unasked
		}
	}
	err := a.walk(ctx, c)
	if err == nil && a.Head != c.Head {
		err = a.moveTo(ctx, c)
	}
	if err != nil && (len(a.Frontier) == 0 || ctx.Err() == nil) {
		// The old HEAD is gone, or too far away to compare in time.
		a.Head, a.Frontier = c.Head, nil
		for key := range a.Verdicts {
			a.Verdicts[key] = unasked
		}
	} else if err != nil {
		return err
	}
	a.Verdicts[verdictKey(c.Head)] = ancestor
	unknown := slices.DeleteFunc(slices.Clone(commits), func(commit string) bool { return a.Verdicts[verdictKey(commit)] != unasked })
	if len(unknown) <= maxAskedDirectly {
		asking, cancel := share(ctx, 0.5)
		defer cancel()
		if err := a.ask(asking, c, unknown); !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	}
	for _, commit := range unknown {
		a.Verdicts[verdictKey(commit)] = awaited
	}
	a.Frontier = []string{c.Head}
	return a.walk(ctx, c)
}

func (a *ancestors) moveTo(ctx context.Context, c Checkout) error {
	err := c.each(ctx, nil, []string{"rev-list", "--left-right", a.Head + "..." + c.Head, "--"}, func(line string) bool {
		key := verdictKey(line[1:])
		if _, wanted := a.Verdicts[key]; wanted && line[0] == '>' {
			a.Verdicts[key] = ancestor
		} else if wanted {
			a.Verdicts[key] = stranger
		}
		return true
	})
	a.Head = c.Head
	return err
}

// ask has git list what is not behind HEAD. A missing commit would pass for an ancestor, so those go first.
func (a *ancestors) ask(ctx context.Context, c Checkout, commits []string) error {
	present, err := c.existing(ctx, commits)
	var ahead []string
	if err == nil && len(present) > 0 {
		ahead, err = c.revList(ctx, append([]string{"^" + c.Head}, present...))
	}
	if err != nil {
		return err
	}
	for _, commit := range commits {
		a.Verdicts[verdictKey(commit)] = stranger
		if slices.Contains(present, commit) && !slices.Contains(ahead, commit) {
			a.Verdicts[verdictKey(commit)] = ancestor
		}
	}
	return nil
}

// walk reads history from the frontier until it has met every awaited commit or the root.
func (a *ancestors) walk(ctx context.Context, c Checkout) error {
	if len(a.Frontier) == 0 {
		return nil
	}
	waiting := 0
	for _, v := range a.Verdicts {
		if v == awaited {
			waiting++
		}
	}
	frontier := map[string]bool{}
	for _, commit := range a.Frontier {
		frontier[commit] = true
	}
	err := c.each(ctx, a.Frontier, []string{"rev-list", "--parents", "--stdin"}, func(line string) bool {
		commit, parents, _ := strings.Cut(line, " ")
		delete(frontier, commit)
		for parent := range strings.FieldsSeq(parents) {
			frontier[parent] = true
		}
		if key := verdictKey(commit); a.Verdicts[key] == awaited {
			a.Verdicts[key] = ancestor
			waiting--
		}
		return waiting > 0
	})
	if err != nil {
		a.Frontier = slices.Sorted(maps.Keys(frontier))
		return err
	}
	a.Frontier = nil
	for key, v := range a.Verdicts {
		if v == awaited {
			a.Verdicts[key] = stranger
		}
	}
	return nil
}
