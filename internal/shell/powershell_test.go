package shell

import (
	"slices"
	"strings"
	"testing"
)

func outline(line string) string {
	var calls []string
	for _, call := range Parse(line) {
		text := strings.Join(append([]string{call.Program()}, call.Args[1:]...), ",")
		for _, file := range call.Writes {
			text += " >" + file
		}
		if call.Piped {
			text = "|" + text
		}
		if call.Masked {
			text += " (masked)"
		}
		calls = append(calls, text)
	}
	return strings.Join(calls, "; ")
}

func TestPowerShellIsReadAsItsPOSIXEquivalent(t *testing.T) {
	for line, want := range map[string]string{
		`echo hi > src\new.go`:                                        "echo,hi >src/new.go",
		`Remove-Item -Force src\a.go, 'my b.go'`:                      "rm,src/a.go,my b.go",
		`Remove-Item build -Recurse -ErrorAction SilentlyContinue`:    "rm,build,-r",
		`Set-Content -Encoding utf8 a.txt 'it''s'`:                    "tee,a.txt",
		`Copy-Item -Destination b.go -Path a.go`:                      "cp,a.go,b.go",
		`Rename-Item src\a.go b.go`:                                   "mv,src/a.go,src/b.go",
		`New-Item -ItemType Directory src`:                            "mkdir,src",
		`Set-Location web; npm.cmd test 2>&1 | Select-Object -Last 5`: "cd,web (masked); npm,test (masked); |tail,-n,5",
		`.\gradlew.bat build && & "C:\Program Files\Go\go.exe" vet`:   "gradlew,build; go,vet",
		`$env:CI = 1; $out = go test ./...`:                           "1 (masked); go,test,./...",
		"go test `\n  .\\cart # all":                                  "go,test,./cart",
		`pwsh -Command "del a.go"`:                                    "rm,a.go",
		`Remove-Item a.go -WhatIf`:                                    "true",
		`Remove-Item Env:FOO; go vet > NUL`:                           "true (masked); go,vet",
		"<# later:\nRemove-Item a.go #> Remove-Item b.go":             "rm,b.go",
		`Set-Content (Join-Path -Path src "a b.go") x`:                "tee,src/a b.go",
		// These are POSIX lines.
		`echo a\ b > c\ d`:                    "echo,a b >c d",
		`grep -E foo\.go a`:                   "grep,-E,foo.go,a",
		`add-apt-repository x`:                "add-apt-repository,x",
		`echo "Remove-Item a" & wait`:         "echo,Remove-Item a (masked); wait",
		"cat > a.ps1 <<'E'\nRemove-Item b\nE": "cat >a.ps1",
	} {
		if got := outline(line); got != want {
			t.Errorf("%s: got %s", line, got)
		}
	}
}

func TestAPowerShellLineReadsBack(t *testing.T) {
	args := []string{"C:/A B/it's.exe", "", "$HOME", "a;b", "`", `"`, "@x", "a,b"}
	if calls := Parse(JoinPowerShell(args...)); len(calls) != 1 || !slices.Equal(calls[0].Args, args) {
		t.Errorf("got %q", calls[0].Args)
	}
}
