// Command toyrace writes what stands in for PolyTrack's files to a folder, for the tests of the Python package.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"worldsim/internal/polytrack"
	"worldsim/internal/polytrack/toy"
)

func main() {
	assets, err := polytrack.ConvertAssets([]byte(toy.Message))
	track, trackErr := (&polytrack.Track{Parts: []polytrack.Part{{ID: 5}, {ID: 6, Cell: [3]int{0, 0, -8}}}}).Export()
	for name, content := range map[string][]byte{"physics.wasm": toy.Module(), "assets.bin": assets, "toy.track": []byte(track)} {
		err = errors.Join(err, os.WriteFile(filepath.Join(os.Args[1], name), content, 0o600))
	}
	if err := errors.Join(err, trackErr); err != nil {
		log.Fatal(err)
	}
}
