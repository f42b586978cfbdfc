package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/history"
	"worldsim/internal/host"
	"worldsim/internal/sim/entity"
	"worldsim/internal/world"
)

// outputsMedia is a line of JSON, and then the bytes of the columns that it says are attached.
const outputsMedia, maxOutputsBytes = "application/vnd.worldsim.outputs", entity.MaxBytes

type outputsRequest struct {
	Outputs []world.GivenOutput `json:"outputs" range:"[0, 65536]"`
}

// readOutputs decodes the line into a request that has given among its fields.
func (c *call) readOutputs(request any, given *outputsRequest) (outputs []world.Output, err error) {
	var known entity.Components
	if err := c.read(func(_ *host.Live, w *world.World) { known = w.Components() }); err != nil {
		return nil, err
	}
	body, err := c.readBody()
	if err != nil {
		return nil, err
	}
	line, attached, _ := bytes.Cut(body, []byte("\n"))
	v, err := input.Parse(line)
	if err == nil {
		err = c.Decode(v, request)
	}
	if err == nil {
		outputs, err = world.ReadOutputs(&c.Reader, known, given.Outputs, attached)
	}
	if err != nil {
		return nil, err
	}
	return outputs, c.enforceStrict()
}

type stageRequest struct {
	outputsRequest
	world.Rank
	For [][]string `json:"for" range:"[0, 4096]" doc:"Only the tables that have all of one of these sets of components; all if absent"`
}

func (s *stageRequest) wants(t world.EntityTable) bool {
	lacks := func(name string) bool { return !slices.Contains(t.Components, name) }
	return s.For == nil || slices.ContainsFunc(s.For, func(set []string) bool { return !slices.ContainsFunc(set, lacks) })
}

// stage answers with a line of JSON, and then an Arrow stream for each table.
func stage(c *call) (download, error) {
	var request stageRequest
	outputs, err := c.readOutputs(&request, &request.outputsRequest)
	if err != nil {
		return download{}, err
	}
	var scratch *world.World
	if err := c.read(func(_ *host.Live, w *world.World) { scratch = w.Clone() }); err != nil {
		return download{}, err
	}
	defer context.AfterFunc(c.context(), scratch.Abandon)()
	staged, err := scratch.Stage(request.Rank, outputs)
	return download{outputsMedia, "stage", func(out io.Writer) error {
		var line bytes.Buffer
		_ = json.NewEncoder(&line).Encode(staged) // it has only finite numbers
		const alignment = 64                      // of Arrow's buffers, so that a client can use them where they lie
		_, err := io.WriteString(out, strings.Repeat(" ", -line.Len()&(alignment-1))+line.String())
		for _, t := range scratch.EntityTables(world.Selection{}, true) {
			if err == nil && request.wants(t) {
				err = history.WriteArrow(out, t.Rows, map[string]string{"components": strings.Join(t.Components, ",")})
			}
		}
		return err
	}}, cmp.Or(err, c.context().Err())
}

type commitRequest struct {
	outputsRequest
	Hash string `json:"hash" required:"true" range:"[1, 64]"`
}

func commit(c *call) (reply stepped, err error) {
	var request commitRequest
	outputs, err := c.readOutputs(&request, &request.outputsRequest)
	if err != nil {
		return reply, err
	}
	err = c.step(host.Order{Ticks: 1, Atomic: true, Hash: request.Hash, Outputs: outputs}, func(live *host.Live, w *world.World, out host.Stepped) {
		reply = stepped{live.ID, 1, out.Applied, live.Summarise(w)}
	})
	return reply, err
}

// receiveLargeBody takes a length that is stated, straight into memory of that size.
func (c *call) receiveLargeBody() ([]byte, error) {
	size := c.request.ContentLength
	if size > maxOutputsBytes {
		return nil, input.Errorf(world.LimitExceeded, "the body has %d bytes; outputs may have %d", size, maxOutputsBytes)
	}
	if err := c.host.CheckRoomFor(uint64(size)); err != nil {
		return nil, err
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(patientBody{c}, body); err != nil {
		return nil, input.Errorf("bad_request", "the body stopped short of its %d bytes", size)
	}
	return body, nil
}
