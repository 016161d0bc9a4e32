package toolchain

import (
	"fmt"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/internal/shell"
)

func TestJudge(t *testing.T) {
	const failed = "--- FAIL: TestA (0s)"
	for _, c := range []struct {
		command  string
		exitCode int
		output   string
		want     Outcome
	}{
		{"go test ./...", 1, "", Failed},
		{"go test ./... 2>&1 | tail -5", 0, failed, Failed},
		{"go test ./... | tail; git diff --stat", 0, failed, Failed},
		{"uv run --with x python3.12 -m pytest | tail", 0, "1 failed in 0.1s", Failed},
		{"pnpm -r --filter web test:unit || true", 0, "Tests: 1 failed", Failed},
		{"./run_tests.sh | tail", 0, failed, Failed},
		{"npm install nosuch 2>&1 | tail -3", 0, "npm error 404", Failed},
		{"go test ./... | tail -5", 0, "ok  \tshop", Passed},
		{"go test ./... | grep FAIL", 1, "", Passed},
		{"go test ./...; $LASTEXITCODE; Get-Date", 0, "1", Unknown},
		{"go test ./...; $LASTEXITCODE", 0, "1", Unknown},
		{"go test ./...; echo $?", 0, "1", Unknown},
		{"go test ./... > out; echo exit=$?", 0, "exit=1", Unknown},
		{"pytest | head -1", 0, "F..", Unknown},
		{"cat ci.txt | tail", 0, failed, Passed},
		{"grep -rn error .", 0, "a.c:1:1: error: x", Passed},
		{"grep -q x a && echo yes", 1, "", Passed},
		{"find . | xargs grep x", 123, "", Passed},
		{"grep x missing", 2, "No such file", Failed},
		{"make && grep x a", 1, "error: no", Failed},
		{"git log | head", 141, "", Passed},
		{"git diff --quiet", 1, "", Passed},
		{"git push", 1, "", Failed},
		{"find . | xargs rm", 123, "", Failed},
		{"go test ./... | grep -v skip", 0, "ok  \tshop", Passed},
		{"go test ./... | grep -v skip", 1, failed, Failed},
		{"go run . | tail", 0, "panic: nil map\n\ngoroutine 1 [running]:", Failed},
		{"go test ./...; cat a_test.go", 0, failed, Unknown},
		{"go test ./... > x.log; cat x.log", 0, failed, Failed},
		{"go test ./...; git status", 0, failed, Failed},
		{"npm run dev", 130, "^C", Interrupted},
	} {
		if got := Judge(shell.Parse(c.command), c.exitCode, c.output); got != c.want {
			t.Errorf("%s: got %v, want %v", c.command, got, c.want)
		}
	}
}

func TestDependencies(t *testing.T) {
	for _, c := range [][2]string{
		{"cargo add serde --features derive && cargo test -p core", "added serde, tested core"},
		{"cargo update -p time --precise 0.3.36; cargo clean -p x", "updated time"},
		{"cd web && pnpm add -D zod 2>&1 | tail; pnpm --filter api build", "added zod, built api"},
		{"npm i x --omit dev; npm uninstall y; npm install; npm i --dry-run z", "added x, removed y"},
		{"yarn workspace web add react; yarn workspace web test", "added react, tested web"},
		{"bun remove a", "removed a"},
		{"go get -u a.test/b; go get c.test/d@none; go test ./cart ./...", "updated a.test/b, removed c.test/d, tested ./cart"},
		{"python3.12 -m pip install -r r.txt -t vendor 'foo>=2'", "added foo>=2"},
		{"uv add --optional web fastapi; uv pip uninstall x; uv lock -P y", "added fastapi, removed x, updated y"},
		{"pip install -U a; pip install --upgrade b; pip install $NAME; uv; npm", "updated a, updated b"},
		{"echo 'npm install x'", ""},
	} {
		var got []string
		for _, call := range shell.Parse(c[0]) {
			for _, d := range Dependencies(call) {
				got = append(got, d.Action+" "+d.Name)
			}
		}
		if strings.Join(got, ", ") != c[1] {
			t.Errorf("%s: got %q, want %s", c[0], got, c[1])
		}
	}
}

func TestWritten(t *testing.T) {
	for _, c := range [][2]string{
		{"sed -i '' 's/a/b/' x.go y.go", "[x.go y.go]"},
		{"sed -n 1p x.go > /dev/null 2>&1", "[]"},
		{"cat > 'a b.txt' <<EOF\nrm z\nEOF", "[a b.txt]"},
		{"git mv a b && cp c d && rm -rf build *.o", "[a b d]"},
		{"mv a out/; touch $NAME *.go ''; cp; git", "[a]"},
		{"gofmt -w . x.go; gofmt -l y.go | tee out.log", "[x.go]"},
	} {
		got := []string{}
		for _, call := range shell.Parse(c[0]) {
			got = append(got, Written(call)...)
		}
		if fmt.Sprint(got) != c[1] {
			t.Errorf("%s: got %v, want %s", c[0], got, c[1])
		}
	}
}
