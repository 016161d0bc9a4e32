package download

import (
	"net/url"
	"strings"
	"testing"
)

func TestASiteIsTheFolderThatWasGiven(t *testing.T) {
	// Each has the address that was given, where it led, and that page's links.
	for addresses, want := range map[string]string{
		"//a/docs/ //a/docs/start/install":        "//a/docs/",
		"//a/docs //a/docs/start/install":         "//a/docs/",
		"//a/docs/old.html //a/docs/start/new":    "//a/docs/",
		"//a/docs/ //www.a/docs/start/install":    "//www.a/docs/",
		"//a/ //a/en/latest/":                     "//a/",
		"//a/docs/ //a/welcome //a/docs/install":  "//a/docs/",
		"//a/docs/ //a/welcome //a/install":       "//a/docs/",
		"//a/docs //a/login //a/blog/1":           "//a/docs/",
		"//a/docs/ //a/v2/install //a/docs/older": "//a/v2/",
		"//a/docs //a/manual/install":             "//a/manual/",
		"//a/ //shared/a/":                        "//shared/a/",
		"//a/docs/page //a/docs/page":             "//a/docs/",
		"//a/docs //a/docs //a/docs/page":         "//a/docs/",
	} {
		all := strings.Fields(strings.ReplaceAll(addresses, "//", "https://"))
		given, _ := url.Parse(all[0])
		landing, _ := url.Parse(all[1])
		if got := scopeOf(given, landing, all[2:]).String(); got != "https:"+want {
			t.Errorf("%s: got %s", addresses, got)
		}
	}
}

func TestAnAddressIsEscapedAsByABrowser(t *testing.T) {
	for address, want := range map[string]string{
		"a b?title=Getting started": "a%20b?title=Getting%20started",
		`?q="é"<b>`:                 "?q=%22%C3%A9%22%3Cb%3E",
		"100%.html?p=5%&q=a%20b+c":  "100%25.html?p=5%&q=a%20b+c",
		"a%20b":                     "a%20b",
		"a\\b\n/c?d\\e#100%":        "a/b/c?d\\e",
	} {
		if got := Canonical("https://a/" + address); got != "https://a/"+want {
			t.Errorf("%q: got %s", address, got)
		}
	}
}
