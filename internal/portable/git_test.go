package portable

import (
	"os"
	"path/filepath"
	"testing"
)

func newRepository(t *testing.T) user {
	u := newUser(t)
	u.git("init", "-qb", "main")
	u.git("config", "core.autocrlf", "true")
	u.git("commit", "-q", "--allow-empty", "-m", "Start")
	return u
}

func (u user) commit() {
	u.git("add", "-A")
	u.git("commit", "-qm", "Work")
}

func TestMemoryFollowsASquashAndASync(t *testing.T) {
	u := newRepository(t)
	u.git("switch", "-qc", "prices")
	u.ask("Round the walrus prices")
	u.write("src/price.go", "src/price.go")
	u.reply("They are rounded, as " + u.Path("notes.txt") + " says.")
	u.commit()
	u.git("switch", "-q", "main")
	has(t, u.run("search", "walrus"), "!Round")
	u.git("merge", "-q", "--squash", "prices")
	u.git("commit", "-qm", "Squash")
	u.git("branch", "-qD", "prices")
	has(t, u.run("search", "walrus")+u.run("log"), "Round the walrus prices  merged")
	has(t, u.run("why", filepath.FromSlash("src/price.go:2")), "asked  Round the walrus prices")

	remote := filepath.Join(tempDir(t), "remote.git")
	u.git("init", "-qb", "main", "--bare", remote)
	u.git("remote", "add", "origin", remote)
	u.git("push", "-qu", "origin", "main")
	u.run("sync", "--remote", "origin", "--share", "pushed", "--yes")
	teammate := newUser(t)
	teammate.git("clone", "-q", remote, ".")
	teammate.run("sync", "--remote", "origin", "--share", "none", "--yes")
	has(t, teammate.run("why", "src/price.go:2"), "asked  Round the walrus prices", "as ~", "!A User")
}

const composed, decomposed = "caf\u00e9.go", "cafe\u0301.go"

func TestANameWithAnAccentIsOneFile(t *testing.T) {
	for _, names := range [][2]string{{composed, decomposed}, {decomposed, decomposed}} {
		u := newRepository(t)
		u.ask("Price the coffee")
		u.write(names[0], names[1])
		u.reply("Done.")
		// git on macOS composes the name by itself.
		check(t, os.Rename(filepath.Join(u.dir, names[0]), filepath.Join(u.dir, composed)))
		u.commit()
		for _, name := range []string{composed, decomposed} {
			has(t, u.run("why", name+":1"), "asked  Price the coffee")
			has(t, u.run("search", "--file", name), "Price the coffee")
		}
	}
}

func TestANameInAnotherCaseIsOneFile(t *testing.T) {
	u := newRepository(t)
	if len(spellingsOf(u.dir)) < 3 {
		t.Skip("this disk tells capitals from small letters")
	}
	u.ask("Round the prices")
	u.write("src/Price.go", "SRC/price.go")
	u.reply("Done.")
	u.commit()
	has(t, u.run("export"), `"path":"src/Price.go"`)
	has(t, u.in(spellingsOf(u.dir)[2]).run("why", "src/price.go:1"), "asked  Round the prices")
}
