package world

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"worldsim/internal/num"
)

const (
	openAir = `{"container": false}`
	room    = `{"bounds": {"min": [-20, 0, -20], "max": [20, 5, 20]}}`
)

func robotOf(t failer, xml, more string) string {
	return fmt.Sprintf(`{"type": "spawn_robot", "name": "r", "ignore_warnings": true, "xml": %s%s}`, encode(t, xml), more)
}

func mjcfOf(bodies, more string) string {
	return `<mujoco><compiler angle="radian"/><worldbody>` + bodies + `</worldbody>` + more + `</mujoco>`
}

func publishedRobot(t *testing.T, name, more string) string {
	text, err := os.ReadFile("../../../shared/data/robots/" + name)
	if err != nil && os.Getenv("WORLDSIM_NO_SKIP") == "" {
		t.Skip("needs the published robot files")
	}
	check(t, err)
	return robotOf(t, string(text), more)
}

func (w *World) drive(t failer, format string, args ...any) {
	w.send(t, `{"type": "set_controls", "target": {"name": "r"}, `+format+`}`, args...)
}

func (w *World) qpos() []float64 { return w.rigid.Robot(0).Q }

func (w *World) named(t failer, name string) int {
	i, err := w.body(&Target{Name: &name})
	check(t, err)
	return i
}

func (w *World) energy() float64 {
	totals := w.Totals()
	return float64(totals.KineticEnergy + totals.PotentialEnergy)
}

func rods(length float64, joint string) string {
	rod := fmt.Sprintf(`<joint %s/><geom type="capsule" size="0.02" fromto="0 0 0 %g 0 0" contype="0" conaffinity="0"/>`, joint, length)
	return mjcfOf(fmt.Sprintf(`<body name="upper">%s<body name="fore" pos="%g 0 0">%[1]s</body></body>`, rod, length), "")
}

func TestPassivePendulumsKeepTheirEnergy(t *testing.T) {
	for _, c := range []struct {
		length       float64
		joint, start string
	}{
		{1, `axis="0 1 0"`, `"qpos": [0, 0]`}, {0.5, `axis="0 1 0"`, `"qpos": [-1.5, 0.3]`}, {0.2, `axis="0 1 0"`, `"qpos": [-1, 1]`},
		{0.5, `type="ball"`, `"qvel": [3, 0, 2, 0, 1, -4]`},
	} {
		w := worldOf(t, openAir, "%s", robotOf(t, rods(c.length, c.joint), ", "+c.start))
		start, worst := w.energy(), 0.0
		hanging := -9.80665 * w.Bodies()[0].Mass * 2 * c.length
		for range 600 {
			w.ticks(t, 1)
			worst = max(worst, math.Abs(w.energy()-start)/(start-hanging))
		}
		if t.Logf("%v: %.3f%%", c, 100*worst); worst > 0.01 {
			t.Errorf("%v changed its energy by %.2f%%", c, 100*worst)
		}
	}
}

func TestTumblingRobotKeepsItsMomentumWhateverItsMotorsDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(most float64) float64 { return rapid.Float64Range(-most, most).Draw(t, "x") }
		w := worldOf(t, `{"container": false, "gravity": [0, 0, 0]}`, "%s", robotOf(t, mjcfOf(`<body><freejoint/><geom type="box" size="0.2 0.1 0.05"/>
			<body pos="0.3 0 0"><joint name="a" axis="0 1 1" pos="-0.05 0 0" range="-1 1"/><geom size="0.05" pos="0.1 0 0"/></body>
			<body pos="0 0.3 0"><joint name="b" type="slide" axis="1 0 0" range="-0.1 0.1" damping="3"/><geom size="0.06"/></body></body>`, ""),
			fmt.Sprintf(`, "qvel": [1, 0, 0, %g, %g, %g, 0, 0]`, draw(2), draw(2), draw(2))))
		before := w.Totals()
		w.drive(t, `"position": {"a": %g}, "torque": {"b": %g}`, draw(0.1), draw(1))
		w.ticks(t, 60)
		after := w.Totals()
		for axis := range 3 {
			if math.Abs(float64(after.Momentum[axis]-before.Momentum[axis])) > 0.05 || math.Abs(float64(after.AngularMomentum[axis]-before.AngularMomentum[axis])) > 0.05 {
				t.Fatalf("9.4 kg at 1 m/s went from %v to %v", before, after)
			}
		}
	})
}

func slider(joint, more string) string {
	return mjcfOf(`<body name="cart"><joint name="j" type="slide" axis="1 0 0" `+joint+`/><geom size="0.1" mass="2"/><site name="s"/></body>`, more)
}

func TestRobotsThatDifferOnlyInTheirModelsAreToldApart(t *testing.T) {
	damped := func(damping string) *World { return worldOf(t, dryConfig, "%s", robotOf(t, slider(damping, ""), "")) }
	if d := Differ(damped(`damping="1"`), damped(`damping="2"`)); d == nil || d.Column != "robot_models" || d.A == d.B {
		t.Errorf("the difference is %v", d)
	}
}

func TestJointLawsMatchTheirClosedForms(t *testing.T) {
	for _, c := range []struct {
		what, joint, more, drive string
		want, tolerance          float64 // its position after 2 s, from a speed of 1
	}{
		{"damping", `damping="1"`, "", "", 2 * (1 - math.Exp(-1)), 0.01},
		{"dry friction", `frictionloss="2"`, "", "", 0.5, 0.01},
		{"spring and armature", `stiffness="12" armature="1" springref="0.1"`, "", "", 0.1 - 0.1*math.Cos(4) + math.Sin(4)/2, 0.002},
		{"limit", `range="-1 0.3"`, "", `"torque": [50]`, 0.3, 1e-6},
		{"geared motor", "", `<actuator><motor joint="j" gear="3" forcerange="-1 1"/></actuator>`, `"controls": [5]`, 2 + 1.5*2, 1e-9},
		{"position servo against a spring", `stiffness="100"`, `<actuator><position joint="j" kp="300" dampratio="1"/></actuator>`, `"controls": [1]`, 0.75, 1e-4},
		{"stiff servo", "", `<actuator><position joint="j" kp="1e9" kv="1e7" forcerange="-200 200"/></actuator>`, `"controls": [0.01]`, 0.01, 1e-6},
		{"velocity servo", "", `<actuator><velocity joint="j" kv="20"/></actuator>`, `"controls": [3]`, 6 - 0.2, 0.002},
		{"thrust", "", `<actuator><motor site="s" gear="4 0 0 0 0 0"/></actuator>`, `"controls": [-1]`, 2 - 4, 1e-9},
		{"position motor", `actuatorfrcrange="-10 10"`, "", `"position": {"j": -0.4}`, -0.4, 1e-5},
		{"velocity motor at its effort", `actuatorfrcrange="-1 1"`, "", `"velocity": {"j": 9}`, 3, 0.01},
	} {
		w := worldOf(t, openAir, "%s", robotOf(t, slider(c.joint, c.more), `, "qvel": [1]`))
		if c.drive != "" {
			w.drive(t, "%s", c.drive)
		}
		w.ticks(t, 120)
		near(t, c.what, w.qpos()[0], c.want, c.tolerance)
	}
}

func TestBallJointStaysInItsCone(t *testing.T) {
	w := worldOf(t, openAir, "%s", robotOf(t, mjcfOf(`<body><joint type="ball" range="0 0.5" damping="1"/><geom size="0.05" pos="0.5 0 0"/></body>`, ""), ""))
	w.ticks(t, 120)
	near(t, "the height of the bob", w.Bodies()[0].Pos.Y, -0.5*math.Sin(0.5), 1e-4)
}

func TestPandaHoldsAPoseUnderGravityCompensation(t *testing.T) {
	pose := []float64{0.3, 0.4, -0.2, -1.8, 0.5, 1.9, 0.7, 0.02, 0.02}
	start := fmt.Sprintf(`, "qpos": %s`, encode(t, pose))
	moved := func(w *World, each func()) (most float64) {
		for range 600 {
			each()
			w.ticks(t, 1)
		}
		for i, q := range w.qpos() {
			most = max(most, math.Abs(q-pose[i]))
		}
		return most
	}
	w := worldOf(t, openAir, "%s", publishedRobot(t, "panda.urdf", start))
	limp, servoed := w.Clone(), w.Clone()
	near(t, "with the torques of its dynamics", moved(w, func() {
		w.drive(t, `"torque": %s`, encode(t, w.rigid.Pose(0).Holding(w.qpos(), num.V(0, 0, -9.80665))))
	}), 0, 1e-6)
	near(t, "with the option", moved(worldOf(t, openAir, "%s", publishedRobot(t, "panda.urdf", start+`, "gravity_compensation": true`)), func() {}), 0, 1e-9)
	servoed.drive(t, `"position": %s`, encode(t, pose))
	near(t, "with motors", moved(servoed, func() {}), 0, 1e-6)
	if moved(limp, func() {}) < 0.5 {
		t.Error("with nothing, it did not fall")
	}
}

func TestAntStandsWithoutCreeping(t *testing.T) {
	for _, config := range []string{room, openAir, `{"container": false, "dt": 0.01, "gravity": [2, -9.6, 0]}`} {
		w := worldOf(t, config, "%s", publishedRobot(t, "ant.xml", ""))
		w.ticks(t, int(10/w.DT()))
		start := w.Bodies()[0].Pos
		w.ticks(t, int(60/w.DT()))
		crept := w.Bodies()[0].Pos.Sub(start).Len()
		if t.Logf("it stands %.4f m high, and crept %.2g m", start.Y, crept); crept > 1e-5 || start.Y < 0.35 {
			t.Errorf("%s: it stood at %v, and crept %g m", config, start, crept)
		}
	}
}

// gripper hangs from a hinge, and its fingers of 20 g close along y.
var gripper = `<robot name="g"><link name="base"/>
<link name="hand"><inertial><mass value="0.5"/><inertia ixx="0.001" iyy="0.001" izz="0.001"/></inertial></link>
<joint name="wrist" type="revolute"><parent link="base"/><child link="hand"/><axis xyz="0 1 0"/><limit lower="-3" upper="3" effort="10" velocity="1"/></joint>` +
	finger("left", 1, "") + finger("right", -1, `<mimic joint="left"/>`) + `</robot>`

func finger(name string, side int, more string) string {
	return fmt.Sprintf(`<link name="%s"><inertial><mass value="0.02"/><inertia ixx="4e-6" iyy="4e-6" izz="1e-6"/></inertial>
<collision><geometry><box size="0.02 0.01 0.05"/></geometry></collision></link>
<joint name="%[1]s" type="prismatic"><parent link="hand"/><child link="%[1]s"/><origin xyz="0 %g -0.1"/><axis xyz="0 %d 0"/>
<limit lower="0" upper="0.04" effort="40" velocity="0.2"/>%s</joint>`, name, 0.005*float64(side), side, more)
}

func TestGripperHoldsABoxByFriction(t *testing.T) {
	for _, c := range []struct {
		drive string
		holds bool
	}{{`"position": {"left": 0}`, true}, {`"torque": {"left": -20}`, true}, {`"torque": {"left": -4.3}`, true}, {`"torque": {"left": -3.6}`, false}} {
		// The force is shared by the fingers, and each has a friction of 0.5: it takes 3.92 N.
		w := worldOf(t, openAir, `%s, {"type": "spawn_box", "name": "box", "pos": [0, -0.1, 0], "half_extents": [0.02, 0.02, 0.02], "mass": 0.2}`,
			robotOf(t, gripper, `, "qpos": [0, 0.0201, 0.0201], "friction": 0.5`))
		w.drive(t, `"position": {"wrist": 0}`)
		w.drive(t, "%s", c.drive)
		slip := func() float64 {
			return w.Bodies()[w.named(t, "box")].Pos.Sub(w.Bodies()[w.named(t, "r/left")].Pos).With(2, 0).Len()
		}
		if w.ticks(t, 60); !c.holds {
			if slip() < 0.1 {
				t.Errorf("%s held it", c.drive)
			}
			continue
		}
		settled := slip()
		w.ticks(t, 3600)
		t.Logf("%s: %.2g m after a second, and %.2g m after a minute; the finger is at %.5f", c.drive, settled, slip(), w.qpos()[1])
		near(t, c.drive+": the slip", slip()-settled, 0, 1e-4)
		near(t, c.drive+": the finger", w.qpos()[1], 0.02, 0.001)
		if w.drive(t, `"position": {"wrist": 1.5}`); !strings.Contains(c.drive, "4.3") {
			w.ticks(t, 120)
			near(t, c.drive+": the slip in a swing", slip()-settled, 0, 5e-4)
			near(t, c.drive+": the box's height", w.Bodies()[w.named(t, "box")].Pos.Y, -0.1*math.Cos(1.5), 0.001)
		}
	}
}

func TestRobotStandsOnABoxThatBearsItsWeight(t *testing.T) {
	table := mjcfOf(`<body name="top" pos="0 0 0.36"><freejoint/><geom type="box" size="0.1 0.1 0.05" mass="20"/>
		<body name="foot" pos="0 0 -0.1"><joint name="leg" type="slide" range="0 0.02"/><geom type="box" size="0.1 0.1 0.05" mass="0.2"/><site name="sole"/></body></body>`,
		`<sensor><touch name="load" site="sole"/></sensor>`)
	w := worldOf(t, room, `{"type": "spawn_box", "pos": [0, 0.1, 0], "half_extents": [0.2, 0.1, 0.2], "mass": 0.5}`)
	w.ticks(t, 60) // it falls asleep
	w.send(t, "%s", robotOf(t, table, ""))
	w.ticks(t, 240)
	near(t, "the top", w.Bodies()[1].Pos.Y, 0.2+0.15-0.02, 0.003)
	near(t, "its speed", w.Bodies()[1].Vel.Len(), 0, 1e-4)
	near(t, "the load on the sole", float64(w.Robots()[0].Sensors[0].Value[0]), 20.2*9.80665, 0.1)
	floor := 0.0
	for _, c := range w.Contacts() {
		if c.Wall == "-y" {
			floor += float64(c.NormalForce)
		}
	}
	near(t, "the load on the floor", floor, 20.7*9.80665, 0.1)
}

func TestRobotsAndBodiesExchangeMomentum(t *testing.T) {
	cart := mjcfOf(`<body name="cart"><joint type="slide" axis="1 0 0"/><geom type="box" size="0.1 0.1 0.1" mass="2"/></body>`, "")
	w := worldOf(t, `{"container": false, "gravity": [0, 0, 0]}`, "%s, %s, %s", robotOf(t, cart, ""), strings.Replace(robotOf(t, cart, `, "pos": [2, 0, 0]`), `"r"`, `"s"`, 1),
		ball(num.V(-1, 0, 0), `, "mass": 2, "vel": [3, 0, 0], "restitution": 1`))
	w.ticks(t, 25)
	near(t, "the cart that an elastic ball struck", w.Bodies()[0].Vel.X, 3, 0.01)
	w.ticks(t, 60)
	near(t, "the cart that it struck", w.Bodies()[1].Vel.X, 1.5, 0.01)
	w.send(t, `{"type": "apply_impulse", "target": {"name": "s/cart"}, "impulse": [4, 9, 0]}, {"type": "apply_force", "target": {"name": "s/cart"}, "force": [6, 0, 0], "ticks": 60}`)
	w.ticks(t, 60)
	near(t, "after an impulse and a force", w.Bodies()[1].Vel.X, 1.5+2+3, 0.01)
}

func TestSensorsReadATurntable(t *testing.T) {
	w := worldOf(t, room, "%s", robotOf(t, mjcfOf(`<body name="disc" pos="0 0 1"><joint name="j"/><geom size="0.1"/><site name="rim" pos="0.5 0 0" zaxis="0 0 -1"/></body>`,
		`<sensor><rangefinder site="rim"/><jointvel joint="j"/></sensor>`), `, "qvel": [2], "sensors": [{"kind": "imu", "of": "disc", "pos": [0.5, 0, 0]}]`))
	w.drive(t, `"torque": [%v]`, 0.4*w.Bodies()[0].Mass*0.01) // 1 rad/s²
	w.ticks(t, 60)
	want := [][]float64{{1}, {3}, {-9 * 0.5, 0.5, 9.80665, 0, 0, 3, math.Cos(1.25), 0, 0, math.Sin(1.25)}}
	for i, sensor := range w.Robots()[0].Sensors {
		for k, x := range sensor.Value {
			near(t, fmt.Sprint(sensor.Kind, k), float64(x), want[i][k], 1e-6)
		}
	}
}

const boat = `<mujoco><worldbody><body name="hull" pos="0 0 0.3"><freejoint/><geom type="box" size="0.3 0.2 0.05" density="400" pos="0 0 0"/>
<body pos="0 0 0"><joint name="shaft" axis="0 1 0"/><geom type="box" size="0.02 0.06 0.17" pos="0 0.28 0" density="300"/><geom type="box" size="0.17 0.06 0.02" pos="0 0.28 0" density="300"/>
<geom type="box" size="0.02 0.06 0.17" pos="0 -0.28 0" density="300"/><geom type="box" size="0.17 0.06 0.02" pos="0 -0.28 0" density="300"/></body></body></worldbody></mujoco>`

func TestPaddleMovesAFloatingRobot(t *testing.T) {
	w := worldOf(t, `{"bounds": {"min": [-1.1, 0, -0.5], "max": [1.1, 0.8, 0.5]}, "systems": {"fluid": {"h": 0.07}}}`,
		`%s, {"type": "spawn_fluid_box", "min": [-1.1, 0, -0.5], "max": [1.1, 0.27, 0.5]}`, robotOf(t, boat, ""))
	w.ticks(t, 20)
	for _, speed := range []float64{-6, 0, 6} {
		trial := w.Clone()
		trial.drive(t, `"velocity": {"shaft": %g}`, speed)
		trial.ticks(t, 100)
		t.Log(speed, trial.qpos()[:3], len(w.Particles()))
		if moved := trial.qpos()[0]; speed == 0 && math.Abs(moved) > 0.03 || speed != 0 && moved/speed < 0.15/6 || trial.qpos()[2] < 0.22 {
			t.Errorf("at %g rad/s it came to %v", speed, trial.qpos()[:3])
		}
	}
}

func TestForkInMidStrideGoesOnAlike(t *testing.T) {
	w := worldOf(t, room, `%s, %s, %s`, ball(num.V(0.5, 0.1, 0.5), ""), publishedRobot(t, "ant.xml", ""), strings.Replace(robotOf(t, gripper, `, "pos": [0.3, 0.6, 0]`), `"r"`, `"g"`, 1))
	rng := num.NewRNG(1)
	for tick := range 120 {
		w.drive(t, `"tick": %d, "controls": {}, "torque": {"hip_1": %g, "ankle_2": %g, "ankle_4": %g}`, tick, rng.Uniform(-99, 99), rng.Uniform(-99, 99), rng.Uniform(-99, 99))
	}
	w.ticks(t, 50)
	forks := []*World{w.Clone(), throughJSON(t, w), throughCheckpoint(t, w)}
	w.ticks(t, 70)
	log, _ := w.Log()
	replayed, err := Replay(w.config, log, 120, nil)
	check(t, err)
	for i, fork := range forks {
		if fork.ticks(t, 70); fork.Hash() != w.Hash() || replayed.Hash() != w.Hash() {
			t.Errorf("fork %d has %s, the replay %s, and the world %s", i, fork.Hash(), replayed.Hash(), w.Hash())
		}
	}
	if allocations := testing.AllocsPerRun(50, func() { _ = w.Tick() }); allocations > 0 {
		t.Errorf("a tick allocates %v times", allocations)
	}
}

func TestLinksAreMovedAndRemovedOnlyThroughTheirRobot(t *testing.T) {
	w := worldOf(t, openAir, "%s, %s, %s", robotOf(t, rods(1, ""), ""), ball(num.V(0, 5, 0), ""), strings.Replace(robotOf(t, slider("", ""), `, "qvel": [1]`), `"r"`, `"s"`, 1))
	for event, want := range map[string]string{
		`"set_body", "target": {"name": "r/fore"}, "pos": [0, 0, 0]`:                                  "set the robot's qpos",
		`"remove", "target": {"name": "r/fore"}`:                                                      "remove its robot, which has id 1",
		`"add_joint", "kind": "fixed", "a": {"name": "r/fore"}`:                                       "a moving link of a robot",
		`"set_robot", "target": {"name": "r"}, "qpos": [1]`:                                           "qpos has 1 numbers; it must have 2",
		`"set_robot", "target": {"name": "r"}, "keyframe": "home"`:                                    `no keyframe "home"`,
		`"add_law", "kind": "force", "on": "bodies", "set": {"fx": "robot('s').joint('k').position"}`: `no joint "k"`,
	} {
		_, _, err := w.Clone().Apply(eventsOf(t, `{"type": %s}`, event))
		contains(t, err, want)
	}
	w.send(t, `{"type": "remove", "target": {"name": "r"}}, {"type": "set_body", "target": {"name": "s/cart"}, "mass": 8}, %s`,
		lawOf("force", `"bodies"`, `"set": {"fx": "-8 * robot('s').joint('j').velocity"}`))
	w = throughJSON(t, w)
	w.ticks(t, 60)
	if near(t, "the other robot", w.qpos()[0], 1-math.Exp(-1), 0.01); len(w.Bodies()) != 2 || w.names.id("r/fore") != 0 {
		t.Errorf("it has %d bodies, and the names %v", len(w.Bodies()), w.names.labels)
	}
}

func TestSnapshotWithAWrongRobotIsRefused(t *testing.T) {
	w := worldOf(t, openAir, "%s", robotOf(t, rods(1, `type="ball"`), ""))
	for want, spoil := range map[string]func(d Document){
		"nothing for robot 0": func(d Document) { delete(d, robotModels) },
		"the robots need":     func(d Document) { delete(d["rigid"].(Document), "dofs") },
		"no such link":        func(d Document) { d["rigid"].(Document)["link"] = computeF64(2, 1, func(int) float64 { return 3 }) },
		"repeats a link":      func(d Document) { d["rigid"].(Document)["link"] = computeF64(2, 1, func(int) float64 { return 1 }) },
		"length 1": func(d Document) {
			d["rigid"].(Document)["qpos"].(Document)["qpos"] = computeF64(8, 1, func(int) float64 { return 0 })
		},
	} {
		d := w.Document()
		spoil(d)
		_, err := w.Load(w.reader(), parse(t, encode(t, d)))
		contains(t, err, want)
	}
}
