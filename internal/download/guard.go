package download

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"syscall"

	"code.dny.dev/ssrf"
)

// ErrPrivate is returned for an address that only AllowPrivate lets through.
var ErrPrivate = errors.New("a loopback or private address")

// A guard decides which addresses may be dialled.
type guard struct{ allowPrivate bool }

func (g guard) check(ip netip.Addr) error {
	ip = ip.Unmap().WithZone("")
	network := "tcp6"
	if ip.Is4() {
		network = "tcp4"
	}
	// The shared range of RFC 6598 is what some VPNs use for private hosts.
	isPrivate := ip.IsLoopback() || ip.IsPrivate() || netip.MustParsePrefix("100.64.0.0/10").Contains(ip)
	switch {
	case ip.IsLinkLocalUnicast():
		return fmt.Errorf("%s is a link-local address, which is always refused", ip)
	case isPrivate && g.allowPrivate:
		return nil
	case isPrivate:
		return fmt.Errorf("%s is %w", ip, ErrPrivate)
	case ssrf.New(ssrf.WithAnyPort()).Safe(network, netip.AddrPortFrom(ip, 443).String(), nil) != nil:
		return fmt.Errorf("%s is a reserved address, which is always refused", ip)
	}
	return nil
}

// control sees the address that is really dialled, after every lookup and redirect.
func (g guard) control(_, address string, _ syscall.RawConn) error {
	target, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	return g.check(target.Addr())
}

// guardedTransport keeps proxied requests apart. The user's proxy may well be
// private; what has to be checked there is the host that it is asked for.
type guardedTransport struct {
	guard
	direct, proxied *http.Transport
}

func newTransport(g guard) *guardedTransport {
	return &guardedTransport{
		guard:   g,
		direct:  &http.Transport{DialContext: (&net.Dialer{Control: g.control}).DialContext, ForceAttemptHTTP2: true},
		proxied: &http.Transport{Proxy: http.ProxyFromEnvironment},
	}
}

func (t *guardedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if scheme := request.URL.Scheme; scheme != "http" && scheme != "https" {
		return nil, fmt.Errorf("only http and https are fetched, not %s", scheme)
	}
	if proxy, err := t.proxied.Proxy(request); err != nil {
		return nil, err
	} else if proxy == nil {
		return t.direct.RoundTrip(request)
	}
	// A name that only the proxy can resolve is left to the proxy's own rules.
	addresses, _ := net.DefaultResolver.LookupNetIP(request.Context(), "ip", request.URL.Hostname())
	for _, ip := range addresses {
		if err := t.check(ip); err != nil {
			return nil, err
		}
	}
	return t.proxied.RoundTrip(request)
}
