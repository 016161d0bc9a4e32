package web

import (
	"crypto/subtle"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// policy lets a page use only what this server has in files. It holds even if some text were to become markup.
const policy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// A guard lets in only the browser that was given the key.
type guard struct{ host, key string }

func (g guard) origin() string { return "http://" + g.host }

// cookieName has the port in it, since all of a host's ports share their cookies.
func (g guard) cookieName() string { return "backtrail-" + strings.ReplaceAll(g.host, ":", "-") }

func (g guard) isKey(given string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(g.key)) == 1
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
		parameters := r.URL.Query()
		isReading := r.Method == http.MethodGet || r.Method == http.MethodHead
		hasCookie := slices.ContainsFunc(r.CookiesNamed(g.cookieName()), func(c *http.Cookie) bool { return g.isKey(c.Value) })
		switch {
		case r.Host != g.host:
			// Another name may be a site's that was pointed at this machine.
			http.Error(w, "This server answers only at the address that `backtrail web` printed.", http.StatusForbidden)
		case isReading && g.isKey(parameters.Get("key")):
			http.SetCookie(w, &http.Cookie{Name: g.cookieName(), Value: g.key, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
			parameters.Del("key")
			http.Redirect(w, r, g.origin()+withQuery(r.URL.EscapedPath(), parameters), http.StatusSeeOther)
		case !hasCookie:
			http.Error(w, "Open the address that `backtrail web` printed. It holds a key, which is new at each start.", http.StatusForbidden)
		case !isReading && !g.isFromOwnPage(r):
			http.Error(w, "A change must come from one of this server's own pages.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func withQuery(path string, parameters url.Values) string {
	if len(parameters) == 0 {
		return path
	}
	return path + "?" + parameters.Encode()
}
