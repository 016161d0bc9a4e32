package git

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/fnv"
	"maps"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
)

type verdict byte

const (
	unasked verdict = iota
	ancestor
	notAncestor
	// awaited commits are being looked for by a walk that has not finished.
	awaited
)

// Ancestors remembers which commits are ancestors of a HEAD. When HEAD moves,
// only the commits between the two are read. It survives a round trip through JSON.
type Ancestors struct {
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

// Has reports whether a commit is known to be an ancestor of Head.
func (a *Ancestors) Has(commit string) bool { return a.Verdicts[verdictKey(commit)] == ancestor }

// Keep forgets the verdicts on all other commits.
func (a *Ancestors) Keep(commits []string) {
	kept := verdicts{}
	for _, commit := range commits {
		kept[verdictKey(commit)] = a.Verdicts[verdictKey(commit)]
	}
	a.Verdicts = kept
}

// maxAskedDirectly is how many new commits are put to git one by one. For more, a walk is cheaper.
const maxAskedDirectly = 5000

// Update moves to head, and finds a verdict for each of commits. If ctx ends first, the next call carries on.
func (a *Ancestors) Update(ctx context.Context, r Repo, head string, commits []string) error {
	if shallow := r.ShallowVersion(); a.Verdicts == nil || a.Shallow != shallow {
		*a = Ancestors{Head: head, Shallow: shallow, Verdicts: verdicts{}}
	}
	// With an entry of its own, a new commit gets its verdict from the move if it lies between the two HEADs.
	for _, commit := range commits {
		if key := verdictKey(commit); a.Verdicts[key] == unasked {
			a.Verdicts[key] = unasked
		}
	}
	err := a.walk(ctx, r)
	if err == nil && a.Head != head {
		err = a.moveTo(ctx, r, head)
	}
	if err != nil && (len(a.Frontier) == 0 || ctx.Err() == nil) {
		// The old HEAD is gone, or too far away to compare in time.
		a.Head, a.Frontier = head, nil
		for key := range a.Verdicts {
			a.Verdicts[key] = unasked
		}
	} else if err != nil {
		return err
	}
	a.Verdicts[verdictKey(head)] = ancestor
	unknown := lists.Keep(commits, func(commit string) bool { return a.Verdicts[verdictKey(commit)] == unasked })
	if len(unknown) <= maxAskedDirectly {
		asking, cancel := timeouts.Share(ctx, 0.5)
		defer cancel()
		if err := a.ask(asking, r, unknown); !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	}
	for _, commit := range unknown {
		a.Verdicts[verdictKey(commit)] = awaited
	}
	a.Frontier = []string{head}
	return a.walk(ctx, r)
}

func (a *Ancestors) moveTo(ctx context.Context, r Repo, head string) error {
	err := r.each(ctx, nil, []string{"rev-list", "--left-right", a.Head + "..." + head, "--"}, func(line string) bool {
		key := verdictKey(line[1:])
		if _, wanted := a.Verdicts[key]; wanted && line[0] == '>' {
			a.Verdicts[key] = ancestor
		} else if wanted {
			a.Verdicts[key] = notAncestor
		}
		return true
	})
	a.Head = head
	return err
}

// ask has git list what is not behind HEAD. A missing commit would pass for an ancestor, so those go first.
func (a *Ancestors) ask(ctx context.Context, r Repo, commits []string) error {
	present, err := r.Existing(ctx, commits)
	var ahead []string
	if err == nil && len(present) > 0 {
		ahead, err = r.History(ctx, present, []string{a.Head})
	}
	if err != nil {
		return err
	}
	for _, commit := range commits {
		a.Verdicts[verdictKey(commit)] = notAncestor
	}
	for _, commit := range present {
		a.Verdicts[verdictKey(commit)] = ancestor
	}
	for _, commit := range ahead {
		if _, wanted := a.Verdicts[verdictKey(commit)]; wanted {
			a.Verdicts[verdictKey(commit)] = notAncestor
		}
	}
	return nil
}

// walk reads history from the frontier until it has met every awaited commit or the root.
func (a *Ancestors) walk(ctx context.Context, r Repo) error {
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
	err := r.each(ctx, a.Frontier, []string{"rev-list", "--parents", "--stdin"}, func(line string) bool {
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
			a.Verdicts[key] = notAncestor
		}
	}
	return nil
}
