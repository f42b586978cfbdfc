package fuzz

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"worldsim/internal/format/input"
	"worldsim/internal/history"
	"worldsim/internal/host"
	"worldsim/internal/store"
	"worldsim/internal/world"
)

// sampleArchive has a log, history, a snapshot and a restore.
func sampleArchive(t testing.TB, text []byte) []byte {
	var s scene
	must(t, decode(text, &s))
	s.Config.AutoStart = false
	w, err := world.Create(s.Config, nil)
	must(t, err)
	h, ctx := host.New(nil), t.Context()
	summary, err := h.Add(ctx, w, host.Naming{}, "")
	must(t, err)
	live, err := h.Find(summary.ID)
	must(t, err)
	step := func(order host.Order) { must(t, live.Step(ctx, order, func(*world.World, host.Stepped) {})) }
	step(host.Order{Events: s.Events, Ticks: 2})
	id, err := live.TakeSnapshot(ctx)
	must(t, err)
	step(host.Order{Ticks: 1})
	_, _, err = live.Restore(ctx, host.Source{SnapshotID: &id})
	must(t, err)
	step(host.Order{Ticks: 2})
	archive, err := export(ctx, live)
	must(t, errors.Join(err, h.Close()))
	return archive
}

func export(ctx context.Context, live *host.Live) ([]byte, error) {
	var archive bytes.Buffer
	to := store.NewExporter(&archive)
	err := errors.Join(live.Export(ctx, to), to.Close())
	return archive.Bytes(), err
}

// unsealed is an archive without its hashes. Each chunk refers to others by their places.
type unsealed struct {
	entry  []byte
	chunks [][]byte
}

var (
	reference = regexp.MustCompile(`"sha256":"([0-9a-f]+)","size":\d+`)
	heading   = regexp.MustCompile(`^([a-z][\w./]*) (\d+)\n`)
)

// eachSection rewrites the sections of a chunk, or all of one that has none.
func eachSection(chunk []byte, rewrite func(data []byte) []byte) (out []byte) {
	for rest := chunk; len(rest) > 0; {
		line := heading.FindSubmatch(rest)
		if line == nil {
			return append(out, rewrite(rest)...)
		}
		size, _ := strconv.Atoi(string(line[2]))
		if size > len(rest)-len(line[0]) { // it goes on in another chunk
			return append(out, rest...)
		}
		rest = rest[len(line[0]):]
		data := rewrite(rest[:size])
		out, rest = append(fmt.Appendf(out, "%s %d\n", line[1], len(data)), data...), rest[size:]
	}
	return out
}

func unseal(t testing.TB, archive []byte) (u unsealed) {
	decoder, err := zstd.NewReader(nil)
	must(t, err)
	defer decoder.Close()
	places := map[string]int{}
	for in := tar.NewReader(bytes.NewReader(archive)); ; {
		header, err := in.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		data, err := io.ReadAll(in)
		must(t, err)
		if hash, isChunk := strings.CutPrefix(header.Name, "chunks/"); isChunk {
			contents := data[1:]
			if data[0] == 1 {
				contents, err = decoder.DecodeAll(contents, nil)
				must(t, err)
			}
			places[hash], u.chunks = len(u.chunks), append(u.chunks, contents)
		} else if header.Name == "world.json" {
			u.entry = data
		}
	}
	byPlace := func(data []byte) []byte {
		return reference.ReplaceAllFunc(data, func(found []byte) []byte {
			return fmt.Appendf(nil, `"sha256":"%d","size":0`, places[string(reference.FindSubmatch(found)[1])])
		})
	}
	for i, chunk := range u.chunks {
		u.chunks[i] = eachSection(chunk, byPlace)
	}
	u.entry = byPlace(u.entry)
	return u
}

// seal gives every chunk its true hash, so that no check of one hides the readers behind it.
func (u unsealed) seal(t testing.TB) []byte {
	sealed := map[int][]byte{}
	var byHash func(data []byte) []byte
	byHash = func(data []byte) []byte {
		return reference.ReplaceAllFunc(data, func(found []byte) []byte {
			i, _ := strconv.Atoi(string(reference.FindSubmatch(found)[1]))
			i %= len(u.chunks)
			if _, isBegun := sealed[i]; !isBegun {
				sealed[i] = nil // an edit may have made a cycle
				sealed[i] = eachSection(u.chunks[i], byHash)
			}
			return fmt.Appendf(nil, `"sha256":"%x","size":%d`, sha256.Sum256(sealed[i]), len(sealed[i]))
		})
	}
	var archive bytes.Buffer
	out := tar.NewWriter(&archive)
	write := func(name string, data []byte) {
		must(t, out.WriteHeader(&tar.Header{Name: name, Size: int64(len(data))}))
		_, err := out.Write(data)
		must(t, err)
	}
	write("worldsim.json", []byte(`{"format":1}`))
	write("world.json", byHash(u.entry))
	for i := range u.chunks {
		write(fmt.Sprintf("chunks/%x", sha256.Sum256(sealed[i])), append([]byte{0}, sealed[i]...))
	}
	write("end", nil)
	must(t, out.Close())
	return archive.Bytes()
}

// with returns a copy that has an edit in one of a chunk's lists or lines. Columns are left to FuzzCheckpoint.
func (u unsealed) with(t *testing.T, e edit) unsealed {
	u.chunks = append([][]byte{}, u.chunks...)
	i, count := e.place/1000%len(u.chunks), 0
	isColumn := func(data []byte) bool { return len(data) == 0 || data[0] != '{' && data[0] != '[' }
	eachSection(u.chunks[i], func(data []byte) []byte {
		if !isColumn(data) {
			count++
		}
		return nil
	})
	chosen := e.choice / 7 % max(count, 1)
	u.chunks[i] = eachSection(u.chunks[i], func(data []byte) []byte {
		if isColumn(data) {
			return data
		}
		if chosen--; chosen != -1 {
			return data
		}
		edited, did := e.editAny(data)
		t.Logf("chunk %d, %.30q: %s", i, data, did)
		return edited
	})
	return u
}

// FuzzArchive edits the contents of a .wsim file.
func FuzzArchive(f *testing.F) {
	var samples []unsealed
	for i, name := range []string{"bodies", "entities", "life"} {
		samples = append(samples, unseal(f, sampleArchive(f, sceneTexts(f, name)[0])))
		must(f, checkArchive(f, samples[i].seal(f)))
		f.Add(uint8(i), noEdit)
	}
	f.Fuzz(func(t *testing.T, sample uint8, edits []byte) {
		u := samples[int(sample)%len(samples)]
		for _, e := range editsOf(edits) {
			u = u.with(t, e)
		}
		t.Log(checkArchive(t, u.seal(t)))
	})
}

// FuzzArchiveFile changes the file itself: its tar headers, labels and compression.
func FuzzArchiveFile(f *testing.F) {
	f.Add(sampleArchive(f, []byte(`{"config": {"history": {}}}`)))
	f.Fuzz(func(t *testing.T, archive []byte) { t.Log(checkArchive(t, archive)) })
}

// checkArchive returns the refusals, each of which must have a code. A world that is
// imported must be sound, its past must be readable or refused, and its export must import.
func checkArchive(t testing.TB, archive []byte) (refusals error) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second) // a record may claim any number of ticks
	defer cancel()
	isRefused := func(err error) bool {
		t.Helper()
		refusePanics(t, err)
		if _, hasCode := errors.AsType[*input.Error](err); err != nil && !hasCode && ctx.Err() == nil {
			t.Fatalf("an error without a code: %v", err)
		}
		refusals = errors.Join(refusals, err)
		return err != nil
	}
	h := host.New(nil)
	defer func() { must(t, h.Close()) }()
	summary, err := h.Import(ctx, bytes.NewReader(archive), host.Naming{})
	if isRefused(err) {
		return refusals
	}
	live, err := h.Find(summary.ID)
	must(t, err)
	if again, err := export(ctx, live); !isRefused(err) {
		twin, err := h.Import(ctx, bytes.NewReader(again), host.Naming{})
		if ctx.Err() == nil && (err != nil || summary.Paused && twin.Hash != summary.Hash) {
			t.Fatalf("its export has the hash %s and not %s: %v", twin.Hash, summary.Hash, err)
		}
	}
	readPast(ctx, t, live, isRefused)
	return refusals
}

func readPast(ctx context.Context, t testing.TB, live *host.Live, isRefused func(error) bool) {
	for _, tick := range []*uint64{nil, new(uint64(1)), new(uint64(3))} {
		if past, err := live.Copy(ctx, tick); !isRefused(err) && tick == nil {
			checkSound(t, past.World)
		}
	}
	ids, err := live.SnapshotIDs(ctx)
	isRefused(err)
	for _, id := range ids {
		_, _, err := live.Restore(ctx, host.Source{SnapshotID: &id})
		isRefused(err)
	}
	csv, _ := history.FindFormat("csv")
	for _, table := range world.HistoryTables() {
		if err := live.WriteHistory(ctx, csv, io.Discard, host.Query{Table: table, To: math.MaxUint64}); !input.HasCode(err, "history_off") {
			isRefused(err)
		}
	}
	isRefused(live.WithView(ctx, nil, func(v *store.View) error {
		_, err := v.Log(0, func(e store.Entry) bool {
			_, err := json.Marshal(e)
			must(t, err)
			return true
		})
		return err
	}))
}
