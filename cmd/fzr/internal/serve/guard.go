package serve

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
)

// A guard decides who may ask.
type guard struct {
	token    []byte // its digest, so that comparing tells nothing of its length; nil for none
	loopback bool
	host     string // as --listen names it
}

// An access is who may use a route.
type access int

const (
	anyone access = iota
	readers
	writers
)

func newGuard(address *net.TCPAddr, config Config) (guard, error) {
	g := guard{loopback: address.IP.IsLoopback()}
	g.host, _, _ = net.SplitHostPort(config.Listen) // it was resolved
	if config.TokenFile == "" && !g.loopback {
		return g, fmt.Errorf("other computers could reach %q, so it needs --token-file; 127.0.0.1:%d needs none", config.Listen, address.Port)
	} else if config.TokenFile == "" {
		return g, nil
	}
	text, err := os.ReadFile(config.TokenFile)
	if err != nil {
		return g, err
	}
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))
	if len(text) == 0 || bytes.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return g, fmt.Errorf("%s must hold just the token: one line of ASCII without spaces, such as `openssl rand -hex 32` prints", config.TokenFile)
	}
	g.token = new(sha256.Sum256(text))[:]
	return g, nil
}

// check keeps out the pages of a browser. One from another site names its Origin, and one whose
// name was pointed at this computer names that Host. Beyond loopback, the token keeps out the latter.
func (g guard) check(r *http.Request, needed access) error {
	switch origin := r.Header.Get("Origin"); {
	case g.loopback && !g.isOwn(r.Host):
		return refusef(http.StatusForbidden, "the Host must be this computer, such as localhost")
	case origin != "" && origin != "http://"+r.Host:
		return refusef(http.StatusForbidden, "pages of another Origin may not ask")
	case needed == anyone || needed == readers && g.loopback:
		return nil
	case g.token == nil:
		return refusef(http.StatusForbidden, "facts can change only if the server is started with --token-file")
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	sent := sha256.Sum256([]byte(strings.TrimSpace(token)))
	if subtle.ConstantTimeCompare(sent[:], g.token) != 1 || !strings.EqualFold(scheme, "Bearer") {
		return refusef(http.StatusUnauthorized, "this needs the server's token, as Authorization: Bearer TOKEN")
	}
	return nil
}

func (g guard) isOwn(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	return strings.EqualFold(host, g.host) || strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
