// Package format_test tests URDF and MJCF together, since both must give a sound blueprint.
package format_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/format/input"
	"worldsim/internal/format/markup"
	"worldsim/internal/format/mjcf"
	"worldsim/internal/format/saved"
	"worldsim/internal/format/urdf"
)

// The names in these have capitals, and all else is in lower case.
const (
	arm = `<robot name="Arm">
<material name="Red"><color rgba="1 0 0 1"/></material>
<link name="A"><visual><geometry><box size="1 2 3"/></geometry><material name="Red"/></visual></link>
<link name="B"><inertial><mass value="2"/><inertia ixx="1" iyy="1" izz="1"/></inertial>
<collision><origin xyz="0 0 1" rpy="0 1 0"/><geometry><mesh filename="package://P/Tip.obj" scale="2"/></geometry></collision></link>
<link name="C"><inertial><mass value="1"/></inertial><collision><geometry><cylinder radius="1" length="2"/></geometry></collision></link>
<joint name="J" type="revolute"><parent link="A"/><child link="B"/><axis xyz="0 1 0"/><limit lower="-1" upper="1" effort="5"/></joint>
<joint name="K" type="prismatic"><parent link="B"/><child link="C"/><limit upper="1"/><mimic joint="J"/></joint>
</robot>`
	leg = `<mujoco model="Leg"><compiler angle="radian"/><include file="Part.xml"/>
<default><geom friction="2"/><default class="D"><joint damping="1"/></default></default>
<asset><mesh name="M" file="Tip.obj" inertia="exact"/></asset>
<worldbody><geom type="plane"/><body name="A" euler="0 1 0" childclass="D"><freejoint/><geom type="mesh" mesh="M"/><site name="S"/>
<body name="B"><joint name="J" type="slide" range="0 1"/><geom type="capsule" size="1" fromto="0 0 0 0 0 1"/></body></body></worldbody>
<actuator><general joint="J" dyntype="none" gaintype="fixed" biastype="affine" biasprm="0 -1"/><motor site="S"/></actuator>
<sensor><framepos objtype="site" objname="S"/></sensor><contact><exclude body1="A" body2="B"/></contact>
<equality><joint joint1="J"/></equality><keyframe><key name="K" ctrl="1 2"/></keyframe>
</mujoco>`
)

var files = blueprint.Uploaded(input.Object[[]byte]{
	{Key: "tip.obj", Value: []byte("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4")},
	{Key: "part.xml", Value: []byte(`<mujoco><option gravity="0 0 -1"/></mujoco>`)},
})

type reader func(*markup.Element, *markup.Log) *blueprint.Robot

func readURDF(root *markup.Element, _ *markup.Log) *blueprint.Robot { return urdf.Read(root, files) }
func readMJCF(root *markup.Element, log *markup.Log) *blueprint.Robot {
	return mjcf.Read(root, log, files)
}

func (read reader) outcome(text string) (robot *blueprint.Robot, described string, err error) {
	var log markup.Log
	if root := log.Parse("", []byte(text)); root != nil {
		robot = read(root, &log)
	}
	if log.Err != nil {
		return nil, "", log.Err
	}
	model, err := json.Marshal(robot)
	return robot, fmt.Sprint(string(model), log.Warnings.List(), err), nil
}

func TestRobotsAsPeopleSaveThem(t *testing.T) {
	for clean, read := range map[string]reader{arm: readURDF, leg: readMJCF} {
		_, want, err := read.outcome(clean)
		if err != nil || !strings.HasSuffix(want, "}[] <nil>") {
			t.Fatal(want, err)
		}
		forms := saved.Forms(clean)
		forms["capitals"] = regexp.MustCompile(`\b[a-z][a-z0-9]*\b`).ReplaceAllStringFunc(clean, strings.ToUpper)
		forms["spaces and comments"] = strings.NewReplacer(`="`, ` = " `, "\n", "\n\t\n<!--- a -- b --->\n").Replace(clean)
		for name, form := range forms {
			if _, got, err := read.outcome(form); got != want {
				t.Errorf("with %s: %v\n got %s\nwant %s", name, err, got, want)
			}
		}
	}
}

func (read reader) fuzz(f *testing.F, seed string) {
	f.Add(seed)
	f.Fuzz(func(t *testing.T, text string) {
		robot, want, err := read.outcome(text)
		if err != nil {
			if !strings.Contains(err.Error(), "line ") || len(err.Error()) > 1500 {
				t.Fatalf("the error is %v", err)
			}
			return
		}
		if n := len(robot.Links); n < 2 || n > blueprint.MaxLinks {
			t.Fatalf("it has %d links", n)
		}
		for i, link := range robot.Links[1:] {
			if link.Parent > i || link.Mass < 0 {
				t.Fatalf("link %d is %+v", i+1, link)
			}
		}
		if form, exists := saved.Forms(text)["UTF-16LE"]; exists {
			if _, got, err := read.outcome(form); got != want {
				t.Fatalf("in UTF-16: %v\n got %s\nwant %s", err, got, want)
			}
		}
	})
}

func FuzzURDF(f *testing.F) { reader(readURDF).fuzz(f, arm) }
func FuzzMJCF(f *testing.F) { reader(readMJCF).fuzz(f, leg) }
