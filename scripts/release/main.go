// Command release writes the archives, the npm packages, the install scripts and the Homebrew formula to dist.
// The Makefile runs it from the top of the repository.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
)

// A release is what is being built.
type release struct {
	Version, Commit string
	// Address is the project's on GitHub, and Name its package's on npm.
	Address, Name string
	// zig is the C compiler for all platforms. Without it, only the archives that this machine's compilers can make are built.
	zig string
	// Sums has each archive's checksum by its platform, as in linux_amd64.
	Sums      map[string]string
	checksums strings.Builder
}

func main() {
	r := release{Sums: map[string]string{}}
	flag.StringVar(&r.Version, "version", "", "the version, without a v")
	flag.StringVar(&r.Commit, "commit", "", "the commit")
	flag.StringVar(&r.Address, "address", "", "the project's address")
	flag.StringVar(&r.Name, "name", "", "the npm package's name")
	flag.StringVar(&r.zig, "zig", "", "the zig program")
	flag.Parse()
	if err := r.run(); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func (r *release) run() error {
	builds, err := r.builds()
	if err != nil {
		return err
	}
	// Files of another version must not be published with these.
	if err := errors.Join(os.RemoveAll("dist"), os.Mkdir("dist", 0o755)); err != nil {
		return err
	}
	for _, b := range builds {
		if err := r.pack(b); err != nil {
			return fmt.Errorf("%s: %w", b.platform, err)
		}
	}
	if r.zig != "" {
		if err := errors.Join(r.writeLauncher(), r.writeFromTemplate("backtrail.rb"), r.writeFromTemplate("install.ps1")); err != nil {
			return err
		}
	}
	return errors.Join(r.writeFromTemplate("install.sh"), write("checksums.txt", []byte(r.checksums.String())))
}

func (r *release) pack(b build) error {
	binary, err := r.compile(b)
	if err != nil {
		return err
	}
	notices, err := b.notices()
	if err != nil {
		return fmt.Errorf("gather the notices: %w", err)
	}
	manual, err := filesIn("README.md", "CHANGELOG.md", "docs")
	if err != nil {
		return err
	}
	name, archive := fmt.Sprintf("backtrail_%s_%s.tar.gz", r.Version, b.platform), tarOf
	if b.os == "windows" {
		name, archive = strings.TrimSuffix(name, ".tar.gz")+".zip", zipOf
	}
	content, err := archive(append(manual, binary, notices))
	if err != nil {
		return err
	}
	sum := fmt.Sprintf("%x", sha256.Sum256(content))
	r.Sums[b.String()] = sum
	fmt.Fprintf(&r.checksums, "%s  %s\n", sum, name)
	if err := write(name, content); err != nil || r.zig == "" {
		return err
	}
	if b.platform == platforms[0] {
		// The others differ only in the C library. Each archive has its own.
		err = write(notices.name, notices.content)
	}
	return errors.Join(err, r.writePackage(b.platform, binary, notices))
}

func write(name string, content []byte) error {
	fmt.Println("dist/" + name)
	return os.WriteFile("dist/"+name, content, 0o644)
}
