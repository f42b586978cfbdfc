package world

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
)

const (
	dryConfig = `{"bounds": {"min": [-9, -1, -9], "max": [9, 9, 9]}, "systems": {"rigid": {"sleep": false, "restitution": 0}}}`
	cubeHull  = `"points": [[0,0,0],[0.4,0,0],[0,0.4,0],[0.4,0.4,0],[0,0,0.4],[0.4,0,0.4],[0,0.4,0.4],[0.4,0.4,0.4]]`
	twoBoxes  = `"parts": [{"kind": "box", "half_extents": [0.1, 0.2, 0.2], "pos": [0.1, 0.2, 0.2]}, {"kind": "box", "half_extents": [0.1, 0.2, 0.2], "pos": [0.3, 0.2, 0.2]}]`
)

// terrain is a square mesh of 2n² triangles.
func terrain(n int, half float64, height func(x, z float64) float64, more string) string {
	var vertices, triangles []string
	for i := range (n + 1) * (n + 1) {
		x, z := half*(2*float64(i%(n+1))/float64(n)-1), half*(2*float64(i/(n+1))/float64(n)-1)
		if vertices = append(vertices, num.V(x, height(x, z), z).String()); i%(n+1) < n && i/(n+1) < n {
			triangles = append(triangles, fmt.Sprintf("[%d,%d,%d],[%d,%d,%d]", i, i+1, i+n+1, i+1, i+n+1, i+n+2))
		}
	}
	return fmt.Sprintf(`{"type": "spawn_mesh", "pos": [0, 0, 0], "vertices": [%s], "triangles": [%s]%s}`, strings.Join(vertices, ","), strings.Join(triangles, ","), more)
}

func level(_, _ float64) float64 { return 0 }

func TestNothingBumpsOnAFlatMesh(t *testing.T) {
	for _, body := range []string{
		`"spawn_box", "half_extents": [0.2, 0.2, 0.2], "pos": [-3, 0.199, 0]`, `"spawn_sphere", "radius": 0.2, "pos": [-3, 0.199, 0]`,
		`"spawn_cylinder", "radius": 0.2, "half_height": 0.2, "pos": [-3, 0.199, 0]`, `"spawn_hull", "pos": [-3, -0.001, 0], ` + cubeHull,
		`"spawn_capsule", "radius": 0.2, "quat": [1, 0, 0, 1], "pos": [-3, 0.199, 0]`, `"spawn_compound", "pos": [-3, -0.001, 0], ` + twoBoxes,
	} {
		for _, cells := range []int{8, 60} {
			w := worldOf(t, dryConfig, `%s, {"type": %s, "vel": [3, 0, 0.7], "friction": 0}`, terrain(cells, 4, level, ""), body)
			worst := 0.0
			for range 110 {
				w.ticks(t, 1)
				worst = max(worst, w.Bodies()[1].Vel.Sub(num.V(3, 0, 0.7)).Len())
			}
			near(t, fmt.Sprintf("%.16s on %d cells: the largest change of velocity", body, cells), worst, 0, 0.02)
			near(t, "its height", w.Bodies()[1].Pos.Y, 0.2, 0.002)
		}
	}
}

func TestNothingTripsOnTheSeamOfACompound(t *testing.T) {
	w := worldOf(t, dryConfig, `{"type": "spawn_compound", "pos": [0, -0.2, 0], "motion": "static", "parts": [
		{"kind": "box", "half_extents": [1, 0.2, 1], "pos": [-1, 0, 0]}, {"kind": "box", "half_extents": [1, 0.2, 1], "pos": [1, 0, 0]}]},
		{"type": "spawn_box", "half_extents": [0.2, 0.2, 0.2], "pos": [-1, 0.199, 0], "vel": [2, 0, 0], "friction": 0}`)
	w.ticks(t, 60)
	near(t, "the change of velocity", w.Bodies()[1].Vel.Sub(num.V(2, 0, 0)).Len(), 0, 0.01)
}

func TestAFastBallDoesNotPassThroughAMesh(t *testing.T) {
	rng := num.NewRNG(1)
	for i := range 60 {
		side, aim := float64(1-i%2*2), rng.InCube(1).With(1, 0).Scale(float64(i/2%3))
		from := rng.InCube(float64(i%5)).With(1, side*rng.Uniform(0.3, 4))
		direction, _ := aim.Sub(from).Direction(from)
		w := worldOf(t, `{"container": false, "gravity": [0, 0, 0]}`, `%s, {"type": "spawn_sphere", "radius": 0.05, "pos": %v, "vel": %v}`,
			terrain(20, 8, level, ""), from, direction.Scale(300))
		if w.ticks(t, 4); w.Bodies()[1].Pos.Y*side < 0.04 {
			t.Errorf("from %v towards %v the ball reached %v", from, aim, w.Bodies()[1].Pos)
		}
	}
}

func TestACylinderRollsAtTwoThirdsOfTheSlope(t *testing.T) {
	for _, floor := range []string{
		`{"type": "spawn_box", "half_extents": [4, 0.5, 4], "pos": [0, -0.5, 0], "motion": "static"}`, terrain(16, 4, level, ""),
		`{"type": "spawn_box", "half_extents": [1, 1, 1], "pos": [0, 5, 0], "motion": "static"}`, // it rolls on the container
	} {
		bottom := map[bool]float64{true: 0, false: -2}[strings.Contains(floor, "[0, 5, 0]")]
		w := worldOf(t, fmt.Sprintf(`{"gravity": [1.5, -9.7, 0], "bounds": {"min": [-9, %g, -9], "max": [9, 9, 9]}}`, bottom),
			`%s, {"type": "spawn_cylinder", "radius": 0.2, "half_height": 0.3, "pos": [-2, 0.2, 0.1], "quat": [1, 0, 0, 1]}`, floor)
		w.ticks(t, 120)
		b := w.Bodies()[1]
		near(t, "the speed", b.Vel.X, 2, 0.03)
		near(t, "the speed of the rim", -0.2*b.Spin.Z, 2, 0.03)
		near(t, "the motion off its line", b.Vel.With(0, 0).Len(), 0, 0.01)
	}
}

func TestAStackOfEveryShapeStands(t *testing.T) {
	w := worldOf(t, dryConfig, `%s, {"type": "spawn_cylinder", "radius": 0.35, "half_height": 0.2, "pos": [0.2, 0.2, 0.2]},
		{"type": "spawn_cylinder", "radius": 0.35, "half_height": 0.2, "pos": [0.2, 0.6, 0.2]}, {"type": "spawn_hull", "pos": [0, 0.8, 0], %s},
		{"type": "spawn_compound", "pos": [0, 1.2, 0], %s}, {"type": "spawn_cylinder", "radius": 0.15, "half_height": 0.2, "pos": [0.2, 1.8, 0.2]}`,
		terrain(20, 2, level, ""), cubeHull, twoBoxes)
	w.ticks(t, 600)
	for i, b := range w.Bodies()[1:] {
		near(t, fmt.Sprint("the drift of body ", i), b.Pos.Sub(num.V(0.2, 0.2+0.4*float64(i), 0.2)).Len(), 0, 0.012)
		near(t, "its speed", b.Vel.Len(), 0, 0.002)
	}
	if allocations := testing.AllocsPerRun(10, func() { _ = w.Tick() }); allocations > 0 {
		t.Errorf("a tick allocates %g times", allocations)
	}
}

func TestTumblingShapesSettleInAMeshBowl(t *testing.T) {
	bowl, rng := func(x, z float64) float64 { return 0.3 * (x*x + z*z) }, num.NewRNG(4)
	events := terrain(16, 2, bowl, "")
	for i := range 15 {
		events += fmt.Sprintf(`, {"type": %s, "pos": %v, "angvel": %v}`, []string{
			`"spawn_cylinder", "radius": 0.15, "half_height": 0.2`, `"spawn_hull", ` + cubeHull, `"spawn_compound", ` + twoBoxes,
			`"spawn_capsule", "radius": 0.1`, `"spawn_box", "half_extents": [0.2, 0.1, 0.15]`,
		}[i%5], num.V(float64(i%3)*0.8-0.9, 1+0.7*float64(i/3), rng.Uniform(-0.5, 0.2)), rng.InCube(3))
	}
	w := worldOf(t, dryConfig, "%s", events)
	w.ticks(t, 600)
	for i, b := range w.Bodies()[1:] {
		if b.Pos.Y < bowl(b.Pos.X, b.Pos.Z)+0.08 || b.Vel.Len() > 0.3 {
			t.Errorf("body %d is at %v, moving at %v", i, b.Pos, b.Vel)
		}
	}
}

const tankConfig = `{"bounds": {"min": [-0.5, 0, -0.5], "max": [0.5, 1.2, 0.5]}, "quality": "high", "systems": {"fluid": {"h": 0.06}}}`

// Each is a slab 0.2 m tall, of 600 kg/m³, so its centre floats 0.02 m under the surface.
func TestNewShapesFloatAtTheirDraught(t *testing.T) {
	for body, area := range map[string]float64{
		`"spawn_cylinder", "radius": 0.28, "half_height": 0.1`: math.Pi * 0.28 * 0.28,
		`"spawn_hull", "points": [[-0.25,-0.1,-0.25],[0.25,-0.1,-0.25],[-0.25,0.1,-0.25],[0.25,0.1,-0.25],[-0.25,-0.1,0.25],[0.25,-0.1,0.25],[-0.25,0.1,0.25],[0.25,0.1,0.25]]`:              0.25,
		`"spawn_compound", "parts": [{"kind": "box", "half_extents": [0.125, 0.1, 0.25], "pos": [-0.125, 0, 0]}, {"kind": "box", "half_extents": [0.125, 0.1, 0.25], "pos": [0.125, 0, 0]}]`: 0.25,
	} {
		w := worldOf(t, tankConfig, `{"type": "spawn_fluid_box", "min": [-0.5, 0, -0.5], "max": [0.5, 0.4, 0.5]}, {"type": %s, "pos": [0, 0.52, 0], "density": 600}`, body)
		water, mean := w.FluidSettings(), 0.0
		w.ticks(t, 120)
		for range 60 {
			w.ticks(t, 1)
			mean += w.Bodies()[0].Pos.Y / 60
		}
		surface := float64(len(w.Particles()))*water.ParticleMass()/water.Density + 0.12*area
		near(t, body[:16]+": the height of its centre", mean, surface-0.02, 0.02)
	}
}

func TestAMeshBowlHoldsWater(t *testing.T) {
	bowl := func(x, z float64) float64 { return 0.3 + 2.5*(x*x+z*z) }
	w := worldOf(t, tankConfig, `%s, {"type": "spawn_fluid", "center": [0, 0.6, 0], "radius": 0.2}`, terrain(12, 0.5, bowl, ""))
	w.ticks(t, 150)
	leaked := 0
	for _, p := range w.Particles() {
		count(&leaked, p.Pos.Y < 0.3)
	}
	if n := len(w.Particles()); leaked > 0 || n < 100 {
		t.Errorf("%d of %d particles leaked", leaked, n)
	}
}

func TestBadGeometryIsNamed(t *testing.T) {
	const triangle = `"spawn_mesh", "vertices": [[0,0,0],[1,0,0],[0,1,0]], `
	for event, want := range map[string]string{
		`"spawn_hull", "points": [[0,0,0],[1,0,0],[0,1,0],[1,1,0]]`:                  "points are flat",
		`"spawn_hull", "points": [[1,1,1],[1,1,1],[1,1,1],[1,1,1]]`:                  "points are flat",
		`"spawn_hull", "points": [` + strings.Repeat("[0,0,0],", 16384) + `[0,0,0]]`: "16385 items; the limit is 16384",
		triangle + `"triangles": [[0,1,3]]`:                                          "triangles has [0, 1, 3] at index 0",
		triangle + `"triangles": [[0,1,1]]`:                                          "triangles have no area",
		triangle + `"triangles": [[0,1,2]], "motion": "dynamic"`:                     `motion is "dynamic"`,
		triangle + `"obj": ""`:                                                       "has [vertices, obj]",
		`"spawn_mesh", "obj": "v 0 0 0\nf 1 2 3"`:                                    "obj cannot be read: line 2",
		`"spawn_compound", "parts": []`:                                              "parts is empty",
		`"spawn_compound", "parts": [{"kind": "box"}]`:                               "parts[0].half_extents is missing",
		`"spawn_compound", "parts": [{"kind": "hull", "points": [[0,0,0]]}]`:         "parts[0].points has 1 points",
		`"spawn_cylinder", "radius": 1, "half_height": 0`:                            "half_height is 0",
	} {
		if _, err := ParseEvents(`[{"pos": [0, 0, 0], "type": ` + event + "}]"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestGeometryIsState(t *testing.T) {
	const spawn = `{"type": "spawn_mesh", "pos": [0, 0, 0], "vertices": [[0,0,0],[2,0,0],[0,%g,0]], "triangles": [[0,1,2]]},
		{"type": "spawn_hull", "pos": [1, 1, 1], "quat": [0, 0, 1, 0], %s}`
	w := worldOf(t, dryConfig, spawn, 1.0, cubeHull)
	near(t, "the hull's offset from where its points say", w.Bodies()[1].Pos.Sub(num.V(0.8, 0.8, 1.2)).Len(), 0, 1e-12)
	if w.Hash() == worldOf(t, dryConfig, spawn, 0.5, cubeHull).Hash() || w.Clone().Bodies()[0].Shape != w.Bodies()[0].Shape {
		t.Error("geometry must be hashed, and shared by forks")
	}
	rewritten := worldOf(t, dryConfig, "%s", strings.Trim(encode(t, w.Outline().Events), "[]"))
	near(t, "the hull's move when it is written back", rewritten.Bodies()[1].Pos.Sub(w.Bodies()[1].Pos).Len(), 0, 1e-12)
	for old, want := range map[string]string{`"geometry"`: "has nothing for body 0", `[2,0,0]`: "bounding radius"} {
		damaged := strings.Replace(encode(t, w.Document()), old, map[bool]string{true: `"other"`, false: `[3,0,0]`}[old[0] == '"'], 1)
		if _, err := w.Load(&input.Reader{}, parse(t, damaged)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	before := w.Footprint()
	w.send(t, `{"type": "remove_body", "index": 0}, {"type": "remove_body", "index": 0}`)
	if check(t, w.Flush()); w.geometryBytes() != 0 || before-w.Footprint() <= 4000 {
		t.Errorf("the footprint went from %d to %d", before, w.Footprint())
	}
}

func TestRaysMeetBodiesAndWalls(t *testing.T) {
	w := worldOf(t, dryConfig, `%s, {"type": "spawn_hull", "pos": [0, 1, 0], %s}`, terrain(4, 2, level, ""), cubeHull)
	down := num.V(0, -2, 0)
	got := encode(t, w.RayTargets().Cast(Rays{
		{num.V(1, 3, 1), down, nil}, {num.V(1, 3, 1), down, new(2.9)}, {num.V(5, 3, 1), down, nil}, {num.V(50, 3, 1), down, nil},
	}))
	want := `[{"id":1,"distance":3,"point":[1,0,1],"normal":[0,1,0]},null,{"id":null,"distance":4,"point":[5,-1,1],"normal":[0,1,0]},null]`
	if got = strings.ReplaceAll(got, "-0,", "0,"); strings.ReplaceAll(got, "-0]", "0]") != want {
		t.Errorf("got %s", got)
	}
	near(t, "the distance to the hull", w.RayTargets().Cast(Rays{{num.V(0.1, 3, 0.1), down, nil}})[0].Distance, 1.6, 1e-12)
}

// crate is a closed mesh of a 2 m cube whose top is at y = 0.
const crate = `{"type": "spawn_mesh", "pos": [0, -1, 0], "obj": "v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\n` +
	`f 1 2 3 4\nf 5 6 7 8\nf 1 2 6 5\nf 4 3 7 8\nf 1 4 8 5\nf 2 3 7 6"}`

func someBodies() []string {
	return []string{
		`"spawn_sphere", "radius": 0.1`, `"spawn_capsule", "radius": 0.1`, `"spawn_box", "half_extents": [0.2, 0.1, 0.15]`,
		`"spawn_cylinder", "radius": 0.2, "half_height": 0.1`, `"spawn_hull", "points": [[-0.2,-0.1,-0.1],[0.2,-0.1,-0.1],[0,-0.1,0.2],[0,0.3,0]]`,
	}
}

func TestBodiesRestAndSlideAtTheRimOfAMesh(t *testing.T) {
	for _, body := range someBodies()[2:] {
		for _, place := range []string{`[0.93, 0.1, 0], "friction": 0.5`, `[0.93, 0.1, 0.93], "friction": 0.5`, `[0.9, 0.099, -0.8], "vel": [0, 0, 0.8], "friction": 0`} {
			w := worldOf(t, `{"container": false}`, `%s, {"type": %s, "pos": %s}`, crate, body, place)
			start := w.Bodies()[1]
			w.ticks(t, 120)
			near(t, body[:12]+" at "+place+": its stray", w.Bodies()[1].Pos.Sub(start.Pos.AddScaled(start.Vel, 2)).Len(), 0, 0.005)
		}
	}
}

func TestNothingLeavesOrEntersAClosedMesh(t *testing.T) {
	rng := num.NewRNG(7)
	for i := range 200 {
		from, aim := rng.InCube(0.5), rng.InCube(1.5).Max(num.Splat(-1)).Min(num.Splat(1)) // often an edge or a corner
		inside, speed := i%2 == 0, []float64{3, 10, 30, 300}[i/10%4]
		if !inside {
			from, _ = from.Direction(from)
			from = from.Scale(3)
		}
		direction, _ := aim.Sub(from).Direction(from)
		w := worldOf(t, `{"container": false, "gravity": [0, 0, 0]}`, `%s, {"type": %s, "pos": %v, "vel": %v, "quat": [1, %g, 0.3, 1], "restitution": 0}`,
			crate, someBodies()[i%5], from.Sub(num.V(0, 1, 0)), direction.Scale(speed), rng.Uniform(-2, 2))
		for range 60 {
			if w.ticks(t, 1); w.Bodies()[1].Pos.Add(num.V(0, 1, 0)).Within(1) != inside || w.Bodies()[1].Vel.Len() > 1.01*speed {
				t.Errorf("case %d: %.14s at %g m/s, inside %v, reached %v at %v on tick %d", i, someBodies()[i%5], speed, inside, w.Bodies()[1].Pos, w.Bodies()[1].Vel, w.tick)
				break
			}
		}
	}
}

func TestAKinematicMeshCarriesABody(t *testing.T) {
	w := worldOf(t, dryConfig, `%s, {"type": "spawn_hull", "pos": [0, 0, 0], %s}`, terrain(6, 2, level, `, "motion": "kinematic", "vel": [0.3, 0.5, 0]`), cubeHull)
	w.ticks(t, 60)
	near(t, "its velocity over the mesh", w.Bodies()[1].Vel.Sub(num.V(0.3, 0.5, 0)).Len(), 0, 0.002)
}
