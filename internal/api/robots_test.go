package api

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
)

func quoted(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// publishedRobot returns one of the files of others that have MuJoCo's answers beside them.
func publishedRobot(t *testing.T, name string) string {
	text, err := os.ReadFile("../../../shared/data/robots/" + name)
	if err != nil && os.Getenv("WORLDSIM_NO_SKIP") == "" {
		t.Skip("needs the published robot files")
	} else if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// worstMiss compares two JSON values, and returns the largest |got − want| / max(1, |want|).
func worstMiss(got, want any) (worst float64) {
	switch want := want.(type) {
	case float64:
		if got, ok := got.(float64); ok {
			return math.Abs(got-want) / max(1, math.Abs(want))
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i := range want {
				worst = max(worst, worstMiss(got[i], want[i]))
			}
			return worst
		}
	default:
		if got == want {
			return 0
		}
	}
	return math.Inf(1)
}

func (c *client) near(r reply, path, want string, tolerance float64) {
	c.Helper()
	var wanted any
	if got, _ := r.at(path); json.Unmarshal([]byte(want), &wanted) != nil || !(worstMiss(got, wanted) <= tolerance) {
		c.Errorf("%s is %v, want %s", path, got, want)
	}
}

func TestPublishedRobotsMatchMuJoCo(t *testing.T) {
	var expected struct{ Models map[string]map[string]any }
	if err := json.Unmarshal([]byte(publishedRobot(t, "expected.json")), &expected); err != nil || len(expected.Models) != 6 {
		t.Fatal(err)
	}
	c, worst := serve(t), 0.0
	for file, model := range expected.Models {
		for _, state := range model["states"].([]any) {
			want := state.(map[string]any)
			got := c.ok("POST /v1/robots/dynamics", quoted(map[string]any{
				"format": model["format"], "xml": publishedRobot(t, file), "qpos": want["qpos"], "qvel": want["qvel"], "torque": want["torque"],
			})).body.(map[string]any)
			for _, field := range strings.Fields("gravity nq nv joints joint_types bodies body_mass total_mass") {
				want[field] = model[field]
			}
			for i, quat := range want["body_quat"].([]any) { // its sign is arbitrary
				if worstMiss(got["body_quat"].([]any)[i], quat) > 0.5 {
					for k, x := range quat.([]any) {
						quat.([]any)[k] = -x.(float64)
					}
				}
			}
			for field, value := range want {
				if miss := worstMiss(got[field], value); field != "qvel" && field != "torque" {
					if worst = max(worst, miss); miss > 1e-5 {
						t.Errorf("%s: %s is %v, want %v", file, field, got[field], value)
					}
				}
			}
		}
	}
	t.Log("the largest difference is", worst)
}

func urdfOf(inside string) string {
	return `<robot name="r">` + "\n" + `<link name="base"/>` + "\n" + inside + `</robot>`
}

func hinged(name, parent, child, more string) string {
	return fmt.Sprintf(`<joint name="%s" type="continuous"><parent link="%s"/><child link="%s"/>%s</joint>`+"\n", name, parent, child, more)
}

func weighted(name, origin, moments string) string {
	return fmt.Sprintf(`<link name="%s"><inertial><origin %s/><mass value="2"/><inertia %s/></inertial></link>`+"\n", name, origin, moments)
}

const moments = `ixx="0.1" iyy="0.2" izz="0.25"`

func xmlOf(text, more string) string { return `{"xml": ` + quoted(text) + more + `}` }

func TestRotatedInertialFrameGivesTheAnalyticInertia(t *testing.T) {
	c := serve(t)
	arm := urdfOf(weighted("arm", `xyz="0 0.5 0" rpy="0 0.4 0.7"`, moments) + hinged("j", "base", "arm", ""))
	// The axis x, in the inertial frame, is the first row of Rz(0.7)·Ry(0.4).
	x, y, z := math.Cos(0.7)*math.Cos(0.4), -math.Sin(0.7), math.Cos(0.7)*math.Sin(0.4)
	inertia := 0.1*x*x + 0.2*y*y + 0.25*z*z + 2*0.5*0.5
	r := c.ok("POST /v1/robots/dynamics", xmlOf(arm, `, "torque": {"j": 3}`))
	c.near(r, "mass_matrix.0.0", fmt.Sprint(inertia), 1e-12)
	c.near(r, "qacc.0", fmt.Sprint((3-2*9.81*0.5)/inertia), 1e-12)
}

func TestWhatExportersLeaveInAFileIsHarmless(t *testing.T) {
	c := serve(t)
	point := weighted("arm", `xyz="0 0.5 0"`, `ixx="0" iyy="0" izz="0" ixz="1.4e-20"`)
	r := c.ok("POST /v1/robots/dynamics", xmlOf(urdfOf(point+hinged("j", "base", "arm", ""))+"\r\n\x00", ""))
	c.near(r, "mass_matrix.0.0", fmt.Sprint(2*0.5*0.5), 1e-12)
}

const twoRods = `<mujoco><compiler angle="radian"/><default><joint axis="0 -1 0" range="-2 2"/><geom type="capsule" size="0.01" mass="1"/></default><worldbody>
<body name="upper"><joint name="a"/><geom fromto="0 0 0 1 0 0"/><body name="fore" pos="1 0 0"><joint name="b"/><geom fromto="0 0 0 1 0 0"/></body></body>
</worldbody><actuator><motor joint="a" ctrlrange="-1 1" gear="40"/><motor joint="b" ctrlrange="-30 30"/></actuator></mujoco>`

func TestKinematicsAndLoadsOfTwoRods(t *testing.T) {
	c, tip := serve(t), `"body": "fore", "point": [1, 0, 0]`
	r := c.ok("POST /v1/robots/dynamics", xmlOf(twoRods, `, "qpos": {"b": 1.5707963267948966}, "jacobians": [{`+tip+`}]`))
	c.near(r, "jacobians.0.pos", `[1, 0, 1]`, 1e-12)
	c.near(r, "jacobians.0.linear", `[[-1, -1], [0, 0], [1, 0]]`, 1e-12)
	c.near(r, "jacobians.0.angular", `[[0, 0], [-1, -1], [0, 0]]`, 1e-12)

	r = c.ok("POST /v1/robots/ik", xmlOf(twoRods, `, `+tip+`, "position": [1, 0, 1], "orientation": [1, 0, 0, 0]`))
	c.expect(r, "reached=true")
	c.near(r, "qpos", fmt.Sprint("[", math.Pi/2, ",", -math.Pi/2, "]"), 1e-5)
	r = c.ok("POST /v1/robots/ik", xmlOf(twoRods, `, `+tip+`, "position": [0, 0, 3]`))
	c.expect(r, "reached=false")
	c.near(r, "distance", "1", 1e-4)

	r = c.ok("POST /v1/robots/loads", xmlOf(twoRods, `, "qpos": [1, 1], "payload": {`+tip+`}`))
	c.near(r, "joints.0.needed", fmt.Sprint(9.81*(0.5+1.5)), 1e-6)
	c.near(r, "joints.1.needed", fmt.Sprint(9.81*0.5), 1e-6)
	c.near(r, "payload", fmt.Sprint((40-9.81*2)/(9.81*2)), 1e-6)
	c.expect(r, "joints.0.available=40 joints.1.available=30")
}

func mjcfOf(inside string) string { return "<mujoco>\n" + inside + "</mujoco>" }

func TestBadRobotIsRefusedWithItsElementAndLine(t *testing.T) {
	c, arm := serve(t), weighted("arm", "", moments)
	laughs := "<?xml version=\"1.0\"?>\n<!DOCTYPE r [<!ENTITY a \"ha\"><!ENTITY b \"&a;&a;\">]>\n<robot name=\"&b;\"/>"
	twice := mjcfOf(`<include file="a.xml"/>` + "\n" + `<include file="a.xml"/>`)
	for text, want := range map[string]string{
		urdfOf(arm + hinged("j", "base", "arm", "") + hinged("k", "arm", "base", "")): `<joint name="k"> at line 5 closes a kinematic loop`,
		urdfOf(arm + hinged("j", "base", "arm", "") + hinged("k", "base", "arm", "")): `<joint name="k"> at line 5 closes a kinematic loop`,
		urdfOf(arm + hinged("j", "bass", "arm", "")):                                  `<joint name="j"> at line 4 has the parent "bass", which is no link; the nearest is "base"`,
		urdfOf(arm): `<link name="arm"> at line 3 is the child of no joint`,
		urdfOf(weighted("arm", "", `ixx="1" iyy="1" izz="3"`) + hinged("j", "base", "arm", "")):  `<inertia> at line 3 has an impossible inertia: its principal moments are 1, 1 and 3`,
		urdfOf(weighted("arm", "", `ixx="1" iyy="-1" izz="1"`) + hinged("j", "base", "arm", "")): `none may be negative`,
		urdfOf(weighted("arm", "", "") + hinged("j", "base", "arm", "")):                         `the joint "j" can move, alone or with others, without moving any mass`,
		urdfOf(arm + hinged("j", "base", "arm", `<axis xyz="0,0,1"/>`)):                          `<axis> at line 4 has xyz="0,0,1"; it must be numbers with decimal points`,
		urdfOf(arm + hinged("j", "base", "arm", `<origin xyz="0 0 ${h}"/>`)):                     `run xacro`,
		urdfOf(arm + hinged("j", "base", "arm", `<mimic joint="j"/>`)):                           `<mimic> at line 4 has joint="j"`,
		urdfOf(`<link name="open">`):            `line 3 is not XML`,
		laughs:                                  `<!ENTITY> at line 2 is refused`,
		twice:                                   `<include> at line 3 names "a.xml" again`,
		mjcfOf(`<include file="self.xml"/>`):    `<include> at line 2 of "self.xml" names "self.xml" again`,
		mjcfOf(`<include file="/etc/hosts"/>`):  `<include> at line 2 names "/etc/hosts", which was not among the files`,
		mjcfOf(strings.Repeat("<a>", 5000)):     `<a> at line 2 is nested more than 600 deep`,
		mjcfOf(strings.Repeat("<a/>", 200_000)): `beyond the limit of 100000 elements`,
		mjcfOf(`<worldbody><body name="b"><joint/></body></worldbody>`):                                                               `<body name="b"> at line 2 has a joint, and neither it nor anything in it has mass`,
		mjcfOf(`<worldbody><body name="b"><geom size="1" class="c"/></body></worldbody>`):                                             `<geom> at line 2 is of the class "c"`,
		mjcfOf(`<worldbody><body name="b"><geom size="1e20"/></body></worldbody>`):                                                    `model.links[1].mass`,
		mjcfOf(`<worldbody><body name="b"><geom size="1"/></body></worldbody>` + "\n" + `<equality><weld body1="b"/></equality>`):     `<weld> at line 3 closes a kinematic loop`,
		mjcfOf(`<include file="empty.xml"/>`):                                                                                         `names "empty.xml", which is empty`,
		mjcfOf(`<asset><mesh file="empty.stl"/></asset><worldbody><body><joint/><geom mesh="empty" type="mesh"/></body></worldbody>`): `"empty.stl" is empty`,
		`<sdf/>`: `URDF has <robot> there`,
		``:       `has 0 outermost elements`,
	} {
		files := `, "files": {"empty.xml": "", "empty.stl": "", "a.xml": "<mujoco/>", "self.xml": ` + quoted(mjcfOf(`<include file="self.xml"/>`)) + `}`
		r := c.do("POST /v1/robots/dynamics", xmlOf(text, files))
		if c.refused(r, 400, "bad_robot"); !strings.Contains(r.str("error.message"), want) {
			t.Errorf("want %s in: %s", want, r.str("error.message"))
		}
	}
}

const cubeOBJ = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1\nf 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n"

func TestMeshesAreFoundByTheEndOfTheirPathAndWhatIsLeftOutIsNamed(t *testing.T) {
	c := serve(t)
	mesh := func(name string) string {
		return `<collision><geometry><mesh filename="` + name + `" scale="0.1 0.2 0.3"/></geometry></collision>`
	}
	text := "\uFEFF<!-- ---- -->" + urdfOf(`<link name="arm">`+mesh(`package://kit/meshes\Cube.OBJ`)+mesh("gone.stl")+mesh("skin.dae")+`<wings/></link><gazebo/>`+hinged("j", "base", "arm", ""))
	r := c.ok("POST /v1/robots/dynamics", xmlOf(text, `, "files_base64": {"other/cube.obj": "", "meshes/cube.obj": "`+base64.StdEncoding.EncodeToString([]byte(cubeOBJ))+`"}`))
	c.near(r, "total_mass", "6", 1e-12)
	c.near(r, "mass_matrix_diag.0", fmt.Sprint(6*(0.04+0.09)/3), 1e-12)
	for _, want := range []string{`"gone.stl", which was not among the files`, `"skin.dae", which is neither`, "<wings> (line 3)", "<gazebo>", "was given that of its shapes"} {
		if !strings.Contains(r.str("warnings"), want) {
			t.Errorf("want %s in %s", want, r.str("warnings"))
		}
	}
}

func TestMJCFDefaultsIncludesAndAnglesMeanWhatTheySay(t *testing.T) {
	c := serve(t)
	text := mjcfOf(`<include file="parts/defaults.xml"/><worldbody><frame pos="0 0 1" euler="0 0 90"><body name="a" pos="1 0 0" childclass="heavy">
<joint name="j" axis="1 0 0"/><geom/><geom class="light" pos="0 1 0"/><body name="b" axisangle="0 0 1 -90"/></body></frame></worldbody>`)
	defaults := mjcfOf(`<default><geom type="box" size="0.1 0.2 0.3"/><default class="heavy"><geom mass="12"/><joint range="-90 90" springref="90" stiffness="2"/>
<default class="light"><geom mass="3" size="0.5"/></default></default></default>`)
	r := c.ok("POST /v1/robots/dynamics?strict=true", xmlOf(text, `, "files": {"defaults.xml": `+quoted(defaults)+`}`))
	c.near(r, "body_pos", `[[0, 1, 1], [0, 1, 1]]`, 1e-12)
	c.near(r, "body_quat.1", `[1, 0, 0, 0]`, 1e-12)
	c.near(r, "mass_matrix_diag.0", fmt.Sprint(15*(0.04+0.09)/3+3), 1e-12)
	c.near(r, "passive_torque.0", fmt.Sprint(math.Pi), 1e-12)
	c.near(r, "joint_ranges.0.1", fmt.Sprint(math.Pi/2), 1e-12)
}

func TestRobotOutlivesACrashAndWrongControlsAreRefusedAtOnce(t *testing.T) {
	d := serveDurably(t)
	w := d.create(`{}`)
	d.ok("POST "+w+"/step", `{"ticks": 5, "events": [{"type": "spawn_robot", "name": "arm", "pos": [0, 2, 0], "xml": `+quoted(twoRods)+`},
		{"type": "set_controls", "target": {"name": "arm"}, "position": {"b": 1}}]}`)
	r := d.do("POST "+w+"/events", `{"events": [{"type": "set_controls", "target": {"name": "arm"}, "position": {"c": 1}}]}`)
	d.refused(r, 400, "bad_events")
	d.says(d.now(w, `{"type": "set_controls", "target": {"name": "arm"}, "controls": [7, 0]}`), "goes only from -1 to 1")
	future := d.ok("POST "+w+"/rollouts", `{"rollouts": [{}], "ticks": 9, "measure": {"q": "robot('arm').qpos"}}`)
	scene := d.ok("POST /v1/worlds/from-wdl", `{"wdl": `+quoted(d.ok("GET "+w+"/scene", "").str("wdl"))+`, "auto_start": false}`).str("id")
	d.restart(true)
	d.expect(d.ok("POST "+w+"/step", `{"ticks": 9}`), "state.hash="+future.str("results.0.hash"))
	d.ok("POST /v1/worlds/"+scene+"/step", `{"ticks": 9}`)
	q, _ := d.ok("GET "+w+"/robots", "").at("robots.0.qpos")
	d.near(d.ok("GET /v1/worlds/"+scene+"/robots", ""), "robots.0.qpos", quoted(q), 1e-3)
	d.expect(d.ok("GET "+w+"/robots?at_tick=3", ""), "tick=3 robots.0.joints.1.motor=position robots.0.links.1.name=fore")
}
