package store

import (
	"archive/tar"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/world"
)

// BadArchive is the code for a file that cannot be imported.
const BadArchive = "bad_archive"

// An archive is a tar file: the label; each world's entry, followed by those of its chunks that
// have not come before; and the end, without which it is cut short.
const labelName, worldName, chunkPrefix, endName = "worldsim.json", "world.json", "chunks/", "end"

type label struct {
	Format int `json:"format"`
}

type worldEntry struct {
	Identity
	Durable bool `json:"durable"`
	Head    Blob `json:"head"`
}

// Exporter writes an archive.
type Exporter struct {
	out     *tar.Writer
	written map[Hash]bool
}

// NewExporter returns an exporter that has written nothing yet.
func NewExporter(out io.Writer) *Exporter { return &Exporter{out: tar.NewWriter(out)} }

func (e *Exporter) write(name string, data []byte) error {
	if e.written == nil {
		e.written = map[Hash]bool{}
		if err := e.write(labelName, fmt.Appendf(nil, `{"format":%d}`, Format)); err != nil {
			return err
		}
	}
	if err := e.out.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(data))}); err != nil {
		return err
	}
	_, err := e.out.Write(data)
	return err
}

// Add writes a world with its past. It uses up the view, and w is a copy of the world at its moment.
func (e *Exporter) Add(v *View, w *world.World) error {
	p := &packer{hold: (*Store)(nil).hold(nil)}
	v.seal(p, w)
	v.forgetRows(v.firstRow)
	h := v.pack(p, w)
	entry, err := json.Marshal(worldEntry{v.Identity, w.Config().Durable, h.blob})
	if err = errors.Join(err, p.err); err == nil {
		err = e.write(worldName, entry)
	}
	h.eachBlob(func(blob Blob) {
		for i := 0; err == nil && i < len(blob); i++ {
			err = e.addChunk(v.store, blob[i])
		}
	}, newVisits())
	return err
}

func (e *Exporter) addChunk(from *Store, c Chunk) error {
	if e.written[c.Hash] {
		return nil
	}
	packed, _, err := from.fetch(c)
	if err != nil {
		return err
	}
	e.written[c.Hash] = true
	return e.write(chunkPrefix+c.Hash.String(), packed)
}

// Append copies the worlds of another archive, less the chunks that have been written.
func (e *Exporter) Append(archive io.Reader) error {
	im, err := (*Keeper)(nil).NewImporter(archive)
	for ; err == nil && im.HasMore(); err = im.advance() {
		var hash Hash
		isChunk := hash.UnmarshalText([]byte(strings.TrimPrefix(im.name, chunkPrefix))) == nil
		if isChunk && e.written[hash] {
			continue
		}
		if err := e.write(im.name, im.data); err != nil {
			return err
		}
		e.written[hash] = isChunk
	}
	return err
}

// Close ends the archive.
func (e *Exporter) Close() error {
	if err := e.write(endName, nil); err != nil {
		return err
	}
	return e.out.Close()
}

// Importer reads an archive.
type Importer struct {
	// Room, if it is set, is asked before each chunk that is to be kept in memory.
	Room   func() error
	keeper *Keeper
	in     *tar.Reader
	hold   *hold
	chunks map[Hash]Chunk
	name   string // of the entry that was last read
	data   []byte
}

// NewImporter reads the start of an archive. It must be closed.
func (k *Keeper) NewImporter(in io.Reader) (*Importer, error) {
	im := &Importer{keeper: k, in: tar.NewReader(in), chunks: map[Hash]Chunk{}}
	var l label
	if im.advance() != nil || im.name != labelName || json.Unmarshal(im.data, &l) != nil {
		return nil, input.Errorf(BadArchive, "it does not start as a .wsim file does; it must come from an export or a backup")
	}
	if l.Format != Format {
		return nil, input.Errorf(BadArchive, "its format is %d, and this release reads %d; use a newer WorldSim", l.Format, Format)
	}
	return im, im.advance()
}

func (im *Importer) advance() error {
	header, err := im.in.Next()
	if err == nil && header.Size > 2*chunkBytes {
		err = fmt.Errorf("an entry has %d bytes, and the limit is %d", header.Size, 2*chunkBytes)
	}
	if err == nil {
		im.name = header.Name
		im.data, err = io.ReadAll(im.in)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return input.Errorf(BadArchive, "it is cut short, at or after its entry %q", input.Shorten(im.name))
	}
	if err != nil {
		return input.Errorf(BadArchive, "it cannot be read, at or after its entry %q: %v", input.Shorten(im.name), err)
	}
	return nil
}

// HasMore reports whether Next has a world to return.
func (im *Importer) HasMore() bool { return im.name != endName }

// Close lets go of the chunks that no journal has taken.
func (im *Importer) Close() {
	if im.hold != nil {
		im.hold.release()
	}
}

// Next returns a world and its journal, of which nothing is in the log before its first change has ended.
func (im *Importer) Next(ctx context.Context) (*Journal, *world.World, error) {
	var entry worldEntry
	if im.name != worldName || json.Unmarshal(im.data, &entry) != nil {
		return nil, nil, input.Errorf(BadArchive, "its entry %q is not a world, and one must come next", input.Shorten(im.name))
	}
	j := im.keeper.newJournal(entry.Identity, entry.Durable)
	w, err := im.fill(ctx, j, entry)
	if err != nil {
		j.packer.release()
		if input.HasCode(err, Damaged) {
			err = input.Recode(BadArchive, err)
		}
		return nil, nil, err
	}
	w.SetDurable(entry.Durable)
	return j, w, nil
}

func (im *Importer) fill(ctx context.Context, j *Journal, entry worldEntry) (*world.World, error) {
	if im.hold == nil {
		im.hold = j.store().hold(nil)
	}
	if im.hold.store != j.store() {
		return nil, damage("it mixes durable worlds with others")
	}
	err := im.advance()
	for err == nil && strings.HasPrefix(im.name, chunkPrefix) {
		if err = im.takeChunk(); err == nil {
			err = im.advance()
		}
	}
	if err == nil {
		err = unwritten(im.hold.wait())
	}
	if err != nil {
		return nil, err
	}
	w, _, err := j.open(ctx, source{j.store(), im.resolve}, entry.Head)
	if err == nil && im.HasMore() && im.name != worldName {
		err = damage("it has an entry %q, which is not known", input.Shorten(im.name))
	}
	return w, err
}

func (im *Importer) takeChunk() error {
	var hash Hash
	packed := im.data
	err := hash.UnmarshalText([]byte(strings.TrimPrefix(im.name, chunkPrefix)))
	data, unreadable := expand(packed, hash)
	if err = errors.Join(err, unreadable); err != nil || len(packed) > chunkBytes+1 || len(data) > chunkBytes {
		return damage("its entry %q is damaged: %v", input.Shorten(im.name), cmp.Or(err, errors.New("it is too long")))
	}
	if err = im.hold.store.Writable(); im.hold.store == nil && im.Room != nil {
		err = im.Room()
	}
	if err == nil {
		im.chunks[hash] = im.hold.putChunk(Chunk{Hash: hash, Size: len(data)}, func() []byte { return packed })
	}
	return err
}

// resolve accepts only the archive's own chunks, so that knowing a hash does not open another user's data.
func (im *Importer) resolve(blob Blob) error {
	for i, c := range blob {
		if blob[i] = im.chunks[c.Hash]; blob[i].Hash != c.Hash || blob[i].Size != c.Size {
			return damage("it lacks chunk %.16s", c.Hash)
		}
	}
	return nil
}
