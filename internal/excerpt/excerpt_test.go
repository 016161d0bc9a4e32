package excerpt

import (
	"strings"
	"testing"
)

// Each sample is a tool's output with the lines that explain it marked by "»".
var samples = map[string]string{
	"go test":  "=== RUN   TestA\n    a_test.go:3: only a log\n--- PASS: TestA (0.00s)\n=== RUN   TestB\n»    b_test.go:9: got 1, want 2\n»--- FAIL: TestB (0.00s)\nFAIL\nFAIL\tshop\t0.1s",
	"go build": "# shop\n»./cart.go:4:2: undefined: total",
	"cargo":    "   Compiling shop v0.1.0\n»error[E0308]: mismatched types\n» --> src/main.rs:4:5\n  |\nerror: could not compile `shop`",
	"pytest":   "    def test_a():\n>       assert f() == 2\n»E       assert 1 == 2\n»FAILED test_a.py::test_a - assert 1 == 2\n=== 1 failed, 2 passed in 0.1s ===",
	"unittest": "»FAIL: test_a (t.T.test_a)\nTraceback (most recent call last):\n  File \"t.py\", line 7, in test_a\n»AssertionError: -4 != 0\nFAILED (failures=1)",
	"jest":     "»FAIL src/a.test.js\n»  ● cart › rounds\n\n»    expect(received).toBe(expected)\n»    Expected: 11\n»    Received: 10\nTests:       1 failed, 3 passed",
	"vitest":   "» FAIL  src/a.test.ts > rounds\n»AssertionError: expected 10 to be 11\n Tests  1 failed | 3 passed (4)",
	"tsc":      "»src/a.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.\nFound 1 error in src/a.ts:3",
	"eslint":   "»/shop/a.js\n»  3:7  error  'x' is never used  no-unused-vars\n✖ 1 problem (1 error, 0 warnings)",
	"gcc":      "a.c: In function 'main':\n»a.c:3:5: error: unknown type name 'foo'\nmake: *** [Makefile:2: a] Error 1",
	"make":     "»make: *** No rule to make target 'x'.  Stop.",
}

func TestTheLinesThatExplainSurviveALongLog(t *testing.T) {
	filler := strings.Repeat("one more step is done\n", 3000)
	for tool, sample := range samples {
		var want []string
		for line := range strings.Lines(sample) {
			if rest, marked := strings.CutPrefix(line, "»"); marked {
				want = append(want, strings.TrimSpace(rest))
			}
		}
		log := Clip(filler+strings.ReplaceAll(sample, "»", "")+"\n"+filler, 4096)
		if got := Explain(log, 6); strings.Join(got, "\n") != strings.Join(want, "\n") || len(log) > 4096 || !ShowsFailure(log) {
			t.Errorf("%s: got %q, want %q", tool, got, want)
		}
	}
}

func TestAnUnknownToolIsExplainedByItsHintsOrItsEnd(t *testing.T) {
	for output, want := range map[string]string{"a\nb\nc\nd\n": "b|c|d", "start\nconnection refused\nbye": "connection refused"} {
		if got := strings.Join(Explain(output, 5), "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPassingRunsShowNoFailure(t *testing.T) {
	for _, output := range []string{"ok  \tshop\t0.1s", "--- PASS: TestError (0s)\nError: expected", "5 passed, 0 failed in 1s", "0 issues.", "✖ 2 problems (0 errors, 2 warnings)"} {
		if ShowsFailure(output) {
			t.Errorf("%q", output)
		}
	}
}

func TestSignature(t *testing.T) {
	const traceback = "  File \"/w/%\", line 3, in main\nTypeError: 'NoneType' object is not subscriptable"
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"a.go:4:2: undefined: roundHalfUp", "a.go:90:11: undefined: roundHalfUp", true},
		{"panic: open /tmp/x1/db at 0xc0001 after 1.5s: locked", "panic: open /tmp/y2/db at 0xc0fff after 30ms: locked", true},
		{"a.go:4:2: undefined: roundHalfUp", "a.go:4:2: undefined: roundDown", false},
		{strings.Replace(traceback, "%", "a.py", 1), strings.Replace(traceback, "%", "b.py", 1), false},
	} {
		if a, b := Signature(c.a), Signature(c.b); a == "" || (a == b) != c.same {
			t.Errorf("%q and %q", a, b)
		}
	}
	for _, vague := range []string{"FAIL\nError: exit status 1", "Error: context deadline exceeded\n" + strings.Repeat("a test's chatter\n", 99) + "FAIL"} {
		if got := Signature(vague); got != "" {
			t.Errorf("a vague failure has the signature %q", got)
		}
	}
}

func TestWhichSuitesFailed(t *testing.T) {
	for output, want := range map[string]string{"# shop/cart\n": "shop/cart", "# shop/cart_test\n": "", "FAIL\tshop/cart_test\t0.1s\n": "shop/cart_test"} {
		if got := strings.Join(ReadResults(output).FailedSuites, " "); got != want {
			t.Errorf("%q: got %q", output, got)
		}
	}
}

func TestIsCut(t *testing.T) {
	for output, want := range map[string]bool{Clip(strings.Repeat("line\n", 999), 200): true, "[9 lines truncated]": true, "it was truncated": false} {
		if IsCut(output) != want {
			t.Errorf("%q: want %v", output, want)
		}
	}
}
