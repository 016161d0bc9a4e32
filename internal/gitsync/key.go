package gitsync

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"strings"
)

// A key is the secret by which a store is known.
type key struct{ seed []byte }

func (k key) public() string {
	return base64.StdEncoding.EncodeToString(ed25519.NewKeyFromSeed(k.seed)[ed25519.SeedSize:])
}

func (k key) sign(message []byte) []byte {
	return ed25519.Sign(ed25519.NewKeyFromSeed(k.seed), message)
}

func isSignedBy(public string, message, signature []byte) bool {
	raw, err := base64.StdEncoding.DecodeString(public)
	return err == nil && len(raw) == ed25519.PublicKeySize && ed25519.Verify(raw, message, signature)
}

// fingerprint is short enough for two people to compare.
func fingerprint(public string) string {
	sum := sha256.Sum256([]byte(public))
	return hex.EncodeToString(sum[:8])
}

// tag is a hash that only this store and its copies can make, so it confirms nobody's guess.
func (k key) tag(parts ...string) string {
	mac := hmac.New(sha256.New, k.seed)
	mac.Write([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(mac.Sum(nil)[:8])
}

// memberPrefix lets a store find its own ref again after it has lost its set-up.
func (t *team) memberPrefix() string { return t.key.tag("member", t.p.ID)[:8] }

// newMemberID differs for each remote, since a member may take back from one what it still sends to another.
func (t *team) newMemberID() string { return t.memberPrefix() + strings.ToLower(rand.Text()[:8]) }
