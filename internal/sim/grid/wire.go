package grid

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
)

// A strip's connection carries an invitation, the settings as JSON, and the strip. Then in each round the
// owner writes the halos, and the far side answers with a word, the ns that it has been busy, and
// with the next round's edges, or after the last round the strip. Only one side writes at a time.

// wireVersion changes with the protocol, and with anything that the two sides each work out, such as perRound.
const wireVersion uint64 = 'w'<<24 | 's'<<16 | 'g'<<8 | 1

const mostSettingsBytes = 16 << 20

// invitation is little-endian.
type invitation struct {
	Version, SettingsBytes, Digest  uint64
	Seed, Tick, Worker, Generations uint64
}

// invite starts a tour on the far side.
func (t *tour) invite(conn io.Writer, own []uint64) error {
	settings, err := json.Marshal(t.settings)
	if err != nil {
		return err
	}
	head, _ := binary.Append(nil, binary.LittleEndian, // its size is fixed
		invitation{wireVersion, uint64(len(settings)), t.digest, t.seed, t.tick, uint64(t.worker), uint64(t.generations)})
	if _, err := conn.Write(append(head, settings...)); err != nil {
		return err
	}
	return writeWords(conn, own)
}

func readInvitation(conn io.Reader) (*tour, error) {
	const longest = mostGenerations + leastGenerations
	var in invitation
	switch err := binary.Read(conn, binary.LittleEndian, &in); {
	case err != nil:
		return nil, fmt.Errorf("reading the invitation: %w", err)
	case in.Version != wireVersion:
		return nil, fmt.Errorf("version is %#x; it must be %#x", in.Version, wireVersion)
	case in.SettingsBytes > mostSettingsBytes:
		return nil, fmt.Errorf("the settings have %d bytes; the limit is %d", in.SettingsBytes, mostSettingsBytes)
	case in.Generations < 1 || in.Generations > longest:
		return nil, fmt.Errorf("generations is %d; it must be from 1 to %d", in.Generations, longest)
	}
	rule, err := readRule(conn, int64(in.SettingsBytes))
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading the settings: %w", err)
	case rule.digest != in.Digest:
		return nil, fmt.Errorf("the rule's digest is %016x; its settings give %016x here", in.Digest, rule.digest)
	case !rule.canTravel() || rule.workers < 2:
		return nil, fmt.Errorf("the rule %q has %d workers; it must have at least 2, and be one that the server steps", rule.Name, rule.workers)
	case in.Worker >= uint64(rule.workers):
		return nil, fmt.Errorf("worker is %d; it must be from 0 to %d", in.Worker, rule.workers-1)
	}
	return &tour{rule, in.Seed, in.Tick, int(in.Worker), int(in.Generations)}, nil
}

func readRule(conn io.Reader, size int64) (*Rule, error) {
	text, readErr := io.ReadAll(io.LimitReader(conn, size))
	v, parseErr := input.Parse(text)
	if err := cmp.Or(readErr, parseErr); err != nil {
		return nil, err
	}
	var c Config
	err := c.Read(&input.Reader{}, v)
	return c.rule, err
}

func writeWords(conn io.Writer, words []uint64) error {
	_, err := conn.Write(as[byte](words))
	return err
}

func (l *Layout) readRows(conn io.Reader, into []uint64) error {
	if _, err := io.ReadFull(conn, as[byte](into)); err != nil {
		return err
	}
	return l.check(into)
}

// askRound has the far side take a round, and reads the rows that it answers with.
func (t *tour) askRound(conn io.ReadWriter, halos, into []uint64) (busy int64, err error) {
	if err := writeWords(conn, halos); err != nil {
		return 0, err
	}
	if err := binary.Read(conn, binary.LittleEndian, &busy); err != nil {
		return 0, err
	}
	return busy, t.readRows(conn, into)
}

// ServeStrip steps one strip of another node's grid, for one session. The caller must then close the
// connection: that is how the owner learns of an error, after which it steps the strip itself.
func ServeStrip(conn io.ReadWriter, pool *num.Pool) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	t, err := readInvitation(conn)
	if err != nil {
		return err
	}
	r, run := newResident(t, &stepper{run: num.Runner{Pool: pool}}), &num.Runner{Pool: pool}
	if err := t.readRows(conn, r.own()); err != nil {
		return fmt.Errorf("reading the strip: %w", err)
	}
	var halos, edges, answer []uint64
	for round := range t.rounds() {
		halos = num.Resize(halos, t.haloWords(round))
		if err := t.readRows(conn, halos); err != nil {
			return fmt.Errorf("reading the halos of round %d: %w", round, err)
		}
		if err := r.takeRound(halos, 1, run); err != nil {
			return err
		}
		if round+1 < t.rounds() {
			edges = t.edgesOf(r.own(), round+1, edges)
			answer = append(append(answer[:0], uint64(r.busy)), edges...)
		} else { // the other buffer is free now, and its margin has room for the word
			answer = append(append(r.next[:0], uint64(r.busy)), r.own()...)
		}
		if err := writeWords(conn, answer); err != nil {
			return fmt.Errorf("answering round %d: %w", round, err)
		}
	}
	return nil
}
