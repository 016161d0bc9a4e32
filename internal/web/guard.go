package web

import (
	"crypto/subtle"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/lists"
)

// policy lets a page use only what this server has in files. It holds even if some text were to become markup.
const policy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// A guard lets in only the browser that was given the key.
//
// A browser sends a host's cookies to all of its ports. So the pages are served under a secret name below localhost,
// and not under 127.0.0.1, where any other server would be sent the key.
type guard struct {
	name, key string
	// port has its colon. It is empty for 80, which a browser leaves out of Host and Origin.
	port      string
	templates *template.Template
}

func (g guard) origin() string { return "http://" + g.name + g.port }

func (g guard) plainHost() string { return "127.0.0.1" + g.port }

// cookieName has the port in it, so that two servers of one store do not replace each other's.
func (g guard) cookieName() string { return "backtrail-" + strings.TrimPrefix(g.port, ":") }

func isSame(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}

// isFromOwnPage goes by the headers that a browser sets and no page can.
func (g guard) isFromOwnPage(r *http.Request) bool {
	origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
	return origin == g.origin() || origin == "" && site == "same-origin"
}

func (g guard) around(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin",
			"Cross-Origin-Resource-Policy": "same-origin", "Cross-Origin-Opener-Policy": "same-origin", "Cache-Control": "no-store",
		} {
			w.Header().Set(name, value)
		}
		isReading := r.Method == http.MethodGet || r.Method == http.MethodHead
		hasCookie := slices.ContainsFunc(r.CookiesNamed(g.cookieName()), func(c *http.Cookie) bool { return isSame(c.Value, g.key) })
		switch {
		case r.Host == g.plainHost() && isReading && lists.IsOneOf(r.URL.Path, "/static/forward.js", "/static/icon.svg"):
			next.ServeHTTP(w, r)
		case r.Host == g.plainHost() && isReading:
			g.forward(w, r)
		case !isSame(r.Host, g.name+g.port):
			// Another name may be a site's that was pointed at this machine.
			http.Error(w, "This server answers only at the address that `backtrail web` printed.", http.StatusForbidden)
		case isReading && isSame(r.URL.Query().Get("key"), g.key):
			g.admit(w, r)
		case !hasCookie && r.URL.Path != "/static/locked.js":
			g.turnAway(w, r)
		case !isReading && !g.isFromOwnPage(r):
			http.Error(w, "A change must come from one of this server's own pages.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// admit turns the key into a cookie. A browser then passes by 127.0.0.1, to leave the name there for forward.
func (g guard) admit(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, &http.Cookie{Name: g.cookieName(), Value: g.key, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
	origin, path, parameters := g.origin(), r.URL.EscapedPath(), set(r.URL.Query(), "key", "")
	if wanted := g.wantedEarlier(w, r); wanted != nil && path == "/" && len(parameters) == 0 {
		path, parameters = wanted.EscapedPath(), wanted.Query()
	}
	if r.Header.Get("Sec-Fetch-Dest") == "document" {
		origin, parameters = "http://"+g.plainHost(), set(parameters, "served_as", g.name)
	}
	http.Redirect(w, r, origin+withQuery(path, parameters), http.StatusSeeOther)
}

func (g guard) wantedCookieName() string { return g.cookieName() + "-wanted" }

// turnAway says how to get in. The browser keeps the address for a while, so that it can go on there afterwards.
func (g guard) turnAway(w http.ResponseWriter, r *http.Request) {
	wanted := withQuery(r.URL.EscapedPath(), set(r.URL.Query(), "key", ""))
	isPage := !strings.HasPrefix(wanted, "/static/") && !lists.IsOneOf(r.URL.Path, "/", "/favicon.ico", "/newest")
	if isPage && r.Method == http.MethodGet {
		const seconds = 600
		http.SetCookie(w, &http.Cookie{
			Name: g.wantedCookieName(), Value: url.QueryEscape(wanted), Path: "/", MaxAge: seconds,
			HttpOnly: true, SameSite: http.SameSiteLaxMode,
		})
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusForbidden)
	// If the browser has gone, there is nobody to tell.
	_ = g.templates.ExecuteTemplate(w, "locked.html", nil)
}

// wantedEarlier returns the page at which the browser was turned away, once, or nil.
func (g guard) wantedEarlier(w http.ResponseWriter, r *http.Request) *url.URL {
	cookie, err := r.Cookie(g.wantedCookieName())
	if err != nil {
		return nil
	}
	http.SetCookie(w, &http.Cookie{Name: cookie.Name, Path: "/", MaxAge: -1})
	// What cannot be read leads to Home.
	address, _ := url.QueryUnescape(cookie.Value)
	wanted, _ := url.ParseRequestURI(address)
	if !strings.HasPrefix(address, "/") {
		return nil
	}
	return wanted
}

// forward leads a bookmark or a link to 127.0.0.1 on to the secret name, without giving that to a stranger.
// A browser that has been let in keeps the name in its local storage, which each port has for itself.
func (g guard) forward(w http.ResponseWriter, r *http.Request) {
	parameters := r.URL.Query()
	if isSame(parameters.Get("key"), g.key) {
		http.Redirect(w, r, g.origin()+withQuery(r.URL.EscapedPath(), parameters), http.StatusSeeOther)
		return
	}
	var page struct{ Origin, Path string }
	page.Path = withQuery(r.URL.EscapedPath(), set(parameters, "served_as", "", "key", ""))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if isSame(parameters.Get("served_as"), g.name) {
		page.Origin = g.origin()
	} else {
		w.WriteHeader(http.StatusForbidden)
	}
	// If the browser has gone, there is nobody to tell.
	_ = g.templates.ExecuteTemplate(w, "forward.html", page)
}

func withQuery(path string, parameters url.Values) string {
	if len(parameters) == 0 {
		return path
	}
	return path + "?" + parameters.Encode()
}
