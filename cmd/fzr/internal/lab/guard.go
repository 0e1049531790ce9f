package lab

import (
	"crypto/subtle"
	"net/http"
	"net/url"
	"slices"
)

// policy lets the page run only its own scripts, and talk only to the lab.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types picture"

// guarded refuses what another site makes a browser send. A name of that site's own
// that it points at this computer shows in Host. Any port will do, since a tunnel may
// have its own.
func guarded(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		switch host := (&url.URL{Host: r.Host}).Hostname(); {
		case !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host):
			http.Error(w, "the lab answers only as 127.0.0.1 or localhost", http.StatusForbidden)
		case !slices.Contains([]string{"", "http://" + r.Host}, r.Header.Get("Origin")),
			!slices.Contains([]string{"", "none", "same-origin"}, r.Header.Get("Sec-Fetch-Site")):
			http.Error(w, "the lab answers no other site; paste its address into the address bar", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// keyed refuses a request without the key from the lab's address.
func keyed(key string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Lab-Key")), []byte(key)) != 1 {
			http.Error(w, "this address lacks the lab's present key; open the one that fzr lab printed", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
