//go:build release

package main

import (
	"debug/macho"
	"debug/pe"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// withRegistry returns a machine with npm, whose registry has the packages in dist.
func withRegistry(t *testing.T) *machine {
	tarballs, _ := filepath.Glob(filepath.Join(dist, "*.tgz"))
	if len(tarballs) != len(platforms)+1 {
		t.Fatalf("dist has the packages %v", tarballs)
	}
	routes := http.NewServeMux()
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	routes.Handle("/files/", http.StripPrefix("/files/", http.FileServer(http.Dir(dist))))
	for _, tarball := range tarballs {
		described, err := exec.Command("tar", "-xOf", tarball, "package/package.json").Output()
		check(t, err)
		var m manifest
		check(t, json.Unmarshal(described, &m))
		routes.HandleFunc("/"+m.Name, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"name":%q,"dist-tags":{"latest":%q},"versions":{%[2]q:{"dist":{"tarball":%q},%s}}`,
				m.Name, m.Version, server.URL+"/files/"+filepath.Base(tarball), described[1:])
		})
	}
	m := newMachine(t, "node", "npm", "npx")
	m.settings = []string{
		"npm_config_registry=" + server.URL, "npm_config_prefix=" + m.Path("node20"), "npm_config_ignore_scripts=true",
		"npm_config_audit=false", "npm_config_update_notifier=false",
	}
	return m
}

func TestAGlobalInstallWithNpm(t *testing.T) {
	m := withRegistry(t)
	m.run("", "npm", "install", "--global", "backtrail")
	if installed, _ := filepath.Glob(m.Path("node20/lib/node_modules/backtrail/node_modules/*")); len(installed) != 1 {
		t.Errorf("it installed %v", installed)
	}
	m.run("", m.Path("node20/bin/backtrail"), "init")
	if line := m.checkHooks(); !strings.Contains(line, "/node_modules/backtrail-linux-") {
		t.Errorf("a hook runs %s", line)
	}

	// Another version of Node has its packages in another folder.
	check(t, os.Rename(m.Path("node20"), m.Path("node22")))
	launcher := m.Path("node22/bin/backtrail")
	if out, err := m.try("", launcher, "doctor"); err == nil || !strings.Contains(out, "which cannot be run") {
		t.Errorf("doctor says %s", out)
	}
	m.run("", launcher, "init")
	m.checkHooks()

	check(t, os.RemoveAll(m.Path("node22/lib/node_modules/backtrail/node_modules")))
	if out, err := m.try("", launcher, "doctor"); err == nil || !strings.Contains(out, "is missing") {
		t.Errorf("the launcher says %s", out)
	}
}

func TestHooksOutliveTheCacheOfNpx(t *testing.T) {
	m := withRegistry(t)
	m.run("", "npx", "--yes", "backtrail", "init")
	check(t, os.RemoveAll(m.Path(".npm")))
	m.checkHooks()
}

func TestEachArchiveHasItsPlatformsBinaryAndTheNotices(t *testing.T) {
	sums := exec.Command("sha256sum", "--check", "checksums.txt")
	sums.Dir = dist
	if out, err := sums.Output(); err != nil || strings.Count(string(out), ": OK") != len(platforms) {
		t.Errorf("got %s, %v", out, err)
	}
	for _, p := range platforms {
		dir := t.TempDir()
		unpack := `tar -xzf "$0"/backtrail_*_$1.tar.gz -C "$2" || unzip -q "$0"/backtrail_*_$1.zip -d "$2"`
		check(t, exec.Command("sh", "-c", unpack, dist, p.String(), dir).Run())
		if notices, _ := os.ReadFile(dir + "/NOTICES.txt"); !strings.Contains(string(notices), "==== github.com/mattn/go-sqlite3") {
			t.Errorf("%s lacks its notices", p)
		}
		switch p.os {
		case "darwin":
			binary, err := macho.Open(dir + "/backtrail")
			check(t, err)
			if (binary.Cpu == macho.CpuArm64) != (p.arch == "arm64") {
				t.Errorf("%s is for %s", p, binary.Cpu)
			}
			check(t, binary.Close())
		case "windows":
			binary, err := pe.Open(dir + "/backtrail.exe")
			check(t, err)
			check(t, binary.Close())
		}
	}
}
