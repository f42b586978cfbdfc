package world

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/board"
)

var errNoBoard = input.Errorf("no_board", "the world has no board; send attach_board first")

type attachBoard struct {
	eventHeader
	Target *Target `json:"target,omitempty" doc:"The robot that the parts are on"`
	board.Setup
	Sites []site `json:"sites,omitempty" range:"[0, 256]" doc:"Points whose places are signals"`

	wiring *board.Wiring
}

type site struct {
	Name string   `json:"name" required:"true" range:"[1, 200]"`
	Link string   `json:"link" required:"true" range:"[1, 200]"`
	Pos  num.Vec3 `json:"pos" limit:"1e9" doc:"In the link's frame, m"`
}

// Validate wires the board.
func (e *attachBoard) Validate(r *input.Reader) (err error) {
	e.wiring, err = board.Wire(r, &e.Setup)
	return err
}

func (e *attachBoard) bulk() int { return len(e.Firmware) + len(e.Panel) }

func (e *attachBoard) apply(w *World, _ uint64) error {
	const shortest, latest = 1e-6, 1e9
	if dt := w.config.DT; dt < shortest || dt*1e9 > board.LongestTick || w.time > latest {
		return fmt.Errorf("dt is %g at a time of %g; a board needs it from %g to 0.1 s, before %g s", dt, w.time, shortest, latest)
	}
	m := &mounting{Sites: e.Sites}
	if e.Target != nil {
		i, err := w.robot(e.Target)
		if err != nil {
			return err
		}
		m.Robot = w.rigid.Robots[i].ID
	}
	if err := w.mount(m, e.Parts); err != nil {
		return err
	}
	w.board = &mountedBoard{mounting: m}
	w.board.Board = board.New(e.wiring, num.Mix(w.config.Seed, w.tick), int(math.Round(w.time*1e9)), w.boardTick(), w.plant(e.Parts))
	return nil
}

type boardInput struct {
	eventHeader
	board.Input
}

func (e *boardInput) apply(w *World, _ uint64) error {
	if w.board == nil {
		return errNoBoard
	}
	return w.board.Take(&e.Input)
}

type callBoard struct {
	eventHeader
	Calls string `json:"calls" required:"true" doc:"Packed calls as base64, all of which must begin in this tick"`
}

func (e *callBoard) bulk() int { return len(e.Calls) }

func (e *callBoard) apply(w *World, _ uint64) error {
	calls, err := base64.StdEncoding.DecodeString(e.Calls)
	if err != nil {
		return fmt.Errorf("calls is not base64: %w", err)
	}
	if w.board == nil {
		return errNoBoard
	}
	trial := w.board.Copy()
	done, err := trial.Perform(calls)
	if err == nil && done < len(calls) {
		err = errors.New("the calls outlast the tick; step the world between them")
	}
	if err == nil {
		trial.Journal = w.board.Journal
		*w.board.Board = *trial // in place, for whoever is to take the journal away
	}
	return err
}

// CallBoard makes as many calls as begin in this tick, logs those as one command, and returns their bytes.
func (w *World) CallBoard(calls []byte) (int, error) {
	done, err := w.board.Perform(calls)
	if done > 0 {
		event := &callBoard{header("call_board"), base64.StdEncoding.EncodeToString(calls[:done])}
		w.record(Input{Events: Events{event}, Then: jumpedQueue})
		w.log.append(Command{Tick: w.tick, Event: event})
	}
	return done, err
}
