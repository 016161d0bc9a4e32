package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// A platform is a system and a processor, as Go names them.
type platform struct{ os, arch string }

func (p platform) String() string { return p.os + "_" + p.arch }

var platforms = []platform{{"linux", "amd64"}, {"linux", "arm64"}, {"darwin", "amd64"}, {"darwin", "arm64"}, {"windows", "amd64"}}

// processor returns its name among C compilers.
func (p platform) processor() string {
	return map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[p.arch]
}

// A build says how a platform's binary is made.
type build struct {
	platform
	// settings are added to Go's environment.
	settings []string
	// libraryNotice is the file with the licence of the C library that is linked in, if any.
	libraryNotice string
}

func (r *release) builds() (builds []build, err error) {
	if r.zig == "" {
		return localBuilds(), nil
	}
	library, err := zigLibrary(r.zig)
	if err != nil {
		return nil, err
	}
	for _, p := range platforms {
		target := map[string]string{"linux": "linux-musl", "darwin": "macos.12.0", "windows": "windows-gnu"}[p.os]
		b := build{platform: p, settings: []string{"CC='" + r.zig + "' cc -target " + p.processor() + "-" + target, "CGO_CFLAGS=-O2 -g0"}}
		switch p.os {
		case "linux":
			b.libraryNotice = filepath.Join(library, "libc", "musl", "COPYRIGHT")
		case "windows":
			b.libraryNotice = filepath.Join(library, "libc", "mingw", "COPYING")
		case "darwin":
			stubs, err := writeAppleStubs()
			if err != nil {
				return nil, fmt.Errorf("write the stubs of Apple's libraries: %w", err)
			}
			b.settings = append(b.settings, "CGO_LDFLAGS='-L"+stubs+"' '-F"+stubs+"'")
		}
		builds = append(builds, b)
	}
	return builds, nil
}

// zigLibrary returns the folder with zig's C libraries.
func zigLibrary(zig string) (string, error) {
	out, err := exec.Command(zig, "env").Output()
	if err != nil {
		return "", fmt.Errorf("a release needs zig 0.15 as its C compiler: %w\n"+
			"Get it from https://ziglang.org/download or with `micromamba create -p DIR -c conda-forge zig=0.15`, and put it on PATH or name it with ZIG=FILE.\n"+
			"`make dist` builds for this machine without it", err)
	}
	_, rest, _ := strings.Cut(string(out), "lib_dir")
	if quoted := strings.Split(strings.TrimPrefix(rest, `"`), `"`); len(quoted) > 1 {
		return quoted[1], nil
	}
	return "", errors.New("`zig env` does not name its lib_dir")
}

// localBuilds returns this machine's own, and on Linux the other processor's if its compiler is there.
func localBuilds() []build {
	own := platform{runtime.GOOS, runtime.GOARCH}
	builds := []build{{platform: own}}
	for _, p := range platforms {
		if p.os != "linux" || own.os != "linux" || p == own {
			continue
		}
		compiler := p.processor() + "-linux-gnu-gcc"
		if _, err := exec.LookPath(compiler); err != nil {
			fmt.Fprintf(os.Stderr, "There is no archive for %s, which needs %s.\n", p, compiler)
			continue
		}
		builds = append(builds, build{platform: p, settings: []string{"CC=" + compiler}})
	}
	return builds
}

// goCommand runs a subcommand of go on the product.
func (b build) goCommand(subcommand string, args ...string) *exec.Cmd {
	cmd := exec.Command("go", append(append([]string{subcommand, "-tags",
		"fts5 osusergo sqlite_omit_load_extension " + b.resolverTag()}, args...), "./cmd/backtrail")...)
	cmd.Env = append(append(os.Environ(), "CGO_ENABLED=1", "GOOS="+b.os, "GOARCH="+b.arch), b.settings...)
	cmd.Stderr = os.Stderr
	return cmd
}

// resolverTag leaves macOS and Windows their own resolvers, which know of VPNs. A static binary cannot use the one of Linux.
func (b build) resolverTag() string {
	if b.os == "linux" {
		return "netgo"
	}
	return ""
}

func (r *release) compile(b build) (file, error) {
	binary := file{name: "backtrail", isProgram: true}
	linkFlags := "-s -w -X main.version=" + r.Version + " -X main.commit=" + r.Commit
	switch b.os {
	case "linux":
		linkFlags += " -extldflags -static"
	case "windows":
		binary.name += ".exe"
	}
	dir, err := os.MkdirTemp("", "release")
	if err != nil {
		return binary, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, binary.name)
	if err := b.goCommand("build", "-trimpath", "-ldflags", linkFlags, "-o", path).Run(); err != nil {
		return binary, fmt.Errorf("go build: %w", err)
	}
	binary.content, err = os.ReadFile(path)
	return binary, err
}
