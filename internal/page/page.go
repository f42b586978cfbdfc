// Package page writes a scene as a folder of static files: the viewer, with the server as wasm in a web worker.
package page

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"worldsim/viewer"
)

//go:embed kernel
var built embed.FS

// SceneFile ends in .txt because some hosts serve only the endings that they know.
const SceneFile = "scene.wdl.txt"

// Kernel returns the files that tools/release.py builds in.
func Kernel() (fs.FS, error) {
	if _, err := fs.Stat(built, "kernel/kernel.wasm.gz"); err != nil {
		return nil, errors.New("this worldsim was built without the browser's kernel. Use a release's binary or wheel, " +
			"or in the source's folder run `python3 tools/release.py --local --no-wheels`, which puts one in dist/local")
	}
	return fs.Sub(built, "kernel")
}

// standalone makes a page's addresses relative, and marks it for viewer/page/kernel.js. The notice is a classic
// script, because a browser loads no module from a file:// address.
var standalone = strings.NewReplacer(`"/viewer/`, `"./`, "<title>", `<meta http-equiv="Content-Security-Policy" content="default-src 'self'" />
    <meta name="worldsim-scene" content="`+SceneFile+`" />
    <script defer src="./page/notice.js"></script>
    <title>`)

// Write fills an empty folder.
func Write(folder string, kernel fs.FS, scene []byte) error {
	beside := filepath.Join(folder, "page")
	if err := errors.Join(os.CopyFS(folder, viewer.Files()), os.CopyFS(beside, kernel)); err != nil {
		return err
	}
	for _, name := range []string{"index.html", "grid.html"} {
		text, err := fs.ReadFile(viewer.Files(), name)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, name), []byte(standalone.Replace(string(text))), 0o666)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(os.Remove(filepath.Join(beside, "README.md")), os.WriteFile(filepath.Join(folder, SceneFile), scene, 0o666))
}
