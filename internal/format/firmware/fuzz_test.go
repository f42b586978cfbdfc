package firmware

import (
	"bytes"
	"slices"
	"testing"
)

// checkRewritten wants flash to read the same when it is written out again, in either format.
func checkRewritten(t *testing.T, file []byte) {
	checkRead(t, file)
	flash, err := Read(file)
	if err != nil {
		return
	}
	const recordBytes = 128
	hex := ""
	for i, data := range slices.Collect(slices.Chunk(flash, recordBytes)) {
		hex += record(uint16(i*recordBytes), recordData, data...)
	}
	for _, rewritten := range []string{hex + endRecord, elfOf(0, flash, nil)} {
		if again, err := Read([]byte(rewritten)); err != nil || !bytes.Equal(again, flash) {
			t.Fatalf("%q gives % x, and rewritten % x: %v", file, flash, again, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(smallHex))
	f.Add([]byte(elfOf(0, smallFlash, nil)))
	f.Fuzz(checkRewritten)
}

// FuzzHexRecords gives each record its checksum. One is a length, two bytes of offset, a type and the data.
func FuzzHexRecords(f *testing.F) {
	f.Add([]byte{2, 0, 0, recordSegment, 0, 1, 2, 0, 4, recordData, 0xff, 0xcf, 2, 0, 0, recordLinear, 0, 0x81, 1, 0, 0, recordData, 7})
	f.Fuzz(func(t *testing.T, fields []byte) {
		file := ""
		for len(fields) >= 4 {
			end := min(4+int(fields[0]), len(fields))
			file, fields = file+record(uint16(fields[1])<<8|uint16(fields[2]), fields[3], fields[4:end]...), fields[end:]
		}
		checkRewritten(t, []byte(file+endRecord))
	})
}
