//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

func (u user) sh(script string) string {
	u.t.Helper()
	out, err := u.Run(u.repo, "", "sh", "-ec", script)
	check(u.t, err)
	return out
}

func (c *talk) write(path, text string) {
	c.call("Write", fmt.Sprintf(`{"file_path":%q,"content":%q}`, filepath.Join(c.repo, path), text), "", false)
}

func codeAbout(word string) (text string) {
	for i := range 12 {
		text += fmt.Sprintf("def %s_%d(): pass\n", word, i)
	}
	return text
}

func TestImportPutsRightWhatWasNotLinked(t *testing.T) {
	c := newUser(t).talk(false)
	c.branch = "deleted"
	c.ask("Add the walrus")
	c.write("walrus.py", codeAbout("walrus"))
	c.run("", "import")
	// This is how the first release left such a session.
	c.sql("UPDATE observations SET commit_sha = NULL; DELETE FROM work; DELETE FROM transcripts")
	id, _, _ := strings.Cut(c.run("", "search", "--kind", "prompt", "walrus"), " ")
	has(t, c.run("", "import"), "Imported 0 rows", "Linked 2 rows")
	has(t, c.run("", "search", "walrus"), "!walrus")
	check(t, os.WriteFile(filepath.Join(c.repo, "walrus.py"), []byte(codeAbout("walrus")), 0o600))
	c.sh("git add -A; git commit -qm squash")
	has(t, c.run("", "search", "--kind", "prompt", "walrus"), id, "Add the walrus")
}

func TestARemovedWorktreesSessionsJoinItsRepository(t *testing.T) {
	u := newUser(t)
	check(t, os.WriteFile(filepath.Join(u.repo, "seal.py"), []byte(codeAbout("seal")), 0o600))
	u.sh("git add -A; git commit -qm squash; git branch kept")
	for folder, branch := range map[string]string{"by-lines": "deleted", "by-branch": "kept", "shop/.claude/worktrees/inside": "gone", "unrelated": "other"} {
		c := u.talk(false)
		c.repo, c.branch = u.Path(folder), branch
		c.ask("Asked in " + folder)
		if folder == "by-lines" || branch == "gone" {
			c.write("seal.py", codeAbout("seal"))
		}
	}
	u.run("", "import")
	has(t, u.run("", "export"), "in by-lines", "in by-branch", "worktrees/inside", `!"path":".claude`, "!unrelated")
}

func TestARowBelongsWhereItsFileIs(t *testing.T) {
	u := newUser(t)
	u.sh("git init -q ../lib; git -C ../lib commit -q --allow-empty -m lib; git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib")
	u.run("", "note", "--pin", "Prices are cents")
	edit := sandbox.Payload{Event: "PostToolUse", Session: "s", Dir: string(u.Home), Tool: "Write", Input: &sandbox.ToolInput{FilePath: u.repo + "/limit.py", Content: "burst = 20"}}
	u.run(edit.String(), "hook")
	has(t, u.run("", "search", "burst"), "limit.py")

	resume := u.Command(u.repo, binary, "session", "resume")
	resume.Env = append(resume.Env, "CLAUDE_PROJECT_DIR="+u.repo)
	resume.Stdin = strings.NewReader(sandbox.Payload{Event: "SessionStart", Session: "s", Dir: u.repo + "/lib"}.String())
	guide, err := resume.Output()
	check(t, err)
	has(t, string(guide), "Prices are cents")
}

func TestAbbreviatedCommitsAreExpanded(t *testing.T) {
	u := newUser(t)
	head := strings.TrimSpace(u.sh("git rev-parse HEAD"))
	u.run(fmt.Sprintf(`{"text":"a","commit_sha":"abcdef1"}`+"\n"+`{"text":"b"}`+"\n"+`{"text":"c","commit_sha":%q}`, head[:8]), "import", "-")
	has(t, u.run("", "export"), `"commit_sha":"abcdef1"`, `"commit_sha":null`, `"commit_sha":"`+head)
}

func TestGitsFailureIsLoggedAndItsSettingsAreKept(t *testing.T) {
	u := newUser(t)
	realGit, err := os.Readlink(u.Path("bin", "git"))
	check(t, errors.Join(err, os.Remove(u.Path("bin", "git"))))
	check(t, os.WriteFile(u.Path("bin", "git"), []byte("#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec "+realGit+` "$@"`), 0o700))
	stop := func(settings ...string) string {
		hook := u.Command(u.repo, binary, "hook")
		hook.Env = append(hook.Env, settings...)
		hook.Stdin = strings.NewReader(sandbox.Payload{Event: "Stop", Session: "s", Dir: u.repo, Reply: "Done."}.String())
		check(t, hook.Run())
		return u.log()
	}
	has(t, stop("GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=safe.directory", "GIT_CONFIG_VALUE_0=*"), "!git")
	has(t, stop(), "git: ", "dubious ownership")
}
