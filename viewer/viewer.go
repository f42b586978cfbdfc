// Package viewer is the web page that is built into the binary.
package viewer

import (
	"bytes"
	"embed"
	"io/fs"
	"net/http"
	"strings"
	"time"
)

//go:embed *.html style.css favicon.svg *.js board gl grid layers page panels
var files embed.FS

// Files returns them all.
func Files() fs.FS { return files }

// Serve answers a request for one of the viewer's files, and reports whether it was one.
func Serve(w http.ResponseWriter, r *http.Request) bool {
	name, found := strings.CutPrefix(r.URL.Path, "/viewer/")
	switch r.URL.Path {
	case "/viewer", "/viewer/":
		name, found = "index.html", true
	case "/favicon.svg":
		name, found = "favicon.svg", true
	}
	content, err := files.ReadFile(name)
	if !found || err != nil {
		return false
	}
	w.Header().Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'self'")
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	return true
}
