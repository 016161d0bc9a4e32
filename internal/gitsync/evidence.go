package gitsync

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/proof"
	"github.com/backtrail-dev/backtrail/internal/system"
)

const (
	branchPrefix = "refs/heads/"
	// maxProofCommits bounds the commits that are read. Work in older ones stays.
	maxProofCommits = 100_000
	// proofSlack is how many seconds before the first row the commits are read from.
	proofSlack = 3600
)

// A listed is a remote with the refs that it has now.
type listed struct {
	link git.Remote
	refs git.Listing
}

// code returns the commits of the branches, the tags and HEAD, by their refs.
func (l listed) code() map[string]string {
	refs := maps.Clone(l.refs)
	maps.DeleteFunc(refs, func(ref, _ string) bool { return strings.HasPrefix(ref, refPrefix) })
	return refs
}

// evidence is what the remote says that it has. The clone's remote-tracking branches may be stale, so they prove nothing.
type evidence struct {
	own listed
	// origin is listed only for a remote that holds none of the project's code.
	origin listed
	// fetched changes when the clone fetches, which may bring commits that it lacked.
	fetched string
}

func (t *team) gatherEvidence(r *Remote, own listed) (e evidence, err error) {
	e.own, e.fetched = own, git.FileVersion(t.repo().GitDir, "FETCH_HEAD")
	if r.ProofURL != "" {
		e.origin.link = t.linkTo("origin", r.ProofURL, own.link.MayPrompt)
		e.origin.refs, err = e.origin.link.List(t.ctx, refPrefix)
	}
	return e, err
}

// hash changes whenever the proof may have.
func (e evidence) hash() string {
	return index.Key(fmt.Sprint(e.own.code(), e.origin.code(), e.fetched))
}

// prove reads the commits behind the evidence. A remote that turns out to hold the project's code is its own proof from then on.
func (t *team) prove(r *Remote, e evidence) (*proof.Proof, error) {
	if t.p.Checkout.GitDir == "" {
		return &proof.Proof{}, nil
	}
	aside := paths.Join(folderOf(t.w), "objects")
	defer system.RemoveAll(aside)
	source, known := e.own, proof.Load(t.proofFile(r))
	repo, tips, err := t.reach(source, aside, known)
	if err != nil {
		return nil, err
	}
	if r.ProofURL != "" {
		hasCode, err := repo.SharesHistory(t.ctx, tips)
		if err != nil {
			return nil, err
		}
		if hasCode {
			r.ProofURL = ""
		} else {
			source = e.origin
			if repo, tips, err = t.reach(source, aside, known); err != nil {
				return nil, err
			}
		}
	}
	return t.readProof(r, repo, tips, source.refs, known)
}

// reach returns a repository that has the remote's commits, and the tips among them that it has.
// It downloads the branches that this store knows by name, since someone else may have merged or added to those.
// If the clone lacks a commit of the last proof, which another clone made, it downloads all.
func (t *team) reach(remote listed, aside string, last *proof.Proof) (git.Repo, []string, error) {
	repo, refs := t.repo(), remote.code()
	all := slices.Sorted(maps.Values(refs))
	tips, err := repo.Existing(t.ctx, all)
	if err != nil {
		return repo, nil, err
	}
	names, err := t.branchNames()
	if err != nil {
		return repo, nil, err
	}
	proven, err := repo.Existing(t.ctx, slices.Collect(maps.Keys(last.Commits)))
	if err != nil {
		return repo, nil, err
	}
	wantsAll := len(tips) == 0 || len(proven) < len(last.Commits)
	var missing []string
	for ref, commit := range refs {
		name, isBranch := strings.CutPrefix(ref, branchPrefix)
		isWanted := ref == "HEAD" || isBranch && (wantsAll || slices.Contains(names, name))
		if isWanted && !slices.Contains(tips, commit) {
			missing = append(missing, ref)
		}
	}
	if len(missing) == 0 {
		return repo, tips, nil
	}
	if repo, err = remote.link.FetchAside(t.ctx, aside, missing); err != nil {
		return repo, nil, err
	}
	tips, err = repo.Existing(t.ctx, all)
	return repo, tips, err
}

// estimateProof goes by the remote-tracking branches. It is for saying what waits, and nothing is sent by it.
func (t *team) estimateProof(r *Remote) (*proof.Proof, error) {
	name := r.Name
	if r.ProofURL != "" {
		name = "origin"
	}
	if name == "" || t.p.Checkout.GitDir == "" {
		return proof.Load(t.proofFile(r)), nil
	}
	refs, err := t.repo().RemoteBranches(t.ctx, name)
	if err != nil {
		return nil, err
	}
	return t.readProof(r, t.repo(), slices.Sorted(maps.Values(refs)), refs, proof.Load(t.proofFile(r)))
}

func (t *team) readProof(r *Remote, repo git.Repo, tips []string, refs git.Listing, known *proof.Proof) (*proof.Proof, error) {
	since, err := t.earliestWork(r)
	if err != nil {
		return nil, err
	}
	commits, err := repo.Changes(t.ctx, tips, nil, since-proofSlack, maxProofCommits)
	if err != nil {
		return nil, err
	}
	branches := map[string]bool{}
	for name := range refs.Under(branchPrefix) {
		branches[name] = true
	}
	return proof.Read(t.ctx, repo, commits, branches, known)
}

// earliestWork returns the time, in seconds, of the oldest row or commit whose lines may need proof.
func (t *team) earliestWork(r *Remote) (seconds int64, err error) {
	err = t.w.Index.DB().QueryRowContext(t.ctx, `SELECT min(
		coalesce((SELECT time / 1000 FROM observations WHERE project = ?1 AND origin = 0 AND (kind = 'note' OR ?2) ORDER BY time LIMIT 1), unixepoch()),
		coalesce((SELECT min(head_time) FROM work WHERE project = ?1 AND stamp = head AND head_time > 0 AND length(lines) > 0 AND worktree <> ?3), unixepoch()))`,
		t.p.ID, r.Level == Pushed, ancestry.Elsewhere).Scan(&seconds)
	return seconds, index.Classify(err)
}
