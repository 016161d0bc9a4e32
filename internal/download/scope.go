package download

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
)

func isLLMsList(name string) bool { return name == "llms.txt" }

// folderOf takes /docs for a folder if it links to pages below it.
func folderOf(address *url.URL, links []string) *url.URL {
	if isLLMsList(path.Base(address.Path)) {
		return nil
	}
	folder := address.ResolveReference(&url.URL{Path: cmp.Or(address.Path, "/")})
	if own := folder.JoinPath("/"); slices.ContainsFunc(links, func(link string) bool { return strings.HasPrefix(link, own.String()) }) {
		return own
	}
	return folder.ResolveReference(&url.URL{Path: "./"})
}

// scopeOf returns the folder of a site whose first page, at given, led to landing. That has the links.
// It is the folder that was given, unless the site has moved away from it.
func scopeOf(given, landing *url.URL, links []string) *url.URL {
	own := folderOf(landing, links)
	isOtherHost := strings.TrimPrefix(given.Hostname(), "www.") != strings.TrimPrefix(landing.Hostname(), "www.")
	// The root of one host may have moved to a folder of another, which many sites share.
	if own == nil || isOtherHost && strings.Trim(given.Path, "/") == "" {
		return own
	}
	asked := folderOf(landing.ResolveReference(&url.URL{Path: cmp.Or(given.Path, "/")}), append([]string{landing.String()}, links...))
	if asked == nil {
		return own
	}
	if asked.Path == "/" && path.Ext(given.Path) == "" && landing.Path != given.Path {
		// This was a folder such as /docs, and not a page of the whole host.
		asked = asked.JoinPath(given.Path, "/")
	}
	// A page above the folder, such as one to sign in, must not make the whole host the site.
	if strings.HasPrefix(landing.String(), asked.String()) || strings.HasPrefix(asked.Path, own.Path) && !isOtherHost {
		return asked
	}
	return own
}

func originOf(address *url.URL) string { return address.Scheme + "://" + address.Host }

// keyOf is the same for the spellings of one page.
func keyOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	return u.Host + cmp.Or(strings.TrimSuffix(u.Path, "index.html"), "/") + "?" + u.RawQuery
}

// assets are the endings of what pages link to besides other pages.
var assets = strings.Fields(".png .jpg .jpeg .gif .svg .webp .ico .css .woff .woff2 .ttf .zip .gz .tgz .bz2 .xz .zst .tar " +
	".whl .jar .exe .dmg .deb .rpm .iso .epub .mp3 .mp4 .webm .wasm")

func (c *crawl) isInside(address string) bool {
	u, err := url.Parse(address)
	if err != nil || c.folder == nil {
		return err == nil
	}
	// An escaped ".." is one to the server.
	return u.Host == c.folder.Host && strings.HasPrefix(path.Clean("/"+u.Path)+"/", c.folder.Path)
}
