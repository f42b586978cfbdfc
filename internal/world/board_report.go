package world

import (
	"math"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/board"
)

// BoardReport is a board as it stands.
type BoardReport struct {
	Tick        uint64            `json:"tick"`
	Time        float64           `json:"time"`
	Name        string            `json:"name"`
	Fault       string            `json:"fault,omitempty" doc:"Why the emulated chip has stopped"`
	Signals     map[string]Number `json:"signals"`
	Columns     []string          `json:"columns" doc:"The signals in the order of a stream's samples"`
	Cameras     []cameraReport    `json:"cameras"`
	Microphones []string          `json:"microphones"`
	Console     []board.Line      `json:"console" doc:"The newest 100 lines"`
	Unended     string            `json:"unended,omitempty" doc:"What the UART has sent of the next"`
	Tunables    []board.Tunable   `json:"tunables"`
	Panel       input.Raw         `json:"panel,omitempty"`
}

type cameraReport struct {
	Name   string `json:"name"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}

// Board returns the board, which only CallBoard and ticks may change.
func (w *World) Board() (*board.Board, error) {
	if w.board == nil {
		return nil, errNoBoard
	}
	return w.board.Board, nil
}

// DescribeBoard returns the report of the board.
func (w *World) DescribeBoard() (*BoardReport, error) {
	b, err := w.Board()
	if err != nil {
		return nil, err
	}
	r := &BoardReport{
		Tick: w.tick, Time: w.time, Name: b.Board.Name, Fault: b.Fault, Signals: map[string]Number{}, Cameras: []cameraReport{}, Microphones: []string{},
		Console: b.Console(), Unended: b.Unended(), Tunables: b.AllTunables(), Panel: b.Panel,
	}
	w.BoardSignals(func(owner, name string, value float64) {
		r.Columns, r.Signals[owner+"."+name] = append(r.Columns, owner+"."+name), Number(value)
	})
	for _, p := range b.Parts {
		switch p.Kind {
		case "camera":
			r.Cameras = append(r.Cameras, cameraReport{p.Name, p.Width, p.Height})
		case "microphone":
			r.Microphones = append(r.Microphones, p.Name)
		}
	}
	return r, nil
}

// BoardSignals visits those of the board's robot and then its own. The world must have a board.
func (w *World) BoardSignals(visit func(owner, name string, value float64)) {
	if index := w.robotIndex(w.board.Robot); index >= 0 {
		w.robotSignals(index, visit)
	}
	w.board.Signals(visit)
}

// positionNames are those of a ball's quaternion, which a free joint's three of position come before.
var positionNames = [...]string{"x", "y", "z", "qw", "qx", "qy", "qz"}

func (w *World) robotSignals(index int, visit func(owner, name string, value float64)) {
	const degrees = 180 / math.Pi
	p := w.rigid.Pose(index)
	for _, j := range p.Joints {
		q, speed := p.Q[j.Q:], p.RobotState.Dofs[j.Dof].Vel
		switch j.Kind {
		case "hinge":
			visit(j.Name, "angle", q[0])
			visit(j.Name, "angle_deg", q[0]*degrees)
			visit(j.Name, "velocity", speed)
			visit(j.Name, "velocity_deg", speed*degrees)
		case "slide":
			visit(j.Name, "position", q[0])
			visit(j.Name, "velocity", speed)
		default:
			names := positionNames[:]
			if j.Kind == "ball" {
				names = names[3:]
			}
			for k, name := range names {
				visit(j.Name, name, q[k])
			}
		}
	}
	for i := range p.Actuators {
		visit(p.Actuators[i].Name, "ctrl", p.Controls[i].Value)
		visit(p.Actuators[i].Name, "force", p.Controls[i].Force)
	}
	back := p.Mount.Inverse()
	for i := len(w.board.Parts); i < len(w.board.places); i++ {
		s := &w.board.Sites[i-len(w.board.Parts)]
		at := back.Apply(p.Frames[w.board.places[i]].Apply(s.Pos))
		for axis, name := range positionNames[:3] {
			visit(s.Name, name, at.At(axis))
		}
	}
}

// CameraPose returns where one of the board's cameras is in the world.
func (w *World) CameraPose(name string) (*board.Part, num.Pose, error) {
	b, err := w.Board()
	if err != nil {
		return nil, num.Pose{}, err
	}
	names := []string{}
	for i := range b.Parts {
		p := &b.Parts[i]
		switch index := w.robotIndex(w.board.Robot); {
		case p.Kind != "camera":
		case p.Name != name:
			names = append(names, p.Name)
		case index < 0 || w.board.places == nil:
			return p, p.Pose, nil
		default:
			return p, w.rigid.Pose(index).Frames[w.board.places[i]].Then(p.Pose), nil
		}
	}
	return nil, num.Pose{}, input.Errorf("not_found", "no camera is named %q; the cameras are %q", input.Shorten(name), names)
}
