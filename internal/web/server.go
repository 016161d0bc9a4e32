// Package web serves this machine's history to its owner's browser.
//
// Each page is a function that calls the same uses as the command line, and a template of the same name.
package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"strings"
	"syscall"
	"time"

	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/internal/text/hint"
)

//go:embed templates static
var files embed.FS

// usualPort keeps bookmarks working from one run to the next.
const usualPort = 7457

// A Server is listening on loopback.
type Server struct {
	config    workspace.Config
	listener  net.Listener
	guard     guard
	templates *template.Template
}

// Listen opens a port, of which 0 is any that is free. With none it takes the usual one if it can.
func Listen(config workspace.Config, port *int) (*Server, error) {
	listen := func(port int) (net.Listener, error) { return net.Listen("tcp4", fmt.Sprint("127.0.0.1:", port)) }
	listener, err := listen(*cmp.Or(port, new(usualPort)))
	switch {
	case err == nil:
	case port == nil:
		listener, err = listen(0)
	case errors.Is(err, syscall.EADDRINUSE):
		err = hint.With(fmt.Errorf("port %d is already in use", *port), "choose another with --port, or leave it out")
	}
	if err != nil {
		return nil, err
	}
	templates, err := template.New("").Funcs(functions()).ParseFS(files, "templates/*.html")
	// A browser leaves the default port out of Host and Origin.
	host := strings.TrimSuffix(listener.Addr().String(), ":80")
	return &Server{config, listener, guard{host: host, key: rand.Text()}, templates}, err
}

// Address returns the one to open, with its key.
func (s *Server) Address() string { return s.guard.origin() + "/?key=" + s.guard.key }

// Serve answers until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	mux := http.NewServeMux()
	mux.Handle("GET /static/{name}", http.FileServerFS(files))
	for pattern, page := range map[string]func(*visit) error{
		"GET /{$}": home, "GET /search": search, "GET /session/{id...}": session, "GET /row/{id}": row, "GET /file/{path...}": file,
		"GET /notes": notes, "GET /documents": sources, "GET /document": document, "GET /newest": newest,
		"POST /pin": pin, "GET /forget": confirmForget, "POST /forget": forget,
		"GET /": func(*visit) error { return errNoPage },
	} {
		mux.Handle(pattern, s.handler(page))
	}
	server := &http.Server{Handler: s.guard.around(mux), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
