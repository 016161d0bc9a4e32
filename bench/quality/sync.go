package main

import (
	bigendian "encoding/binary"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A sentRow is a line of an export, or of a segment on the remote.
type sentRow struct {
	ID, Kind, Text, Path string
	Rewound              bool
	Lines                []byte
}

// scoreSync pushes main to a folder and syncs at the level pushed. It judges the result by git alone, with no code of sync's.
func scoreSync() {
	sender := realClone()
	remote := sender.Path("remote.git")
	sender.git("init", "-q", "--bare", "-b", "main", remote)
	sender.git("push", "-q", remote, "HEAD:refs/heads/main")
	start := time.Now()
	sender.run("sync", "--remote", remote, "--share", "pushed", "--yes")
	took := time.Since(start)

	isRewound := map[string]bool{}
	for line := range strings.Lines(sender.run("export")) {
		r := decode[sentRow]([]byte(line))
		isRewound[r.ID] = r.Rewound
	}
	texts, hashes := committed(sender, remote)
	kinds, lines, unproven, rewound := map[string]int{}, 0, 0, 0
	for line := range strings.Lines(sender.git("-C", remote, "log", "-p", "--format=", "--glob=refs/backtrail/*")) {
		if !strings.HasPrefix(line, `+{"id":`) {
			continue
		}
		r := decode[sentRow]([]byte(line[1:]))
		kinds[r.Kind]++
		if isRewound[r.ID] {
			rewound++
		}
		if r.Kind != "edit" {
			continue
		}
		for _, text := range strings.Split(r.Text, "\n")[1:] {
			if lines++; !texts[r.Path+"\n"+strings.TrimSpace(text)] {
				unproven++
			}
		}
		for i := 0; i < len(r.Lines); i += 8 {
			if !hashes[bigendian.BigEndian.Uint64(r.Lines[i:])] {
				unproven++
			}
		}
	}
	fmt.Printf("Sync sent %v in %.1f s. Of %d lines of edits, and their hashes, the remote's commits lack %d. Rewound rows: %d.\n",
		kinds, took.Seconds(), lines, unproven, rewound)
	fmt.Printf("Of the lines that the sender's why answers, a teammate's answers %s with the same session.\n", sharedWhy(sender, remote))
}

// committed returns the lines that a repository's branches add, each behind its path, and the hashes of those that they add or remove.
func committed(c clone, repo string) (texts map[string]bool, hashes map[uint64]bool) {
	texts, hashes = map[string]bool{}, map[uint64]bool{}
	path := ""
	for line := range strings.Lines(c.git("-C", repo, "log", "-p", "-U0", "--no-renames", "--format=", "--branches")) {
		if names, isHeader := strings.CutPrefix(line, "diff --git a/"); isHeader {
			path, _, _ = strings.Cut(names, " b/")
		} else if line[0] == '+' {
			texts[path+"\n"+strings.TrimSpace(line[1:])], hashes[hashOf(path, line)] = true, true
		} else if line[0] == '-' {
			hashes[hashOf(path, line)|1] = true
		}
	}
	return texts, hashes
}

// hashOf follows the format of a row's "lines": FNV-1a of the word characters, then CRC-32 of the path.
func hashOf(path, line string) uint64 {
	words := fnv.New32a()
	for _, c := range []byte(line[:min(len(line), 4<<10+1)]) {
		if c >= 0x80 || c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' {
			words.Write([]byte{c})
		}
	}
	return uint64(words.Sum32())<<32 | uint64(crc32.ChecksumIEEE([]byte(path))&^1)
}

func sharedWhy(sender clone, remote string) string {
	mate := clone{store: newStore("teammate")}
	mate.dir = mate.Path("cli")
	must(mate.Run(string(mate.Home), "", "git", "clone", "-q", remote, "cli"))
	mate.run("sync", "--remote", "origin", "--share", "none", "--yes")
	var answered mean
	truth := decode[map[string][]string](must(os.ReadFile(filepath.Join(work, "history", "commits.json"))))
	for _, targets := range linesOf(sender, truth) {
		for _, target := range targets {
			if own := decode[[]row]([]byte(sender.run("why", "--json", target))); len(own) > 0 {
				theirs := decode[[]row]([]byte(mate.run("why", "--json", target)))
				answered.addIf(len(theirs) > 0 && theirs[0].Session == own[0].Session)
			}
		}
	}
	return fmt.Sprintf("%.0f of %.0f (%s)", answered.sum, answered.count, answered)
}
