package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/format/input"
	"worldsim/internal/format/markup"
	"worldsim/internal/num"
	"worldsim/internal/wdl"
	"worldsim/internal/world"
)

func isMarkup(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(text, " \t\n"), []byte("<"))
}

// robotScene returns an open world that holds the robot of a URDF or MJCF file.
func robotScene(r *input.Reader, path string, text []byte, floating bool) (*wdl.Scene, error) {
	folder, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	var log markup.Log
	near := nearbyFiles{folders: []string{folder}, contents: map[string][]byte{}}
	model := world.ImportRobot(&log, text, "", near.find)
	if r.Warnings.Add(log.Warnings.List()...); near.err != nil || log.Err != nil {
		return nil, errors.Join(near.err, log.Err)
	}
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	spawn := map[string]any{"type": "spawn_robot", "name": name, "model": model}
	if floating {
		if model.Links[0].Source.Name != "robot" {
			return nil, errors.New("--floating is for a URDF file; in MJCF, give the body a <freejoint/>")
		}
		if err := standOnAFloor(model); err != nil {
			return nil, err
		}
		spawn["base"] = "floating"
	}
	scene, err := sceneOf(r, spawn)
	if scene.Name = &name; model.Gravity != nil {
		scene.Config.Gravity = num.V(model.Gravity.X, model.Gravity.Z, 0-model.Gravity.Y) // the file's z is up
	}
	return scene, err
}

// sceneOf returns a world with no container and one event.
func sceneOf(r *input.Reader, fields map[string]any) (*wdl.Scene, error) {
	scene := &wdl.Scene{Config: world.DefaultConfig()}
	scene.Config.Container = false
	text, err := json.Marshal(fields)
	if err != nil {
		return scene, fmt.Errorf("its sizes or masses are beyond the range of numbers: %w", err)
	}
	event, err := world.ReadEvent(r, input.Raw(text).Value())
	scene.Events = world.Events{event}
	return scene, err
}

// standOnAFloor adds a plane at z = 0, and moves the root so that the lowest point of the robot touches it.
func standOnAFloor(model *blueprint.Robot) error {
	scene, err := sceneOf(&input.Reader{}, map[string]any{"type": "spawn_robot", "model": model})
	if err != nil {
		return err
	}
	trial, err := scene.Build(nil)
	if err == nil {
		err = trial.Flush()
	}
	if err != nil {
		return err
	}
	lowest := math.Inf(1)
	for _, b := range trial.Bodies() {
		if placed := b.Placed(); !b.Ghost {
			lowest = min(lowest, placed.Bounds().Min.Y)
		}
	}
	if math.IsInf(lowest, 1) {
		return errors.New("--floating needs a link with a collision shape to stand on, and the robot has none")
	}
	model.Links[1].Pos.Z -= lowest
	model.Links = append(model.Links, blueprint.Link{
		Pose: num.Unmoved(), Scenery: true, Kinds: 1, Affinity: 1, Colour: new(num.V(0.36, 0.39, 0.44)),
		Solids: []blueprint.Solid{{Kind: blueprint.Plane, Pose: num.Unmoved()}},
	})
	return nil
}

// nearbyFiles finds the meshes and includes that a robot's file names. It reads no other kind of file.
type nearbyFiles struct {
	folders  []string // the file's own, and then those of its includes
	contents map[string][]byte
	err      error // of a file that is there and cannot be read
}

func (n *nearbyFiles) find(name string) []byte {
	ending := strings.ToLower(filepath.Ext(name))
	isInclude := ending == ".xml" || ending == ".mjcf"
	if !isInclude && ending != ".stl" && ending != ".obj" {
		return nil
	}
	places := n.placesFor(name)
	for i, path := range slices.Concat(places, places) {
		if i >= len(places) {
			path = inAnyCase(path)
		}
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if info.Size() > largestFile {
			n.err = fmt.Errorf("%s is larger than the limit of %d bytes", path, largestFile)
			return nil
		}
		if n.contents[path] == nil {
			if n.contents[path], err = os.ReadFile(path); err != nil {
				n.err = err
			}
		}
		if isInclude && !slices.Contains(n.folders, filepath.Dir(path)) {
			n.folders = append(n.folders, filepath.Dir(path))
		}
		return n.contents[path]
	}
	return nil
}

// inAnyCase returns the path of a file whose name differs only in letter case, as Windows and macOS would find it.
func inAnyCase(path string) string {
	entries, _ := os.ReadDir(filepath.Dir(path)) // most of the places do not exist
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), filepath.Base(path)) {
			return filepath.Join(filepath.Dir(path), entry.Name())
		}
	}
	return path
}

// placesFor lists the likeliest first. A package:// path may start at any folder above the file, with or without the package's own name.
func (n *nearbyFiles) placesFor(name string) (paths []string) {
	const foldersUp = 6
	if _, rest, hasScheme := strings.Cut(name, "://"); hasScheme {
		name = rest
	}
	if name = strings.ReplaceAll(name, `\`, "/"); filepath.IsAbs(name) {
		paths = append(paths, name)
	}
	for _, folder := range n.folders {
		paths = append(paths, filepath.Join(folder, name))
	}
	starts := []string{n.folders[0]}
	for len(starts) < foldersUp {
		starts = append(starts, filepath.Dir(starts[len(starts)-1]))
	}
	starts = append(starts, n.folders[1:]...)
	for parts := strings.Split(name, "/"); len(parts) > 0; parts = parts[1:] {
		for _, folder := range starts {
			paths = append(paths, filepath.Join(folder, filepath.Join(parts...)))
		}
	}
	return paths
}
