package index

import (
	"fmt"
	"strings"
	"testing"
)

func TestFilesOfSecretsAreNeverStored(t *testing.T) {
	command := func(line, output string) Row { return Row{Command: line, Text: line + "\n" + output} }
	for _, row := range []Row{
		{Kind: Edit, Path: "api/.env.local", Text: "api/.env.local\nFOO=hush"},
		{Kind: Failure, Path: "certs/a.key", Text: "Edit\nString: hush"},
		command("cat .env", "FOO=hush"), command("docker exec c cat /app/.env | sort", "FOO=hush"), command("git show HEAD:.env", "FOO=hush"),
		command("cat > .env <<EOF\nFOO=hush\nEOF", ""), command("echo FOO=hush >> .env", ""),
		command("echo hush >> ~/.pgpass", ""), command(`ssh web 'echo hush > "$APP"/.env'`, ""), command("echo hush | sudo tee -a .env", "hush"),
		command("jq . secrets.json", "hush"), command("ssh web 'cat /app/.env'", "hush"), command(`echo "$(cat .env)"`, "hush"),
		command("find . -name .env | xargs cat", "hush"), command("cd ~/.aws && cat credentials", "hush"), command("source .env && env", "hush"),
		command("f=.env; cat $f", "hush"), command("grep -rn FOO .", "./my app/.env:3:FOO=hush"),
		command("grep -rn FOO .", "./.env:1:FOO=hush\n./a-b/.env-2-BAR=hush"), command("git diff", "diff --git a/.env b/.env\n+++ b/.env\n+FOO=hush"),
	} {
		if clean := row.Clean(); strings.Contains(clean.Text, "hush") || clean.Clean() != clean {
			t.Errorf("%q became %q and then %q", row.Text, clean.Text, clean.Clean().Text)
		}
	}
	for _, row := range []Row{
		{Kind: Edit, Path: ".env.example", Text: "FOO=bar"}, command("source .env && go test", "FAIL"), command("jq .data.key a.json", "bar"),
		command("cp .env.example .env && make", "built"), command("docker run --env-file .env app", "up"), command("ls -l .env | head", "-rw"),
		command("./run", "cannot open /app/.env: denied"),
		command("git diff", "diff --git a/.env b/.env\ndiff --git a/a.go b/a.go\n+FOO=bar"),
	} {
		if clean := row.Clean(); clean != row {
			t.Errorf("%q became %q", row.Text, clean.Text)
		}
	}
}

func TestCleanRedactsEveryFieldAndBeforeItCuts(t *testing.T) {
	secret := "ghp_" + strings.Repeat("Zq7", 12)
	row := Row{Text: "x", Session: secret, Branch: secret, Agent: secret, Path: secret, Source: secret, Ref: secret, Status: secret, Digest: secret}
	if clean := fmt.Sprint(row.Clean()); strings.Contains(clean, "Zq7") {
		t.Errorf("got %s", clean)
	}
	// A cut through this passage would leave its end without its opening tag.
	text := strings.Repeat("kept\n", MaxText/4) + "<private>" + strings.Repeat("hush\n", MaxText) + "</private>"
	if strings.Contains(Row{Text: text}.Clean().Text, "hush") {
		t.Error("the end of a private passage survived the cut")
	}
	// A short hash of a short file can be guessed.
	if clean := (Row{Kind: Edit, Path: ".env", Text: ".env", Digest: "0badf00d"}).Clean(); clean.Digest != "" {
		t.Errorf("a file of secrets kept the digest %q", clean.Digest)
	}
}
