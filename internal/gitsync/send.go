package gitsync

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/proof"
)

// mustSend reports whether this store's ref may be out of date.
func (x *exchange) mustSend() bool {
	r := x.remote
	if r.Level == None && r.Tip == "" && x.tips[r.Self] == "" {
		return false
	}
	hasNewProof := r.Level.needsProof() && x.evidence.hash() != r.Proof
	return r.IsStale || len(r.Dirty) > 0 || !r.Forgot.At.IsZero() || x.tips[r.Self] != r.Tip || hasNewProof
}

// send brings this store's ref up to date.
func (x *exchange) send() error {
	r := x.remote
	b, err := x.findBase(r, x.cache, x.tips[r.Self])
	if err != nil {
		return fmt.Errorf("read what was sent: %w", err)
	}
	if b.isSigned() && (b.commit != r.Tip || r.IsStale) {
		if err := x.catchUpWith(b); err != nil {
			return fmt.Errorf("catch up with what was sent: %w", err)
		}
	}
	p, err := x.currentProof()
	if err != nil {
		return err
	}
	if x.isHeld && b.commit == "" && r.Tip == "" && x.tips[r.Self] == "" {
		return nil
	}
	d, commit, err := x.commit(b, p)
	if err != nil {
		return fmt.Errorf("gather what to send: %w", err)
	}
	err = x.push(d, commit)
	isClear := err == nil
	if err == nil && (x.TookBack || !r.Forgot.At.IsZero()) {
		isClear, err = x.clearOlderRefs(d.base)
	}
	if x.TookBack = x.TookBack && isClear; err != nil {
		return err
	}
	// What was held back must be looked at again.
	r.Tip, r.Proof, r.Dirty, r.IsStale = commit, x.evidence.hash(), nil, x.isHeld
	if isClear {
		r.Forgot = forgetting{}
	}
	return x.save()
}

// currentProof falls back on the last one where the remote cannot give any. No new turn goes out then. Notes need no proof.
func (x *exchange) currentProof() (*proof.Proof, error) {
	if !x.remote.Level.needsProof() {
		return &proof.Proof{}, nil
	}
	if x.noEvidence == nil {
		var p *proof.Proof
		if p, x.noEvidence = x.prove(x.remote, x.evidence); x.noEvidence == nil {
			return p, p.Save(x.proofFile(x.remote))
		}
	}
	if x.remote.Level == Pushed {
		x.hold("the pushed commits could not be read: %v", withoutSecrets(x.noEvidence))
	}
	return proof.Load(x.proofFile(x.remote)), nil
}

// commit returns the base's own commit if there is nothing new to sign.
func (x *exchange) commit(b base, p *proof.Proof) (*draft, string, error) {
	r := x.remote
	d, err := x.newDraft(r, b, p)
	if err != nil {
		return nil, "", err
	}
	d.onlyTakesBack = x.isHeld
	marks, err := x.p.Fingerprints()
	if err != nil {
		return nil, "", err
	}
	next := manifest{
		Format: format, Author: x.author(), Level: r.Level, Marks: marks, Member: r.Self, Key: x.key.public(),
		// The clock keeps it growing when both the store and the remote have been restored.
		Sequence: max(r.Sequence+1, b.Sequence+1, time.Now().UnixMilli()),
	}
	commit, err := x.cache.Commit(x.ctx, b.commit, func(put git.Put) error {
		if err := d.fill(put); err != nil {
			return err
		}
		next.Digest = digestOf(d.files)
		content, err := next.signed(x.key)
		put(manifestPath, content)
		return err
	})
	isSame := next.Digest == b.Digest && next.Author == b.Author && next.Level == b.Level && slices.Equal(next.Marks, b.Marks)
	switch {
	case err != nil:
		return nil, "", err
	case isSame && b.commit == x.tips[r.Self] && b.Sequence >= r.Sequence:
		r.Sequence = b.Sequence
		return d, b.commit, nil
	case d.needsNewHistory() && !d.isWhole:
		// A topic may have lost its last row, which only all segments together can show.
		r.IsStale = true
		return x.commit(b, p)
	case b.commit != "" && (d.needsNewHistory() || !b.isSigned() || b.Level.rank() > r.Level.rank()):
		commit, err = x.cache.WithoutHistory(x.ctx, commit)
	}
	r.Sequence = next.Sequence
	return d, commit, err
}

func (x *exchange) push(d *draft, commit string) error {
	r, ref := x.remote, refPrefix+x.remote.Self
	onRemote := x.tips[r.Self]
	x.Provisional = d.provisional
	if commit == onRemote {
		return x.cache.SetRef(x.ctx, sentRef, commit)
	}
	replaces := onRemote != "" && !x.cache.Follows(x.ctx, commit, onRemote)
	r.NeedsScrub = r.NeedsScrub || replaces || d.needsNewHistory()
	if err := x.save(); err != nil {
		return err
	}
	if err := x.link.Push(x.ctx, x.cache, ref, commit, onRemote); err != nil {
		// A push can arrive though its answer is lost, so only the remote can say that this one did not.
		if refs, listErr := list(x.ctx, x.link); listErr == nil && refs[ref] == "" && r.Tip == "" {
			r.Sequence = 0
		}
		return hint.With(err, "this needs the right to push to "+refPrefix+"* there. Choose another remote, or only receive with --share none")
	}
	for _, local := range []string{ref, sentRef} {
		if err := x.cache.SetRef(x.ctx, local, commit); err != nil {
			return err
		}
	}
	x.Sent = total(d.fresh)
	if d.takesBack() || replaces && onRemote != d.base.commit {
		x.TookBack = true
		return x.checkGone(commit)
	}
	return nil
}

func (t *team) author() string { return cmp.Or(t.repo().UserName(t.ctx), "unnamed") }

func total(counts map[index.Kind]int) (sum int) {
	for _, n := range counts {
		sum += n
	}
	return sum
}
