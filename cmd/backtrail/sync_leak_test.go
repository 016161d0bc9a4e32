//go:build unix

package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// A timeline is what one person has done with two remotes. Each private thing has a marker, a word that stands nowhere else.
type timeline struct {
	*rapid.T
	*talk
	remotes map[string]string
	// proofs holds, for the marker of a turn, a text that a remote's branches must have for it to be there.
	// It is empty for a marker that may never be.
	proofs map[string]string
	notes  []string
	// forgotten markers have been synced since, or are about to be.
	forgotten map[string]bool
	branches  []string
	markers   int
	// backups say which of the store and the remotes have one.
	backups map[string]bool
}

func (h *timeline) marker(proof string) string {
	h.markers++
	word := fmt.Sprintf("marker%dx", h.markers)
	h.proofs[word] = proof
	return word
}

// work does a turn that writes a file and commits it, without one of its lines.
func (h *timeline) work() {
	name := fmt.Sprintf("code%dx", h.markers)
	code := fmt.Sprintf("def %s():\n    first_%[1]s = 1\n    return first_%[1]s + 2\n", name)
	h.ask("Write " + h.marker(name))
	path := h.put(code, "shop", name+".py")
	h.call("Write", fmt.Sprintf(`{"file_path":%q,"content":%q}`, path, code+"sample = '"+h.marker("")+"'\n"), "Written", false)
	h.call("Bash", `{"command":"./report"}`, h.marker(""), false)
	h.finish("Wrote " + h.marker(name))
	h.git("add", "-A")
	h.git("commit", "-qm", "Work")
}

func (h *timeline) rewind() {
	h.ask("Look around")
	h.finish("It is a shop.")
	before := h.parent
	h.ask("Dear " + h.marker(""))
	h.finish("I cannot help " + h.marker(""))
	h.parent = before
	h.work()
}

func (h *timeline) switchBranch() {
	if h.branch != "main" {
		h.branch = "main"
		h.git("switch", "-q", "main")
		return
	}
	h.branch = "topic-" + h.marker("")
	h.proofs[strings.TrimPrefix(h.branch, "topic-")] = "refs/heads/" + h.branch
	h.git("switch", "-qc", h.branch)
	h.branches = append(h.branches, h.branch)
}

func (h *timeline) note() {
	word := h.marker("refs/heads/main")
	h.notes = append(h.notes, word)
	h.run("", "note", "Remember "+word)
}

func (h *timeline) forget() {
	var words []string
	for _, word := range slices.Sorted(maps.Keys(h.proofs)) {
		if strings.HasPrefix(h.proofs[word], "code") || slices.Contains(h.notes, word) {
			words = append(words, word)
		}
	}
	if len(words) > 0 {
		word := rapid.SampledFrom(words).Draw(h.T, "forgotten")
		h.run("", "forget", "--yes", "--matching", word)
		h.forgotten[word] = true
	}
}

// backUpOrRestore copies a folder aside, or puts that copy back.
func (h *timeline) backUpOrRestore(name, folder string) {
	backup := h.Path(name + ".backup")
	from, to := folder, backup
	if h.backups[name] {
		from, to = backup, folder
	}
	h.backups[name] = !h.backups[name]
	check(h.t, os.RemoveAll(to))
	check(h.t, os.CopyFS(to, os.DirFS(from)))
}

// restoreStore gives up on the markers that no remote ever had, since only the store knew that they were forgotten.
func (h *timeline) restoreStore(wasSent map[string]map[string]bool) {
	isRestoring := h.backups["store"]
	h.backUpOrRestore("store", filepath.Dir(h.Store()))
	if isRestoring {
		maps.DeleteFunc(h.forgotten, func(word string, _ bool) bool { return !wasSent["origin"][word] || !wasSent["fork"][word] })
	}
}

var markerPattern = regexp.MustCompile(`marker\d+x`)

// syncAndCheck adds to wasSent the markers that each remote then has.
func (h *timeline) syncAndCheck(wasSent map[string]map[string]bool) {
	h.run("", "sync")
	for name, remote := range h.remotes {
		holds := h.git("-C", remote, "log", "-p", "--branches") + h.git("-C", remote, "for-each-ref", "refs/heads")
		sent := h.published(remote)
		for _, word := range markerPattern.FindAllString(sent, -1) {
			if proof := h.proofs[word]; proof == "" || !strings.Contains(holds, proof) || h.forgotten[word] {
				h.Fatalf("%s is on %s. Its proof is %q, and forgotten is %v", word, name, proof, h.forgotten[word])
			}
			wasSent[name][word] = true
		}
	}
}

func TestNoMarkerIsOnARemoteWithoutItsProof(t *testing.T) {
	if testing.Short() {
		t.Skip("a short run draws too few stories to send anything")
	}
	t.Parallel()
	sentInAll := 0
	rapid.Check(t, func(rt *rapid.T) {
		h := &timeline{
			T: rt, talk: newUser(t).talk(true), remotes: map[string]string{},
			proofs: map[string]string{}, forgotten: map[string]bool{}, backups: map[string]bool{},
		}
		wasSent := map[string]map[string]bool{"origin": {}, "fork": {}}
		for _, name := range []string{"origin", "fork"} {
			h.remotes[name] = h.Path(name + ".git")
			h.git("clone", "-q", "--bare", ".", h.remotes[name])
			h.git("remote", "add", name, h.remotes[name])
			h.run("", "sync", "--remote", name, "--share", "pushed", "--yes")
		}
		steps := []string{"work", "push", "sync", "branch", "rewind", "note", "forget", "prune", "restore store", "restore remote", "delete", "push", "sync"}
		for range 30 {
			remote := rapid.SampledFrom([]string{"origin", "fork"}).Draw(rt, "remote")
			switch rapid.SampledFrom(steps).Draw(rt, "step") {
			case "work":
				h.work()
			case "rewind":
				h.rewind()
			case "branch":
				h.switchBranch()
			case "note":
				h.note()
			case "push":
				h.git("push", "-q", remote, "HEAD")
			case "delete":
				if len(h.branches) > 0 {
					h.git("-C", h.remotes[remote], "update-ref", "-d", "refs/heads/"+h.branches[0])
				}
			case "forget":
				h.forget()
				h.syncAndCheck(wasSent)
			case "prune":
				h.run("", "prune", "--max-size", "1kB")
			case "restore store":
				h.restoreStore(wasSent)
			case "restore remote":
				h.backUpOrRestore(remote, h.remotes[remote])
				// The store's own memory of the ref mends the remote, so both are never restored at once.
				h.syncAndCheck(wasSent)
			case "sync":
				h.syncAndCheck(wasSent)
			}
		}
		h.syncAndCheck(wasSent)
		for word := range wasSent["origin"] {
			if strings.HasPrefix(h.proofs[word], "code") {
				sentInAll++
			}
		}
	})
	if sentInAll == 0 {
		t.Error("no turn was ever sent, so the check saw nothing")
	}
}

func TestWhatAGeminiUserRanIsACommand(t *testing.T) {
	u := newUser(t)
	now := time.Now().UTC().Format(time.RFC3339Nano)
	report := "I ran the following shell command:\n```sh\necho \\`date\\`\n```\n\nThis produced the following result:\n```\nPlover Ltd\n```"
	chat := u.put(fmt.Sprintf(`{"sessionId":"chat","projectHash":"0","startTime":%[1]q,"kind":"main"}
{"id":"1","timestamp":%[1]q,"type":"user","content":[{"text":%[2]q}]}
{"id":"2","timestamp":%[1]q,"type":"user","content":[{"text":"I ran the following tests"}]}
`, now, report), "chat.jsonl")
	u.run("", "import", chat)
	has(t, u.run("", "export", "--all-projects", "--kind", "command"), "\"command\":\"echo `date`\"", "Plover Ltd")
	has(t, u.run("", "export", "--all-projects", "--kind", "prompt"), "following tests", "!Plover")
}

func TestSyncSignsInAsTheCloneDoes(t *testing.T) {
	team, remote := newTeam(t, "first")
	m := team[0]
	m.git("remote", "set-url", "origin", serveGit(t, remote))
	helper := func(password string) string { return "!f() { echo username=dev; echo password=" + password + "; }; f" }
	m.git("config", "--global", "credential.helper", helper("personal"))
	m.git("config", "--add", "credential.helper", "")
	m.git("config", "--add", "credential.helper", helper("open"))
	m.run("", "note", "Weights are in grams.")
	m.run("", "sync", "--remote", "origin", "--share", "notes", "--yes")
	has(t, m.published(remote), "in grams")

	// The same goes for its ssh command, which here runs the remote's side itself.
	m.git("remote", "set-url", "origin", "host.test:"+remote)
	m.git("config", "core.sshCommand", `f() { for last; do :; done; eval "git ${last#git-}"; }; f`)
	m.git("config", "ssh.variant", "simple")
	m.run("", "note", "Lengths are in metres.")
	m.run("", "sync", "--remote", "origin", "--share", "notes", "--yes")
	has(t, m.published(remote), "in metres")
}
