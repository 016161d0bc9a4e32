package web

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

func TestMarkdown(t *testing.T) {
	for recorded, want := range map[string]string{
		"a <b>c</b>":                           "<p>a &lt;b&gt;c&lt;/b&gt;</p>",
		"[a][1]\n\n[1]: http://b.test":         `<p><a href="http://b.test" rel="noreferrer">a</a></p>`,
		"<script>\nx":                          "<p>&lt;script&gt;<br>x</p>",
		"[*a*](javascript:x) <javascript:x>":   "<p><em>a</em> (javascript:x) &lt;javascript:x&gt;</p>",
		"![a](https://example.test/a.png)":     `<p><a href="https://example.test/a.png" rel="noreferrer">image: a</a></p>`,
		"x\n| a | `b` |\n|--|:-:|\n|| c \\| d": "<p>x</p><table tabindex=\"0\"><tr><th>a</th><th><code>b</code></th></tr><tr><td></td><td>c | d</td></tr></table>",
	} {
		if got, err := newMarkdown(newParser())(recorded); strings.ReplaceAll(string(got), "\n", "") != want || err != nil {
			t.Errorf("%q gives %q, %v", recorded, got, err)
		}
	}
}

func FuzzMarkdownMakesOnlyHarmlessMarkup(f *testing.F) {
	for _, seed := range []string{"[![a](x)](http://b \"c\")", "> - a|b\n>   -|-\n>   <i>|[x](data:y)", "```\" onclick=\"x\n<a@b.c>", "a|\n-|\n---\n|"} {
		f.Add(seed)
	}
	convert := newMarkdown(newParser())
	tags := strings.Fields("p br hr a em strong code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table tr th td")
	f.Fuzz(func(t *testing.T, recorded string) {
		markup, err := convert(recorded)
		for tokens := html.NewTokenizer(strings.NewReader(string(markup))); tokens.Next() != html.ErrorToken; {
			token := tokens.Token()
			isHarmful := slices.ContainsFunc(token.Attr, func(a html.Attribute) bool {
				return !slices.Contains([]string{"class", "start", "rel", "tabindex"}, a.Key) && (a.Key != "href" || !isWeb([]byte(a.Val)))
			})
			if err != nil || isHarmful || token.Type != html.TextToken && !slices.Contains(tags, token.Data) {
				t.Fatalf("%q gives %q, %v", recorded, markup, err)
			}
		}
	})
}
