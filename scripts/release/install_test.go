//go:build release

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

// These try the files that `make release` has left in dist.
var dist, _ = filepath.Abs("../../dist")

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A machine has ordinary tools, and neither Go nor a compiler.
type machine struct {
	sandbox.Home
	t        *testing.T
	settings []string
}

func newMachine(t *testing.T, tools ...string) *machine {
	home, err := sandbox.NewHome(filepath.Join(t.TempDir(), "a user"))
	check(t, err)
	for _, tool := range tools {
		check(t, home.InstallFromPath(tool))
	}
	return &machine{Home: home, t: t}
}

func (m *machine) try(stdin, program string, args ...string) (string, error) {
	cmd := m.Command(string(m.Home), program, args...)
	cmd.Env, cmd.Stdin = append(cmd.Env, m.settings...), strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (m *machine) run(stdin, program string, args ...string) string {
	m.t.Helper()
	out, err := m.try(stdin, program, args...)
	if err != nil {
		m.t.Fatalf("%s %s: %v: %s", program, args, err, out)
	}
	return out
}

// checkHooks records a turn and gets its guide by the lines that init wrote. It returns the first of them.
func (m *machine) checkHooks() string {
	m.t.Helper()
	var settings struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	data, err := os.ReadFile(m.Path(".claude", "settings.json"))
	check(m.t, err)
	check(m.t, json.Unmarshal(data, &settings))
	guide := ""
	for _, payload := range []sandbox.Payload{
		{Event: "UserPromptSubmit", Prompt: "Round the walrus prices"}, {Event: "Stop", Reply: "Done."}, {Event: "SessionStart", Source: "compact"},
	} {
		payload.Session, payload.Dir = "s", string(m.Home)
		guide = m.run(payload.String(), "sh", "-c", settings.Hooks[payload.Event][0].Hooks[0].Command)
	}
	if !strings.Contains(guide, "# Session Guide") || !strings.Contains(guide, "walrus") {
		m.t.Errorf("the guide is %q", guide)
	}
	return settings.Hooks["Stop"][0].Hooks[0].Command
}

// serveDist changes the last byte of each archive below /damaged.
func serveDist(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, err := os.ReadFile(filepath.Join(dist, filepath.Base(r.URL.Path)))
		if err != nil || strings.HasPrefix(r.URL.Path, "/missing") {
			http.NotFound(w, r)
			return
		}
		if strings.HasPrefix(r.URL.Path, "/damaged/backtrail_") {
			content[len(content)-1]++
		}
		_, _ = w.Write(content)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// checkRefusals requires that each setting gives its error, and leaves the installed binary alone.
func (m *machine) checkRefusals(binary string, install func() (string, error), refusals map[string]string) {
	check(m.t, os.WriteFile(binary, []byte("the installed one"), 0o700))
	for setting, want := range refusals {
		m.settings = append(m.settings, setting)
		out, err := install()
		m.settings = m.settings[:len(m.settings)-1]
		content, _ := os.ReadFile(binary)
		left, _ := os.ReadDir(filepath.Dir(binary))
		if err == nil || !strings.Contains(out, want) || string(content) != "the installed one" || len(left) != 1 {
			m.t.Errorf("%s: got %v, %s, and %v is left", setting, err, out, left)
		}
	}
}

func TestTheInstallScript(t *testing.T) {
	m, url := newMachine(t, "curl", "tar", "gzip", "sha256sum", "mktemp", "mkdir", "mv", "rm", "cp"), serveDist(t)
	m.settings = []string{"BACKTRAIL_DOWNLOADS=" + url}
	install := func() (string, error) { return m.try("", "sh", "-c", "curl -fsSL "+url+"/install.sh | sh") }
	if out, err := install(); err != nil {
		t.Fatal(out, err)
	}
	binary := m.Path(".local", "bin", "backtrail")
	m.run("", binary, "init")
	m.checkHooks()

	check(t, os.Mkdir(m.Path("other"), 0o700))
	check(t, os.WriteFile(m.Path("other", "uname"), []byte("#!/bin/sh\necho Plan9"), 0o700))
	m.checkRefusals(binary, install, map[string]string{
		"BACKTRAIL_DOWNLOADS=" + url + "/damaged": "is damaged", "BACKTRAIL_DOWNLOADS=" + url + "/missing": "could not be fetched",
		"PATH=" + m.Path("other") + ":" + m.Path("bin"): "no binary for Plan9",
	})
	m.settings = nil
	m.run("", "sh", filepath.Join(dist, "install.sh"))
	m.run("", binary, "--version")
}

// PowerShell for Linux runs the script, and is told that it is on Windows.
func TestThePowerShellScript(t *testing.T) {
	pwsh, err := exec.LookPath("pwsh")
	if err != nil {
		t.Skip("pwsh is not installed")
	}
	m, url := newMachine(t), serveDist(t)
	m.settings = []string{
		"BACKTRAIL_DOWNLOADS=" + url, "OS=Windows_NT", "PROCESSOR_ARCHITECTURE=AMD64", "LOCALAPPDATA=" + m.Path("Local"),
		"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "NO_COLOR=1",
	}
	install := func() (string, error) {
		return m.try("", pwsh, "-NoProfile", "-Command", fmt.Sprintf("try { irm %s/install.ps1 | iex } catch { echo $_.Exception.Message; exit 1 }", url))
	}
	binary := m.Path("Local", "Programs", "backtrail", "backtrail.exe")
	// The second run replaces the binary.
	for range 2 {
		out, err := install()
		if content, _ := os.ReadFile(binary); err != nil || !strings.HasPrefix(string(content), "MZ") {
			t.Fatal(out, err)
		}
	}
	m.checkRefusals(binary, install, map[string]string{
		"BACKTRAIL_DOWNLOADS=" + url + "/damaged": "is damaged", "BACKTRAIL_DOWNLOADS=" + url + "/missing": "could not be fetched",
		"PROCESSOR_ARCHITECTURE=x86": "64-bit Windows",
	})
}
