package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"strings"
)

// A Site is a running `backtrail web`, with a client that keeps its cookie.
type Site struct {
	// Address is as it was printed, and Origin is that without the path and the key.
	Address, Origin string
	Client          *http.Client
	cmd             *exec.Cmd
}

// Serve starts the binary's server in a folder, and visits its address once.
func (h Home) Serve(dir, binary string) (*Site, error) {
	s := &Site{cmd: h.Command(dir, binary, "web", "--no-open", "--port", "0")}
	s.cmd.Stderr = os.Stderr
	stdout, err := s.cmd.StdoutPipe()
	if err == nil {
		err = s.cmd.Start()
	}
	if err == nil {
		_, err = fmt.Fscanln(stdout, &s.Address)
	}
	jar, jarErr := cookiejar.New(nil)
	if err := errors.Join(err, jarErr); err != nil {
		return nil, err
	}
	s.Origin, _, _ = strings.Cut(s.Address, "/?")
	s.Client = LoopbackClient(jar)
	_, _, err = s.Get(strings.TrimPrefix(s.Address, s.Origin))
	return s, err
}

// LoopbackClient takes every host name for this machine, as a browser does with those below localhost.
func LoopbackClient(jar http.CookieJar) *http.Client {
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		_, port, _ := strings.Cut(address, ":")
		return new(net.Dialer).DialContext(ctx, network, "127.0.0.1:"+port)
	}
	return &http.Client{Jar: jar, Transport: &http.Transport{DialContext: dial}}
}

// Get returns a page's status and body.
func (s *Site) Get(path string) (int, string, error) {
	request, err := http.NewRequest(http.MethodGet, s.Origin+path, nil)
	if err != nil {
		return 0, "", err
	}
	return s.Do(request)
}

// Do does the same for any request.
func (s *Site) Do(request *http.Request) (int, string, error) {
	response, err := s.Client.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return response.StatusCode, string(body), err
}

// Stop does what Ctrl-C does.
func (s *Site) Stop() error { return errors.Join(s.cmd.Process.Signal(os.Interrupt), s.cmd.Wait()) }
