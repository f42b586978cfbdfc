package main

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
)

// wedge has its lowest corner 0.3 m under its origin.
const wedge = "v -0.2 -0.2 -0.3\nv 0.4 -0.2 -0.3\nv -0.2 0.4 -0.3\nv 0 0 0.1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"

func urdfOf(mesh string) string {
	return "\uFEFF\n" + `<robot name="r"><link name="base"><inertial><mass value="1"/><inertia ixx="0.01" iyy="0.01" izz="0.01"/></inertial>
		<collision><geometry><mesh filename="` + mesh + `"/></geometry></collision></link></robot>`
}

func folderOf(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// lastPlace runs a scene, and returns where the body with an id ends.
func lastPlace(t *testing.T, id string, args ...string) (place num.Vec3) {
	table := filepath.Join(t.TempDir(), "bodies.csv")
	if code, _, stderr := call(t, append([]string{"run", "--output", table}, args...)...); code != 0 || strings.Contains(stderr, "warning") {
		t.Fatalf("exit %d: %s", code, stderr)
	}
	text, _ := os.ReadFile(table)
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[1:] {
		for axis, name := range []string{"px", "py", "pz"} {
			if x, _ := strconv.ParseFloat(row[slices.Index(rows[0], name)], 64); row[slices.Index(rows[0], "id")] == id {
				place = place.With(axis, x)
			}
		}
	}
	return place
}

func TestFloatingRobotStandsOnAFloorWithAMeshFromItsPackage(t *testing.T) {
	folder := folderOf(t, map[string]string{"pkg/urdf/r.urdf": urdfOf("package://renamed/meshes/wedge.obj"), "pkg/meshes/wedge.obj": wedge})
	for _, ticks := range []string{"1", "60"} {
		if place := lastPlace(t, "2", filepath.Join(folder, "pkg/urdf/r.urdf"), "--floating", "--ticks", ticks); math.Abs(place.Y-0.3) > 0.005 {
			t.Errorf("after %s ticks it is at %v", ticks, place)
		}
	}
}

func TestRobotRunsInItsFilesGravityWithItsIncludes(t *testing.T) {
	folder := folderOf(t, map[string]string{
		"moon.mjcf":        `<mujoco><option gravity="0 0.5 -1.6"/><compiler meshdir="assets"/><include file="parts/rock.xml"/></mujoco>`,
		"parts/rock.xml":   `<mujoco><include file="mesh.xml"/><worldbody><body><freejoint/><geom type="mesh" mesh="w"/></body></worldbody></mujoco>`,
		"parts/mesh.xml":   `<mujoco><asset><mesh name="w" file="wedge.obj"/></asset></mujoco>`,
		"assets/wedge.obj": wedge,
	})
	code, stdout, stderr := call(t, "run", filepath.Join(folder, "moon.mjcf"), "--ticks", "1", "--json")
	var summary struct {
		Name   string
		Bodies int
		Config struct {
			Gravity   [3]float64
			Container bool
		}
	}
	if err := json.Unmarshal([]byte(stdout), &summary); code != 0 || err != nil || strings.Contains(stderr, "warning") {
		t.Fatalf("exit %d, %v: %s", code, err, stderr)
	}
	if summary.Name != "moon" || summary.Bodies != 1 || summary.Config.Container || summary.Config.Gravity != [3]float64{0, -1.6, -0.5} {
		t.Errorf("got %+v", summary)
	}
}

func TestRunSaysWhatIsWrongWithARobot(t *testing.T) {
	folder := folderOf(t, map[string]string{
		"lost.urdf": urdfOf("lost.stl"), "torn.urdf": "<robot>\n<link></robot>", "page.xml": "<html/>", "scene.wdl": "{}",
		"ball.xml": `<mujoco><worldbody><body><geom size="1"/></body></worldbody></mujoco>`,
		"nosy.xml": `<mujoco><include file="notes.txt"/></mujoco>`, "notes.txt": "<mujoco/>",
	})
	for _, c := range []struct {
		args string
		code int
		want string
	}{
		{"lost.urdf", 0, "lost.stl"}, {"lost.urdf --floating", 1, "collision shape"}, {"torn.urdf", 1, "line 2"}, {"page.xml", 1, "<mujoco>"},
		{"scene.wdl --floating", 1, "URDF"}, {"ball.xml --floating", 1, "freejoint"}, {"nosy.xml", 1, "not among the files"},
	} {
		args := strings.Fields(c.args)
		code, _, stderr := call(t, append([]string{"run", "--ticks", "1", filepath.Join(folder, args[0])}, args[1:]...)...)
		if code != c.code || !strings.Contains(stderr, c.want) {
			t.Errorf("%s: exit %d, %s; want %d and %q", c.args, code, stderr, c.code, c.want)
		}
	}
}

func TestGallerysArmSetsTheBoxOnTheStand(t *testing.T) {
	if place := lastPlace(t, "1", "../../examples/robot-arm.wdl"); !place.Sub(num.V(0, 0.135, 0.45)).Within(0.02) {
		t.Errorf("the box is at %v", place)
	}
}

func TestGallerysBoatPaddlesAhead(t *testing.T) {
	scene, err := openScene(&input.Reader{}, "../../examples/paddle-boat.wdl", false)
	if err != nil {
		t.Fatal(err)
	}
	w, err := scene.Build(num.NewPool(1, true))
	for err == nil && w.Now() < 90 {
		err = w.Tick()
	}
	if err != nil {
		t.Fatal(err)
	}
	if hull := w.Bodies()[0].Pos; hull.X < -0.5 || hull.Y < 0.15 { // it starts at x = -0.7, over 0.22 m of water
		t.Errorf("the hull is at %v", hull)
	}
}
