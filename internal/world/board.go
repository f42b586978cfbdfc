package world

import (
	"fmt"
	"math"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/board"
	"worldsim/internal/sim/rigid"
	"worldsim/internal/sim/robot"
	"worldsim/internal/sim/state"
)

// mounting is where a board's parts are on a robot. It never changes.
type mounting struct {
	Robot uint64 `json:"robot,omitempty"`
	Sites []site `json:"sites,omitempty" range:"[0, 256]"`
	// places has the actuator, the dof or the link of each part, and then the link of each site.
	places []int
}

type mountedBoard struct {
	*board.Board
	*mounting
	plant plant // scratch
}

func (b *mountedBoard) clone() *mountedBoard {
	if b == nil {
		return nil
	}
	return &mountedBoard{Board: b.Copy(), mounting: b.mounting}
}

// bytes is a rough count of what a copy takes.
func (b *mountedBoard) bytes() int {
	const bare, perPin, perPart, perEdge, perLetter = 12_000, 130, 1200, 24, 8
	if b == nil {
		return 0
	}
	return bare + perPin*len(b.Pins) + perPart*len(b.Parts) + perEdge*len(b.Edges) + perLetter*len(b.Inbox)
}

func placeOf(m *robot.Model, p *board.Part) (int, error) {
	switch p.Kind {
	case "led", "microphone":
		return 0, nil
	case "encoder", "potentiometer":
		dof, err := m.AxisNamed(p.Joint)
		return int(dof), err
	case "servo", "dcmotor":
		if i := m.ActuatorNamed(p.Name); i >= 0 {
			return i, nil
		}
		return 0, fmt.Errorf("the robot has no actuator of that name; it has %q", m.ActuatorNames())
	}
	if i := m.LinkNamed(p.Link); i >= 0 || p.Link == "" {
		return max(i, 0), nil
	}
	return 0, fmt.Errorf("link is %q; it must be one of %q", p.Link, m.LinkNames())
}

// mount finds the places. A robot that has been removed needs none.
func (w *World) mount(m *mounting, parts []board.Part) error {
	index := w.robotIndex(m.Robot)
	if index < 0 {
		return nil
	}
	parts = parts[:len(parts):len(parts)]
	for _, s := range m.Sites {
		parts = append(parts, board.Part{Kind: "site", Name: s.Name, Link: s.Link})
	}
	for i := range parts {
		place, err := placeOf(w.rigid.Robots[index].Model, &parts[i])
		if err != nil {
			return fmt.Errorf("the %s %q: %w", parts[i].Kind, parts[i].Name, err)
		}
		m.places = append(m.places, place)
	}
	return nil
}

// boardTick returns dt in ns.
func (w *World) boardTick() int {
	return int(num.Clamp(math.Round(w.config.DT*1e9), 1, board.LongestTick))
}

// plant is a robot as its board sees it, for as long as nothing moves.
type plant struct {
	*World
	parts []board.Part
	index int
	posed *rigid.Posed // once it is needed
}

func (w *World) plant(parts []board.Part) board.Plant {
	index := w.robotIndex(w.board.Robot)
	if index < 0 || w.board.places == nil {
		return nil
	}
	w.board.plant = plant{World: w, parts: parts, index: index}
	return &w.board.plant
}

func (p *plant) Position(part int) float64 {
	r := p.rigid.Robot(p.index)
	return r.Q[r.Model.Dofs[p.board.places[part]].Q]
}

func (p *plant) Sense(part int, kind string) (reading [10]float64) {
	if p.posed == nil {
		p.posed = p.rigid.Pose(p.index)
	}
	p.sense(p.posed, &blueprint.Sensor{Kind: kind, Link: p.board.places[part], Pose: p.parts[part].Pose}, reading[:])
	return reading
}

func (p *plant) Drive(part int, value float64, isPowered bool) {
	r, actuator := p.rigid.Robot(p.index), p.board.places[part]
	control(r, actuator, value)
	for _, g := range r.Model.Actuators[actuator].Gears {
		if !isPowered {
			r.Dofs[g.Dof].Motor = rigid.TorqueMotor
		}
	}
}

type storedBoard struct {
	board.Stored
	mounting
}

func (w *World) storedBoard() *storedBoard {
	return &storedBoard{w.board.Copy().Store(), *w.board.mounting}
}

// loadBoard keeps the board that there is if a document has none and leaves the bodies too.
func (w *World) loadBoard(r *input.Reader, v input.Value, hasOtherBodies bool) error {
	if v.Absent() {
		if hasOtherBodies {
			w.board = nil
		}
		return nil
	}
	return r.Key("board", func() error {
		var s storedBoard
		if err := r.Decode(v, &s); err != nil {
			return err
		}
		opened, err := board.Open(r, &s.Stored)
		if err != nil {
			return err
		}
		w.board = &mountedBoard{Board: opened, mounting: &s.mounting}
		return w.mount(&s.mounting, opened.Parts)
	})
}

func (w *World) hashBoard(h *state.Hash) {
	if w.board != nil {
		setup, now := w.board.Digests()
		h.AddWords("board", setup, now, w.board.Robot)
	}
}
