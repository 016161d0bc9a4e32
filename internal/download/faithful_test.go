package download

import (
	"compress/flate"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/backtrail-dev/backtrail/internal/hint"
)

// has wants each part in got, or with a leading "!" not in it.
func has(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if part, isAbsent := strings.CutPrefix(want, "!"); strings.Contains(got, part) == isAbsent {
			t.Errorf("want %q in:\n%.2000s", want, got)
		}
	}
}

func told(page Page, err error) string {
	return fmt.Sprint(strings.Join(page.Chunks, "\n"), " ", page.Notice, " ", err)
}

func TestAllOfAPageIsContent(t *testing.T) {
	filler := "<p>" + strings.Repeat("These words fill the page. ", 80) + "</p>"
	for body, wanted := range map[string][]string{
		`<p>Write <code>&amp;lt;</code> or &amp;gt;.</p><pre>a&lt;br /&gt;b &amp;amp;</pre>`:                               {"`&lt;` or &gt;.", "a<br />b &amp;"},
		`<table><tr><th>a<th>b<tr><td>one<td>x:<ul><li>two<li>three</ul><tr><td colspan=2><p>four<p>5|6</table>`:           {"| one | x: - two - three |", `| four 5\|6 |  |`},
		"<table><tr><td>one<td><pre>a\nb</pre><td>two<td><h3>three</h3></table>":                                           {"one\n\n```\na\nb\n```\n\ntwo"},
		`<b><table role=presentation><tr><td>one<td><blockquote>two</blockquote></table></b>`:                              {`| one | > two |`},
		`<table><tr><th>a<th>b<tr><td rowspan=2>x<td>1<tr><td>2<tr><td>y<td>3</table>`:                                     {"| x | 1 |\n|  | 2 |\n| y | 3 |"},
		`<label>Go</label><label>Rust</label><button role=tab>Zig</button><button>Copy</button>`:                           {"Go\n\nRust\n\nZig", "!Copy"},
		`<h3><button>A question?</button></h3><div hidden><p>folded</p></div><span hidden>gone</span>`:                     {"A question?", "folded", "!gone"},
		`<details><summary>More</summary>inside</details><dl><dt>term<dd>meaning</dl>`:                                     {"More\n\ninside", "term\n\nmeaning"},
		`<aside class="admonition-share-it"><a href=x>see also</a></aside><img class=math alt="x^2">`:                      {"see also", "x^2"},
		"<div class=fragment><div class=line>a;</div>\n<div class=line>  b;</div><div class=ttc>tip</div></div>":           {"```\na;\n  b;\n```", "!tip"},
		`<div><p>This lead stands beside the article, and is still a part of the text.</p></div><p>A &lt;private&gt; tag.`: {"This lead", "‹private› tag."},
	} {
		has(t, told(readAs("text/html", "page", "<main>"+body+"<article>"+filler+"</article></main>")), append(wanted, "fill the page")...)
	}
	has(t, told(readAs("text/html", "page", "<title>Own</title><p>Lead</p><h1>First</h1>a<h1>Second</h1>b")), "Own > Second")
}

func TestAPageComesOutRightOrIsRefused(t *testing.T) {
	const sentence = "日本語の説明です。"
	late := "<script>" + strings.Repeat("// padding\n", 200) + "</script>"
	for _, c := range []struct{ encoding, header, head, want string }{
		{"shift_jis", "", late + `<meta http-equiv=Content-Type content="text/html; charset=Shift_JIS">`, sentence},
		{"shift_jis", `; charset="sjis"`, "", sentence},
		{"iso-2022-jp", "", "<meta charset=iso-2022-jp>", sentence},
		{"utf-8", "; charset=iso-8859-1", "", sentence},
		{"utf-8", "", late, sentence},
		{"euc-jp", "", `<?xml version="1.0" encoding="EUC-JP"?>`, sentence},
		{"utf-16le", "", "\uFEFF", sentence},
		{"euc-jp", "; charset=utf-8", "", "cannot be read as utf-8"},
	} {
		encoding, err := htmlindex.Get(c.encoding)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := encoding.NewEncoder().String(c.head + "<p>" + sentence)
		has(t, c.encoding+c.header+": "+told(readAs("text/html"+c.header, "page", body)), c.want)
	}
}

func TestAStrayByteDoesNotSpoilAPage(t *testing.T) {
	has(t, told(readAs("text/html", "page", "<meta charset=utf-8><p>Größe \xa9"+strings.Repeat(" and more", 20))), "Größe")
}

func TestPrivatePassagesInAFile(t *testing.T) {
	for text, wanted := range map[string][]string{
		"Use `<private>`, then middle, then `</private>`. rest":     {"middle", "rest", "!left out"},
		"```\nuser: <private>\n```\n<private>HIDDEN</private> rest": {"rest", "!HIDDEN", "left out"},
		"`key <private>HIDDEN</private>` rest":                      {"rest", "!HIDDEN"},
		"start <private> never closed HIDDEN":                       {"start", "!HIDDEN", "left out"},
	} {
		has(t, told(readAs("text/plain", "a.md", text)), wanted...)
	}
}

func TestWhatServersSend(t *testing.T) {
	latest := "/one"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/latest":
			http.Redirect(w, r, latest, http.StatusFound)
		case "/stub", "/circle":
			fmt.Fprintf(w, `<html><meta http-equiv="Refresh" content="3;URL='%s'">Redirecting`, map[string]string{"/stub": "one", "/circle": "/circle?again"}[r.URL.Path])
		case "/zlib", "/flate", "/br":
			w.Header().Set("Content-Encoding", strings.NewReplacer("/zlib", "deflate", "/flate", "deflate", "/", "").Replace(r.URL.Path))
			var packer io.WriteCloser = zlib.NewWriter(w)
			if r.URL.Path == "/flate" {
				packer, _ = flate.NewWriter(w, 1)
			}
			fmt.Fprint(packer, "unpacked")
			_ = packer.Close()
		case "/bucket.md":
			w.Header().Set("Content-Type", "binary/octet-stream")
			fmt.Fprint(w, "<!-- a comment -->\n# Title\n\n<T> stays")
		default:
			http.ServeContent(w, r, "a.txt", time.Unix(1e9, 0), strings.NewReader("page "+r.URL.Path))
		}
	}))
	defer server.Close()
	get := func(path string, stored Validators) (Page, error) {
		return NewClient(true).Get(t.Context(), server.URL+path, stored)
	}
	for path, want := range map[string]string{"/stub": "page /one", "/zlib": "unpacked", "/flate": "unpacked", "/br": "compressed it with br", "/bucket.md": "<T> stays"} {
		has(t, told(get(path, Validators{})), want)
	}
	first, _ := get("/latest", Validators{})
	has(t, told(get("/latest", first.Validators)), "not modified")
	latest = "/two"
	has(t, told(get("/latest", first.Validators)), "page /two")
}

// pdfOf makes a PDF with a line of text on each page. A reader rebuilds the table of offsets that it lacks.
func pdfOf(trailer string, lines ...string) string {
	var objects, kids string
	for i, line := range lines {
		content := "BT /F 12 Tf 20 100 Td (" + line + ") Tj ET"
		objects += fmt.Sprintf("%d 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents %d 0 R/Resources<</Font<</F 3 0 R>>>>>> endobj\n"+
			"%[2]d 0 obj <</Length %d>> stream\n%s\nendstream endobj\n", 10+2*i, 11+2*i, len(content), content)
		kids += fmt.Sprint(10+2*i, " 0 R ")
	}
	return fmt.Sprintf("%%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n2 0 obj <</Type/Pages/Kids[%s]/Count %d>> endobj\n"+
		"3 0 obj <</Type/Font/Subtype/Type1/BaseFont/Helvetica>> endobj\n%strailer <</Root 1 0 R%s>>\n%%%%EOF\n", kids, len(lines), objects, trailer)
}

func TestPDFs(t *testing.T) {
	if _, err := exec.LookPath("pdftotext"); err != nil {
		t.Skip("poppler's pdftotext is not installed")
	}
	read := func(body string) string { return told(readAs("application/octet-stream", "spec.pdf", body)) }
	manual := pdfOf("", "first words", "", "third words")
	has(t, read(manual), "spec.pdf > page 1\n\nfirst words", "spec.pdf > page 3\n\nthird words", "!page 2")
	has(t, read(pdfOf("", "", "")), "may be a scan")
	key := strings.Repeat("ab", 32)
	has(t, read(pdfOf("/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<"+key+">/U<"+key+">>>", "secret")), "is encrypted")
	has(t, read("%PDF-1.4\nnothing"), "is damaged")
	defer func(usual time.Duration) { pdfTime = usual }(pdfTime)
	pdfTime = 0
	has(t, read(manual), "longer than the limit")
	t.Setenv("PATH", t.TempDir())
	_, err := readAs("", "spec.pdf", manual)
	has(t, fmt.Sprint(err, hint.Of(err)), "needs poppler", "apt install poppler-utils")
}

func TestRobots(t *testing.T) {
	const forAll = "Disallow: /orphan\nUser-agent: other\nDisallow: /\n\nUser-Agent: *\r\nDisallow: /a # why\nAllow: /a/b\nDisallow: /*.pdf$\nDisallow: /*?q=\nDisallow: /%C3%A9\nDisallow:\n"
	for text, verdicts := range map[string]string{
		forAll: "/ /orphan !/a !/ab /a/b/c !/x/y.pdf /y.pdf.html !/x?q=1 !/é",
		forAll + "User-agent: x\nUser-agent: Backtrail/1\nDisallow: /\nAllow: /$": "/ !/a/b !/x/",
	} {
		for verdict := range strings.FieldsSeq(verdicts) {
			path, isForbidden := strings.CutPrefix(verdict, "!")
			if address, _ := url.Parse(path); robots(text).allows(address) == isForbidden {
				t.Errorf("want %s from %q", verdict, text)
			}
		}
	}
}

func TestCrawlDelay(t *testing.T) {
	for text, want := range map[robots]time.Duration{
		"User-agent: *\nCrawl-delay: 0.5":                                                     time.Second / 2,
		"User-agent: *\nCrawl-delay: 600":                                                     maxDelay,
		"User-agent: *\nCrawl-delay: soon":                                                    0,
		"User-agent: *\nDisallow: /a\nUser-agent: other\nCrawl-delay: 3":                      0,
		"User-agent: Backtrail\nUser-agent: x\nCrawl-delay: 2\nUser-agent: *\nCrawl-delay: 3": 2 * time.Second,
	} {
		if got := text.delay(); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func FuzzWhatASiteSends(f *testing.F) {
	f.Add("User-agent: *\nDisallow: /*a*$\nCrawl-delay: 9e9")
	f.Add("<urlset><url><loc>a</loc></url></urlset><base href=%><meta http-equiv=refresh content=0;x>`<private>`</private>")
	base := &url.URL{Scheme: "http", Host: "example.test", Path: "/a/"}
	f.Fuzz(func(t *testing.T, text string) {
		robots(text).allows(base)
		robots(text).delay()
		parseSitemap([]byte(text))
		for _, contentType := range []string{"text/html", "text/markdown"} {
			page, _ := source{contentType, "n", base}.read(t.Context(), []byte(" "+text))
			for _, link := range append(page.Links, page.MovedTo) {
				if link != "" && !strings.HasPrefix(link, "http") {
					t.Errorf("it leads to %q", link)
				}
			}
		}
	})
}
