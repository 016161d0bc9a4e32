package download

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/internal/chunk"
)

func TestGuard(t *testing.T) {
	// Nothing is dialled here. Each address has its verdict without and with AllowPrivate.
	for address, want := range map[string]string{
		"93.184.216.34": "yes yes", "2606:4700::1": "yes yes",
		"127.0.0.1": "no yes", "::1": "no yes", "10.1.2.3": "no yes", "192.168.0.1": "no yes", "fd12::1": "no yes", "::ffff:127.0.0.1": "no yes",
		"169.254.1.1": "no no", "fe80::1%eth0": "no no", "::ffff:169.254.1.1": "no no", "0.0.0.0": "no no", "224.0.0.1": "no no",
	} {
		verdict := map[bool]string{true: "yes", false: "no"}
		ip := netip.MustParseAddr(address)
		if got := verdict[guard{false}.check(ip) == nil] + " " + verdict[guard{true}.check(ip) == nil]; got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func TestGet(t *testing.T) {
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/busy":
			if asked.Add(1) == 1 {
				w.Header().Set("Retry-After", "0")
				w.WriteHeader(http.StatusTooManyRequests)
			}
			fmt.Fprint(w, "at last")
		case "/later":
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusServiceUnavailable)
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "/file":
			http.Redirect(w, r, "file:///nothing", http.StatusFound)
		case "/bomb":
			w.Header().Set("Content-Encoding", "gzip")
			packer := gzip.NewWriter(w)
			_, _ = io.WriteString(packer, strings.Repeat("a", maxSize+1))
			_ = packer.Close()
		case "/latin":
			w.Header().Set("Content-Type", "text/plain; charset=iso-8859-1")
			fmt.Fprint(w, "caf\xe9")
		case "/pdf":
			fmt.Fprint(w, "%PDF-1.7")
		case "/png":
			fmt.Fprint(w, "\x89PNG\r\n\x1a\n")
		case "/app":
			fmt.Fprint(w, `<html><title>App</title><div id="root"></div><noscript>Enable JavaScript</noscript><script src="a.js"></script>`)
		case "/slow":
			<-r.Context().Done()
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	for path, want := range map[string]string{
		"/busy": "at last", "/latin": "café", "/later": "left alone for 1h0m0s", "/loop": "10 redirects", "/file": "only http and https", "/bomb": "16 MiB",
		"/pdf": "PDF", "/png": "binary", "/app": "without JavaScript", "/gone": "HTTP 404", "/slow": "longer than the limit",
	} {
		client := NewClient(true)
		if path == "/slow" {
			client.limit = 50 * time.Millisecond
		}
		if document, err := client.Get(context.Background(), server.URL+path, Validators{}); !strings.Contains(fmt.Sprint(document.Chunks, err), want) {
			t.Errorf("%s: got %q, %v", path, document.Chunks, err)
		}
	}
	if _, err := NewClient(false).Get(context.Background(), server.URL+"/busy", Validators{}); !errors.Is(err, ErrPrivate) || asked.Load() != 2 {
		t.Errorf("got %v after %d requests", err, asked.Load())
	}
}

func TestAProxiedRequestIsCheckedByItsTarget(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "relayed ", r.RequestURI) }))
	defer proxy.Close()
	address, err := url.Parse(proxy.URL)
	if err != nil {
		t.Fatal(err)
	}
	for allowPrivate, want := range map[bool]string{true: "relayed " + proxy.URL, false: ErrPrivate.Error()} {
		client := NewClient(allowPrivate)
		client.http.Transport.(*guardedTransport).proxied.Proxy = http.ProxyURL(address)
		if document, err := client.Get(context.Background(), proxy.URL, Validators{}); !strings.Contains(fmt.Sprint(document.Chunks, err), want) {
			t.Errorf("got %q, %v", document.Chunks, err)
		}
	}
}

func TestHTMLKeepsTheContentAndItsShape(t *testing.T) {
	const body = `<h1>Pools<a href="#p">¶</a></h1><p>A <a href="/x">pool</a> holds a_b &lt; 3 things.</p>
		<section id="cookie"><h2>Cookie</h2><pre><code class="language-sh"># not a heading</code></pre></section>
		<table><tr><th>Key</th><th>Use</th></tr><tr><td>max</td><td>limit</td></tr></table>`
	for _, page := range []string{
		`<nav>Home</nav><main><div class="breadcrumbs">Docs</div>` + body + `</main><footer>Legal</footer>`,
		`<div id="menu"><a href="/">Home</a></div><div>` + body + `</div><div class="footer">Legal</div>`,
	} {
		d, err := readAs("text/html", "page", page)
		want := "Pools\n\n# Pools\n\nA pool holds a_b < 3 things.|Pools > Cookie\n\n## Cookie\n\n```sh\n# not a heading\n```\n\n| Key | Use |\n|---|---|\n| max | limit |"
		if got := strings.Join(d.Chunks, "|"); got != want || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	text := "# T\n\n" + strings.Repeat("x", 1100) + " café *as* <is>"
	utf16 := "\xff\xfe"
	for _, r := range text {
		utf16 += string([]byte{byte(r), 0})
	}
	for _, saved := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), utf16, strings.Replace(text, "é", "\xe9", 1)} {
		if d, err := readAs("text/plain", "a.md", saved); err != nil || d.Chunks[0] != "T\n\n"+text {
			t.Errorf("got %q, %v", d.Chunks, err)
		}
	}
}

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{"---\na: b\n---\n# T\n\ntext\n===\n- ```\n  # x\n", "<main><h2>a</h2><table><td><table><td>b", "#\n>\n~~~"} {
		f.Add(seed, uint8(0))
		f.Add(seed, uint8(200))
	}
	f.Fuzz(func(t *testing.T, text string, repeats uint8) {
		_, _ = readAs("text/html", "n", text)
		text = strings.Repeat(text[:min(len(text), 300)]+" marker\n", int(repeats)+1)
		kept := 0
		for _, passage := range chunk.Markdown("n", text).Chunks {
			_, body, _ := strings.Cut(passage, "\n\n")
			kept += strings.Count(body, "marker")
			if len(passage) > 16<<10 {
				t.Errorf("a chunk has %d bytes", len(passage))
			}
		}
		if lower := strings.ToLower(text); kept <= int(repeats) && !strings.Contains(lower, "private") {
			t.Errorf("kept %d of %d lines", kept, int(repeats)+1)
		}
	})
}

func readAs(contentType, name, body string) (Page, error) {
	return source{contentType: contentType, name: name}.read(context.Background(), []byte(body))
}
