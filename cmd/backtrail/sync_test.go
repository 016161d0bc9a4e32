//go:build unix

package main

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

// A member has a clone and a store of its own.
type member struct {
	user
	name string
}

// newTeam returns people who have cloned one repository, and the folder of that.
func newTeam(t *testing.T, names ...string) (members []member, remote string) {
	remote = filepath.Join(t.TempDir(), "shop.git")
	for i, name := range names {
		m := member{newUser(t), name}
		if i == 0 {
			m.git("clone", "-q", "--bare", ".", remote)
		}
		m.git("clone", "-q", remote, "../clone")
		m.repo = m.Path("clone")
		m.git("config", "user.name", name)
		members = append(members, m)
	}
	return members, remote
}

func (u user) git(args ...string) string {
	u.t.Helper()
	out, err := u.Run(u.repo, "", "git", args...)
	check(u.t, err)
	return out
}

// published returns all that can be reached from sync's refs in a repository.
func (u user) published(remote string) string {
	return u.git("-C", remote, "log", "-p", "--glob=refs/backtrail/*")
}

// serveGit returns the address at which a repository can be reached with the password "open".
func serveGit(t *testing.T, remote string) string {
	gitPath, err := exec.LookPath("git")
	check(t, err)
	backend := &cgi.Handler{Path: gitPath, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(remote), "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=dev"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "open" {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/" + filepath.Base(remote)
}

func TestSyncOverHTTP(t *testing.T) {
	team, remote := newTeam(t, "first", "second")
	setUp := []string{"sync", "--remote", serveGit(t, remote), "--share", "notes", "--yes"}
	team[0].run("", "note", "Weights are in grams.")
	out, code := team[0].try("", setUp...)
	has(t, fmt.Sprint(out, code), "could not read Username", "hint: nothing was changed", "\n1")
	for _, m := range team {
		// This setting is the clone's own, and must reach the cache too.
		m.git("config", "credential.helper", "!f() { echo username=dev; echo password=open; }; f")
		m.run("", setUp...)
	}
	has(t, team[1].run("", "search", "weights"), "in grams", "by first")
}

// A story is what three members have done. Each text in it is a word that stands nowhere else.
type story struct {
	*rapid.T
	team   []member
	remote string
	levels []string
	// notes are by their words. branches are pushed and not merged yet.
	notes    map[string]sharedNote
	turns    map[string]turn
	branches []string
	words    int
}

type sharedNote struct {
	by                    int
	id                    string
	isPinned, isForgotten bool
}

type turn struct {
	by       int
	isPushed bool
}

func (s *story) word() string {
	s.words++
	return fmt.Sprintf("word%dx", s.words)
}

func (s *story) note(who int) {
	word := s.word()
	id := regexp.MustCompile(`[0-9a-z]{12}`).FindString(s.team[who].run("", "note", "--pin", word))
	s.notes[word] = sharedNote{by: who, id: id, isPinned: true}
}

// change unpins or forgets one of a member's notes.
func (s *story) change(who int, forgets bool) {
	for _, word := range slices.Sorted(maps.Keys(s.notes)) {
		n := s.notes[word]
		if n.by != who || n.isForgotten || !forgets && !n.isPinned {
			continue
		}
		if forgets {
			s.team[who].run("", "forget", "--yes", n.id)
		} else {
			s.team[who].run("", "note", "--unpin", n.id)
		}
		n.isPinned, n.isForgotten = false, forgets
		s.notes[word] = n
		return
	}
}

// work does a turn on a new branch, and commits it.
func (s *story) work(who int, isPushed bool) {
	m, word := s.team[who], s.word()
	m.git("switch", "-qc", "b"+strconv.Itoa(s.words))
	code := fmt.Sprintf("def %s():\n    first_%[1]s = 1\n    return first_%[1]s + 2\n", word)
	path := m.put(code, "clone", fmt.Sprint("f", s.words, ".py"))
	for _, p := range []sandbox.Payload{
		{Event: "UserPromptSubmit", Prompt: "Write " + word},
		{Event: "PostToolUse", Tool: "Write", Call: "w", Input: &sandbox.ToolInput{FilePath: path, Content: code}},
		{Event: "PostToolUse", Tool: "Bash", Call: "b", Input: &sandbox.ToolInput{Command: "make ran-" + word}, Response: &sandbox.Output{}},
		{Event: "Stop", Reply: "Wrote " + word},
	} {
		p.Session, p.Turn, p.Dir = "s"+strconv.Itoa(s.words), "t"+strconv.Itoa(s.words), m.repo
		m.run(p.String(), "hook")
	}
	m.git("add", "-A")
	m.git("commit", "-qm", "Work")
	if isPushed {
		m.git("push", "-q", "origin", "HEAD")
		s.branches = append(s.branches, "b"+strconv.Itoa(s.words))
	}
	m.git("switch", "-q", "main")
	s.turns[word] = turn{who, isPushed}
}

func (s *story) merge(who int) {
	if m := s.team[who]; len(s.branches) > 0 {
		m.git("pull", "-q", "--ff-only")
		m.git("merge", "-q", "--squash", "origin/"+s.branches[0])
		m.git("commit", "-qm", "Squash "+s.branches[0])
		m.git("push", "-q", "origin", "main")
		s.branches = s.branches[1:]
	}
}

// killSync leaves any git that the sync had started to run on, as a real kill does.
func (s *story) killSync(who int, after time.Duration) {
	cmd := s.team[who].Command(s.team[who].repo, binary, "sync")
	check(s.team[who].t, cmd.Start())
	time.Sleep(after)
	_ = cmd.Process.Kill() // It may have ended.
	_ = cmd.Wait()
}

func (s *story) mayBeShared(word string) (talk, commands bool) {
	if n, isNote := s.notes[word]; isNote {
		return s.levels[n.by] != "none", false
	}
	t := s.turns[word]
	return s.levels[t.by] == "all" || s.levels[t.by] == "pushed" && t.isPushed, s.levels[t.by] == "all"
}

func (s *story) published() string {
	return s.team[0].published(s.remote)
}

func (s *story) checkLevels() {
	for _, found := range regexp.MustCompile(`(ran-)?(word\d+x)`).FindAllStringSubmatch(s.published(), -1) {
		if talk, commands := s.mayBeShared(found[2]); !talk || found[1] != "" && !commands {
			s.Fatalf("%s is on the remote, at the levels %v", found[0], s.levels)
		}
	}
}

// checkEnd compares each member's store and view with what the story says that they should be.
func (s *story) checkEnd() {
	for range 2 {
		for _, m := range s.team {
			m.git("pull", "-q", "--ff-only")
			m.run("", "sync", "--yes")
		}
	}
	published := s.published()
	for who, m := range s.team {
		stored, seen := m.run("", "export"), m.run("", "search", "--json", "--limit", "1000")
		want := func(where, text, word string, isWanted bool) {
			if strings.Contains(text, word) != isWanted {
				s.Fatalf("%s: want %s %s: %v", m.name, word, where, isWanted)
			}
		}
		for word, n := range s.notes {
			isShared, _ := s.mayBeShared(word)
			isHere := !n.isForgotten && (isShared || n.by == who)
			want("on the remote", published, word, isShared && !n.isForgotten)
			want("stored", stored, word, isHere)
			want("seen", seen, word, isHere)
			want("pinned", regexp.MustCompile(`"`+word+`".*`).FindString(stored), `"pinned"`, isHere && n.isPinned)
		}
		for word, t := range s.turns {
			talk, commands := s.mayBeShared(word)
			isMerged := strings.Contains(m.git("log", "-p"), word)
			want("stored", stored, "Write "+word, talk || t.by == who)
			want("stored", stored, "ran-"+word, commands || t.by == who)
			want("seen", seen, "Write "+word, isMerged && (talk || t.by == who))
		}
	}
}

func TestThreeStoresEndAlike(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(rt *rapid.T) {
		s := &story{T: rt, notes: map[string]sharedNote{}, turns: map[string]turn{}}
		s.team, s.remote = newTeam(t, "first", "second", "third")
		for _, m := range s.team {
			level := rapid.SampledFrom([]string{"pushed", "all", "notes", "none"}).Draw(rt, "level")
			s.levels = append(s.levels, level)
			m.run("", "sync", "--remote", "origin", "--share", level, "--yes")
		}
		for range 30 {
			who := rapid.IntRange(0, 2).Draw(rt, "who")
			switch step := rapid.SampledFrom([]string{"sync", "note", "push", "kill", "forget", "merge", "unpin", "commit"}).Draw(rt, "step"); step {
			case "sync":
				s.team[who].run("", "sync")
			case "kill":
				s.killSync(who, time.Duration(rapid.IntRange(15, 120).Draw(rt, "ms"))*time.Millisecond)
			case "note":
				s.note(who)
			case "forget", "unpin":
				s.change(who, step == "forget")
			case "push", "commit":
				s.work(who, step == "push")
			case "merge":
				s.merge(who)
			}
			s.checkLevels()
		}
		s.checkEnd()
	})
}

func TestOnesOwnNoteOutlastsATeammatesWithTheSameWords(t *testing.T) {
	members, _ := newTeam(t, "one", "two")
	share := func(who int) { members[who].run("", "sync", "--remote", "origin", "--share", "notes", "--yes") }
	members[0].run("", "note", "--all-branches", "Prices are cents")
	share(0)
	share(1)
	members[1].run("", "note", "--all-branches", "Prices are cents")
	members[0].run("", "forget", "--yes", "--matching", "cents")
	share(0)
	share(1)
	has(t, members[1].run("", "note", "--list"), "Prices are cents")
}
