package api

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"worldsim/internal/format/input"
)

// checkOrigin refuses requests from other sites' pages. A browser sends a simple POST or opens a
// WebSocket without asking first, so withholding CORS headers would not be enough.
func (s *Server) checkOrigin(w http.ResponseWriter, r *http.Request) error {
	origin := r.Header.Get("Origin")
	w.Header().Add("Vary", "Origin")
	switch page, err := url.Parse(origin); {
	case slices.Contains(s.origins, "*"):
		w.Header().Set("Access-Control-Allow-Origin", "*")
	case origin == "":
	case err == nil && strings.EqualFold(page.Host, r.Host),
		slices.ContainsFunc(s.origins, func(allowed string) bool { return strings.EqualFold(allowed, origin) }):
		w.Header().Set("Access-Control-Allow-Origin", origin)
	default:
		return input.Errorf("forbidden", "the Origin %q is not allowed; start the server with --allow-origin to list it", input.Shorten(origin))
	}
	return nil
}

// checkHost stops a page whose own name has been pointed at 127.0.0.1 (DNS rebinding).
func checkHost(r *http.Request) error {
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if local == nil || !local.IP.IsLoopback() {
		return nil
	}
	name := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	address, err := netip.ParseAddr(name)
	if name == "" || name == "localhost" || strings.HasSuffix(name, ".localhost") || err == nil && (address.IsLoopback() || address.IsUnspecified()) {
		return nil
	}
	return input.Errorf("forbidden", "the Host %q is not this machine; on loopback it must be localhost or a loopback address", input.Shorten(r.Host))
}
