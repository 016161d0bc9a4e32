package toolchain

import (
	"fmt"
	"strings"
	"testing"
)

// Each case is a failed command, a later one that passed, and whether that fixed it: "surely", "probably" or "no".
func TestWhatALaterRunFixes(t *testing.T) {
	for _, c := range [][3]string{
		{"go test ./cart", "cd . && go test -v ./cart | tail", "surely"},
		{"go test ./cart", "go test ./cart/ ./tax", "surely"},
		{"go test ./cart/x", "go test ./cart/...", "surely"},
		{"go test ./carts", "go test ./cart/...", "no"},
		{"go test ./cart/x", "go test ./cart", "no"},
		{"go test -race ./cart", "go test ./...", "no"},
		{"go test ./cart", "go test -short ./...", "no"},
		{"go test -run A ./cart", "go test -run A ./...", "surely"},
		{"go test -run A ./cart", "go test -run B ./...", "no"},
		{"go build ./cart", "go vet ./...", "surely"},
		{"go build ./cart", "go list ./...", "no"},
		{"make fmt && make test", "make test", "surely"},
		{"mkdir out && npm run test", "npm test", "surely"},
		{"pytest -k cart", "pytest", "surely"},
		{"cargo test --features x", "cargo test", "no"},
		{"cargo test cart", "cargo build", "no"},
		{"git merge left", "git commit", "surely"},
		{"git merge left", "git push", "no"},
		{"git rebase main", "git commit", "no"},
		{"git push", "git push -u origin x", "surely"},
		{"go test ./cart", "make test", "probably"},
		{"go test ./cart", "npm test -- cart", "no"},
		{"make test", "go test ./...", "probably"},
		{"make test", "go test ./cart", "no"},
		{"make test", "pytest -k cart", "no"},
		{"make test-integration", "go test ./...", "no"},
		{"make test-integration", "make ci", "probably"},
		{"make build", "make test", "probably"},
		{"pytest tests/a.py", "go test ./...", "no"},
		{"make lint", "make ci", "no"},
		{"make lint", "go vet ./...", "probably"},
		{"make lint", "go vet ./cart", "no"},
		{"./deploy.sh", "make ci", "no"},
	} {
		failed, passed, got := NewRun(c[0]), NewRun(c[1]), "no"
		if failed.After(passed).Done() {
			got = "surely"
		} else if failed.Without(passed).Done() {
			got = "probably"
		}
		if got != c[2] {
			t.Errorf("%s, then %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestQuestionsAboutOneRun(t *testing.T) {
	for name, c := range map[string]struct {
		is      func(Run) bool
		yes, no string
	}{
		"a check": {func(r Run) bool { return r.IsCheck },
			"python manage.py test, bash scripts/lint.sh, npx -p x jest, uv run -q pytest", "python, python manage.py, /bin/test -f x"},
		"read-only": {func(r Run) bool { return r.IsReadOnly },
			"git branch, git tag -l v1, git stash list, git worktree list, terraform --help, ls | xargs rg x, gh api x",
			"git branch new, git stash drop, git push list, mkdir list, rm list, ls | xargs kill, xargs rg x, gh api -X POST x"},
		"incidental": {Run.IsIncidental, "git push, gh pr create, ls && git push", "git push && make, ./deploy"},
		"changing":   {Run.Changes, "./deploy, git push", "git add . && git commit, make test, ls"},
		"picking":    {Run.PicksTests, "go test -run A, pytest a.py::b, make test TEST=a", "go test ./cart"},
		"picking TestA": {func(r Run) bool { return r.Picks("TestA/case") },
			"go test -run=TestA, go test -run 'A|B'", "go test -run TestB, go test -run 'TestA|x/y', go test -run, go test -tags=TestA"},
		"filtered":     {Run.IsFiltered, "make | tail", "make | tee log, make | cat, make"},
		"lacking race": {func(r Run) bool { return r.Lacks(NewRun("go test -race")) }, "go test", "go test -race ./x, make test"},
		"preparing": {func(r Run) bool { return r.Prepares(NewRun("./gen && go test")) },
			"go mod tidy && go test", "./gen && go test, ls && go test"},
		"removing a.go": {func(r Run) bool { return r.Removes("src/a.go") }, "rm a.go, git rm src/a.go", "rm b.go, git add a.go"},
		"make's key":    {func(r Run) bool { return r.Key() == NewRun("make").Key() }, "cd /shop && make -q | tail", "cd sub && make, make x"},
	} {
		for want, commands := range map[bool]string{true: c.yes, false: c.no} {
			for command := range strings.SplitSeq(commands, ", ") {
				if c.is(NewRun(command)) != want {
					t.Errorf("%s is %s: want %v", command, name, want)
				}
			}
		}
	}
}

func TestTheCommitsOfARun(t *testing.T) {
	for _, c := range [][3]string{
		{"git commit -qam Fix", "", "[{ Fix false}]"},
		{"git commit --amend --message Fix", "[main abc1234] Fix", "[{abc1234 Fix true}]"},
		{"git commit -m \"$(cat <<EOF\nFix\n\nBody\nEOF\n)\"", "", "[{ Fix false}]"},
		{"git cherry-pick a b", "[main abc1234] One\n[main def5678] Two", "[{abc1234 One false} {def5678 Two false}]"},
		{"git commit -m Fix; true", "nothing to commit", "[]"},
		{"git commit --dry-run -m Fix", "", "[]"},
		{"cat log", "[main abc1234] Fix", "[]"},
	} {
		if got := fmt.Sprint(NewRun(c[0]).Commits(c[1], true)); got != c[2] {
			t.Errorf("%s: got %s, want %s", c[0], got, c[2])
		}
	}
}

func TestIsManifest(t *testing.T) {
	for file, want := range map[string]bool{"web/package.json": true, "requirements-dev.txt": true, "requirements.md": false, "notes.txt": false} {
		if IsManifest(file) != want {
			t.Errorf("%s: want %v", file, want)
		}
	}
}
