package gitsync

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/git"
)

const (
	manifestPath  = "member.json"
	withdrawnPath = "withdrawn.txt"
	maxManifest   = 64 << 10
)

// A manifest says whose a commit is.
type manifest struct {
	Format int    `json:"format"`
	Author string `json:"author"`
	Level  Level  `json:"level"`
	// Fingerprints distinguish the project from others on the same remote.
	Marks []string `json:"marks"`

	// The second release wrote none of the rest, and signed nothing.
	Member string `json:"member"`
	Key    string `json:"key"`
	// Sequence grows with each commit, so that an old one cannot pass for news.
	Sequence int64 `json:"sequence"`
	// Digest covers all other files.
	Digest string `json:"digest"`
}

type signature struct {
	Signature []byte `json:"signature"`
}

// signed returns the content of the manifest's file.
func (m manifest) signed(k key) ([]byte, error) {
	var content bytes.Buffer
	if err := encode(&content, m); err != nil {
		return nil, err
	}
	err := encode(&content, signature{k.sign(bytes.TrimSpace(content.Bytes()))})
	return content.Bytes(), err
}

func encode[T any](out *bytes.Buffer, line T) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(line)
}

func digestOf(files map[string]git.Blob) string {
	sum := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if path != manifestPath {
			fmt.Fprintf(sum, "%s\x00%s\x00", path, files[path].ID)
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// A version is one commit of a member's ref. If it has a key, that key has signed all of it.
type version struct {
	manifest
	commit string
	files  map[string]git.Blob
}

func (v version) isSigned() bool { return v.Key != "" }

var errBadSignature = errors.New("its signature does not match its content")

func readVersion(ctx context.Context, cache git.Cache, member, commit string) (version, error) {
	files, err := cache.Blobs(ctx, commit)
	if err != nil {
		return version{}, err
	}
	file := files[manifestPath]
	if file.ID == "" || file.Size > maxManifest {
		return version{}, errors.New(manifestPath + " is missing or too large")
	}
	content, err := readFile(ctx, cache, file)
	if err != nil {
		return version{}, err
	}
	v := version{commit: commit, files: files}
	if err := json.NewDecoder(bytes.NewReader(content)).Decode(&v.manifest); err != nil {
		return version{}, fmt.Errorf("%s: %w", manifestPath, err)
	}
	if !v.isSigned() {
		seconds, err := cache.TimeOf(ctx, commit)
		v.Sequence = seconds * 1000
		return v, err
	}
	var s signature
	message, rest, _ := bytes.Cut(content, []byte("\n"))
	if json.Unmarshal(rest, &s) != nil || !isSignedBy(v.Key, message, s.Signature) || v.Member != member || v.Digest != digestOf(files) {
		return version{}, errBadSignature
	}
	return v, nil
}

// readFile returns nothing for a file that is not there.
func readFile(ctx context.Context, cache git.Cache, file git.Blob) (content []byte, err error) {
	if file.ID == "" {
		return nil, nil
	}
	err = readFiles(ctx, cache, []git.Blob{file}, func(_ string, all []byte) error {
		content = all
		return nil
	})
	return content, err
}

func readFiles(ctx context.Context, cache git.Cache, files []git.Blob, visit func(path string, content []byte) error) error {
	return cache.Read(ctx, files, func(file git.Blob, reader io.Reader) error {
		content, err := io.ReadAll(reader)
		if err != nil {
			return err
		}
		return visit(file.Path, content)
	})
}

// rowFiles returns the segments that hold rows or snapshots.
func (v version) rowFiles() (files []git.Blob) {
	for _, path := range slices.Sorted(maps.Keys(v.files)) {
		if sort, _ := parseSegment(path); tableOf[sort] != "" && v.files[path].Size <= maxSegment {
			files = append(files, v.files[path])
		}
	}
	return files
}
