package polytrack

import (
	"encoding/base64"
	"reflect"
	"slices"
	"strings"
	"testing"

	"worldsim/internal/format/saved"
)

var (
	smallTrack = &Track{Name: "Loop", Author: "é", Modified: new(uint32(7)), Sun: 28, Parts: []Part{
		{ID: 0, Cell: [3]int{-300, 0, 4}, Rotation: 1}, {ID: 5, Order: 1}, {ID: 52, Cell: [3]int{0, 1, 8}, Axis: 2, Color: 33, Order: 2},
	}}
	smallRecording = Recording{0, Up, Up | Left, Up | Left, Reset}
)

func untidyForms(text string) map[string]string {
	forms := saved.Forms("# best lap\n\n  " + text[:15] + " \u00a0\n\t" + text[15:] + "\u200b\n// end\n")
	forms["another case"] = strings.Replace(text, "PolyTrack", "polytrack", 1)
	return forms
}

func TestStringsAsPeopleSaveThem(t *testing.T) {
	for name, form := range untidyForms(must(smallTrack.Export())) {
		if got, err := ParseTrack(form); !reflect.DeepEqual(got, smallTrack) {
			t.Errorf("a track with %s: %+v, %v", name, got, err)
		}
	}
	for name, form := range untidyForms(smallRecording.String()) {
		if got, err := ParseRecording(form); !slices.Equal(got, smallRecording) {
			t.Errorf("a recording with %s: %v, %v", name, got, err)
		}
	}
}

// The fuzzers also pack their input, since a changed string would never get past zlib's checksum.

func FuzzTrack(f *testing.F) {
	f.Add([]byte(must(smallTrack.Export())), false)
	f.Add(append([]byte{1, 'a', 0, 0}, smallTrack.body()...), false)
	f.Add(append([]byte{0, 0}, (&Track{Parts: []Part{{ID: 5}}}).body()...), true)
	f.Fuzz(func(t *testing.T, data []byte, isOld bool) {
		prefix := map[bool]string{true: "PolyTrack1", false: "PolyTrack2"}[isOld]
		for _, text := range []string{string(data), prefix + string(encodeBase62(deflate(encodeBase62(deflate(data)))))} {
			if track, err := ParseTrack(text); err == nil {
				if again, err := ParseTrack(must(track.Export())); !reflect.DeepEqual(again, track) {
					t.Fatalf("%+v is read again as %+v, %v", track, again, err)
				}
			}
		}
	})
}

func FuzzRecording(f *testing.F) {
	f.Add([]byte(smallRecording.String()))
	f.Add(must(inflate(must(base64.RawURLEncoding.DecodeString(smallRecording.String())))))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, text := range []string{string(data), base64.RawURLEncoding.EncodeToString(deflate(data))} {
			if r, err := ParseRecording(text); err == nil {
				again, err := ParseRecording(r.String())
				if err != nil || len(r) > MaxFrames+1 || !slices.Equal(again.through(len(r)), r) {
					t.Fatalf("%d frames are read again as %d, %v", len(r), len(again), err)
				}
			}
		}
	})
}
