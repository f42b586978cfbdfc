package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"worldsim/internal/world"
)

// ownChunk is the size from which a section gets chunks to itself, so that it is shared while it
// does not change. Smaller ones go together, and a small world is one chunk.
const ownChunk = 8 << 10

// memo is the blobs of sections that have keys.
type memo map[any]Blob

// packer writes sections. Each is a line of its name and its length, and then its bytes.
type packer struct {
	*hold
	known, learnt memo // known is only read, so journals share it
	err           error
}

func (p *packer) pack(sections []world.Section) (blob Blob) {
	var small []byte
	flush := func() { blob, small = append(blob, p.put(small)...), nil }
	for i, section := range sections {
		if contents, isShared := section.Key.(world.Contents); isShared {
			data, _ := section.Encode() // it is at hand
			flush()
			blob = slices.Concat(blob, p.put(fmt.Appendf(nil, "%s %d\n", section.Name, len(data))), p.putShared(contents, data))
			continue
		}
		own := p.recall(section.Key)
		if own == nil {
			data, err := section.Encode()
			if err != nil {
				p.err = err
			}
			if len(data) < ownChunk {
				small = append(fmt.Appendf(small, "%s %d\n", section.Name, len(data)), data...)
				continue
			}
			own = p.put(append(fmt.Appendf(make([]byte, 0, len(data)+64), "%s %d\n", section.Name, len(data)), data...))
		}
		if i > 0 && sections[i-1].Name == section.Name && len(small) > 0 { // those of one name keep their order
			flush()
		}
		if blob = append(blob, own...); section.Key != nil {
			p.learn(section.Key, own)
		}
	}
	flush()
	return blob
}

// recall holds and returns the blob of a key, or returns nil.
func (p *packer) recall(key any) Blob {
	own := p.known[key]
	if own == nil {
		own = p.learnt[key]
	}
	if own == nil || !p.retake(own) {
		return nil
	}
	return own
}

func (p *packer) learn(key any, own Blob) {
	if p.learnt == nil {
		p.learnt = memo{}
	}
	p.learnt[key] = own
}

// putShared is put for data that may have been put of late.
func (p *packer) putShared(key world.Contents, data []byte) Blob {
	own := p.recall(key)
	if own == nil {
		own = p.put(data)
	}
	p.learn(key, own)
	return own
}

// turnOver forgets the sections that were not met since the last call.
func (p *packer) turnOver() { p.known, p.learnt = p.learnt, nil }

func (p *packer) takeError() (err error) {
	err, p.err = p.err, nil
	return err
}

// sections is contents by name.
type sections map[string][][]byte

func (s *Store) unpack(blob Blob) (sections, error) {
	data, err := s.read(blob)
	found := sections{}
	for err == nil && len(data) > 0 {
		line, rest, _ := bytes.Cut(data, []byte("\n"))
		name, digits, _ := bytes.Cut(line, []byte(" "))
		size, err := strconv.Atoi(string(digits))
		if err != nil || size < 0 || size > len(rest) {
			return nil, damage("a section starts with %.40q, and %d bytes follow", line, len(rest))
		}
		found[string(name)], data = append(found[string(name)], rest[:size]), rest[size:]
	}
	return found, err
}

// entry is an immutable item of a list that grows at its end and is cut at either.
type entry interface {
	comparable
	blobs() []Blob
}

// pagesOf cuts a list where its contents say, so that dropping its start leaves later pages as they were.
func pagesOf[E entry](name string, list []E) (pages []world.Section) {
	const usual, most = 64, 512
	type key struct {
		first, last E
		count       int
	}
	for start, end := 0, 1; end <= len(list); end++ {
		blob := list[end-1].blobs()[0]
		if end == len(list) || end-start == most || len(blob) > 0 && blob[len(blob)-1].Hash[0]%usual == 0 {
			pages, start = append(pages, world.JSONSection(name, key{list[start], list[end-1], end - start}, list[start:end])), end
		}
	}
	return pages
}

// source is where stored lists are read from.
type source struct {
	*Store
	// resolve, if it is set, checks a blob of an archive, and gives it its bytes if those are in memory.
	resolve func(Blob) error
}

func (from source) sections(blob Blob) (sections, error) {
	if from.resolve != nil {
		if err := from.resolve(blob); err != nil {
			return nil, err
		}
	}
	return from.unpack(blob)
}

func readPages[E entry](from source, pages [][]byte) (list []E, err error) {
	for _, text := range pages {
		hash, isShared := Hash(sha256.Sum256(text)), from.Store != nil && from.resolve == nil
		var page []E
		if isShared {
			cached, _ := from.pages.Get(hash)
			page, _ = cached.([]E)
		}
		if page == nil {
			if page, err = decodePage[E](from, text); err != nil {
				return nil, err
			}
		}
		if list = append(list, page...); isShared {
			from.pages.Add(hash, page)
		}
	}
	return list, nil
}

func decodePage[E entry](from source, text []byte) (page []E, err error) {
	if err := json.Unmarshal(text, &page); err != nil {
		return nil, err
	}
	for _, item := range page {
		if item == *new(E) {
			return nil, damage("a list has an empty entry")
		}
		for _, blob := range item.blobs() {
			if err == nil && from.resolve != nil {
				err = from.resolve(blob)
			}
		}
	}
	return page, err
}

func eachBlobOf[E entry](list []E, visit func(Blob), seen func(any) bool) {
	for _, item := range list {
		if !seen(item) {
			for _, blob := range item.blobs() {
				visit(blob)
			}
		}
	}
}
