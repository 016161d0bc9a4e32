// Package web serves this machine's history to its owner's browser.
//
// Each page is a function that calls the same uses as the command line, and a template of the same name.
package web

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"time"

	"github.com/backtrail-dev/backtrail/internal/workspace"
)

//go:embed templates static
var files embed.FS

// A Server is listening on loopback.
type Server struct {
	config    workspace.Config
	listeners []net.Listener
	guard     guard
	templates *template.Template
}

func parseTemplates() (*template.Template, error) {
	return template.New("").Funcs(functions()).ParseFS(files, "templates/*.html")
}

// Listen opens a port, of which 0 is any that is free. With none it takes the usual one if it can.
func Listen(config workspace.Config, port *int) (*Server, error) {
	templates, err := parseTemplates()
	if err != nil {
		return nil, err
	}
	g := guard{key: rand.Text(), templates: templates}
	if g.name, err = hostName(config); err != nil {
		return nil, err
	}
	listeners, err := listen(port)
	if err != nil {
		return nil, err
	}
	if number := listeners[0].Addr().(*net.TCPAddr).Port; number != 80 {
		g.port = fmt.Sprint(":", number)
	}
	return &Server{config, listeners, g, templates}, nil
}

// Serve answers until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	mux := http.NewServeMux()
	mux.Handle("GET /static/{name}", http.FileServerFS(files))
	for pattern, page := range map[string]func(*visit) error{
		"GET /{$}": home, "GET /search": showSearch, "GET /session/{id...}": showSession, "GET /row/{id}": row, "GET /file/{path...}": file,
		"GET /notes": notes, "GET /documents": sources, "GET /document": document, "GET /newest": newest,
		"GET /pulls": pulls, "GET /pull": pull, "GET /usage": showUsage, "GET /corrections": showCorrections, "GET /export": export,
		"POST /pin": pin, "GET /forget": confirmForget, "POST /forget": runForget,
		"GET /": func(*visit) error { return errNoPage },
	} {
		mux.Handle(pattern, s.handler(page))
	}
	server := &http.Server{Handler: s.guard.around(mux), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	ended := make(chan error, len(s.listeners))
	for _, listener := range s.listeners {
		go func() { ended <- server.Serve(listener) }()
	}
	if err := <-ended; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
