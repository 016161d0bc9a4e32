package web

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"html"
	"net"
	"os"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/system"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// usualPort keeps bookmarks working from one run to the next.
const usualPort = 7457

// listen opens a port, of which 0 is any that is free. With none it takes the usual one if it can.
func listen(port *int) ([]net.Listener, error) {
	listeners, err := listenOnLoopback(*cmp.Or(port, new(usualPort)))
	for tries := 0; err != nil && (port == nil || *port == 0) && tries < 5; tries++ {
		listeners, err = listenOnLoopback(0)
	}
	if port != nil && system.IsAddressInUse(err) {
		err = hint.With(fmt.Errorf("port %d is already in use", *port), "choose another with --port, or leave it out")
	}
	return listeners, err
}

// listenOnLoopback takes the port on ::1 too. A browser tries that address first, and must not meet a stranger there.
func listenOnLoopback(port int) ([]net.Listener, error) {
	first, err := net.Listen("tcp4", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return nil, err
	}
	second, err := net.Listen("tcp6", fmt.Sprint("[::1]:", first.Addr().(*net.TCPAddr).Port))
	if system.IsAddressInUse(err) {
		return nil, errors.Join(err, first.Close())
	} else if err != nil {
		return []net.Listener{first}, nil //nolint:nilerr // This machine has no IPv6.
	}
	return []net.Listener{first, second}, nil
}

// hostName returns the store's secret name below localhost. It is kept, so that bookmarks last.
func hostName(config workspace.Config) (string, error) {
	config, err := config.Resolve()
	if err != nil {
		return "", err
	}
	const length = 16
	kept, _ := os.ReadFile(config.Store + ".web")
	secret := string(kept)
	if len(secret) != length || strings.Trim(secret, "abcdefghijklmnopqrstuvwxyz234567") != "" {
		secret = strings.ToLower(rand.Text()[:length])
		// Beside a store that can only be read, the name lasts for one run.
		_ = system.WriteFile(config.Store+".web", []byte(secret), 0o600)
	}
	return "backtrail-" + secret + ".localhost", nil
}

// Address returns the one to open, with its key.
func (s *Server) Address() string { return s.guard.origin() + "/?key=" + s.guard.key }

// WriteOpener writes a page that leads to the address, and that only this user can read.
// A browser is started on that, since every user can list a process's arguments. The caller removes it.
func (s *Server) WriteOpener() (path string, err error) {
	folder := ""
	if paths.Exists("/snap/bin") {
		// A browser that is a snap sees neither /tmp nor hidden folders.
		folder, _ = paths.Home()
	}
	file, err := os.CreateTemp(folder, "backtrail-*.html")
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintf(file, `<!doctype html><meta http-equiv="refresh" content="0;url=%[1]s"><a href="%[1]s">Open backtrail</a>`,
		html.EscapeString(s.Address()))
	return file.Name(), errors.Join(err, file.Close())
}
