package firmware

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"unicode"
)

// The record types of Intel's "Hexadecimal Object File Format Specification".
const (
	recordData = iota
	recordEnd
	recordSegment
	recordSegmentStart
	recordLinear
	recordLinearStart
)

const (
	recordFraming = 5    // bytes: a length, two of offset, a type and a checksum
	dosEndOfFile  = 0x1a // which some older tools append
)

// fixedLengths is the length of the data in each type of record but the first.
var fixedLengths = [...]int{recordEnd: 0, recordSegment: 2, recordSegmentStart: 4, recordLinear: 2, recordLinearStart: 4}

type hexReader struct {
	image    *image
	base     uint64
	hasEnded bool
}

func (m *image) readHex(text []byte) error {
	reader, number, hasRecords := hexReader{image: m}, 0, false
	for line := range bytes.Lines(text) {
		number++
		if line = bytes.Map(dropBlank, line); len(line) == 0 {
			continue
		}
		if !hasRecords && line[0] != ':' {
			return fmt.Errorf("the firmware starts with %.20q on line %d; it must be a compiled program: Intel HEX, whose lines start with \":\", or an AVR ELF", line, number)
		}
		hasRecords = true
		if err := reader.readRecord(line); err != nil {
			return fmt.Errorf("hex line %d: %w", number, err)
		}
	}
	switch {
	case !hasRecords:
		return errors.New("the firmware is empty; it must be Intel HEX or an AVR ELF")
	case !reader.hasEnded:
		return fmt.Errorf("hex line %d: the file is cut short; its last record must be :00000001FF", number)
	}
	return nil
}

func dropBlank(r rune) rune {
	if unicode.IsSpace(r) || r == dosEndOfFile {
		return -1
	}
	return r
}

func (h *hexReader) readRecord(line []byte) error {
	if h.hasEnded {
		return fmt.Errorf("%.20q follows the end-of-file record, which must be the last", line)
	}
	record, err := parseRecord(line)
	if err != nil {
		return err
	}
	kind, data := int(record[3]), record[4:len(record)-1]
	switch {
	case kind == recordData:
		return h.image.place(h.base+uint64(binary.BigEndian.Uint16(record[1:])), data)
	case kind >= len(fixedLengths):
		return fmt.Errorf("the record type is %02X; it must be 00 to 05", kind)
	case len(data) != fixedLengths[kind]:
		return fmt.Errorf("a record of type %02X has %d bytes of data; it must have %d", kind, len(data), fixedLengths[kind])
	case kind == recordEnd:
		h.hasEnded = true
	case kind == recordSegment:
		h.base = uint64(binary.BigEndian.Uint16(data)) << 4
	case kind == recordLinear:
		h.base = uint64(binary.BigEndian.Uint16(data)) << 16
	}
	return nil // a start address means nothing to a chip that starts at its reset vector
}

// parseRecord returns the bytes of a line whose length and checksum are right.
func parseRecord(line []byte) ([]byte, error) {
	digits, hasColon := bytes.CutPrefix(line, []byte(":"))
	if !hasColon {
		return nil, fmt.Errorf("the record starts with %.20q; it must start with \":\"", line)
	}
	if rest := bytes.TrimLeft(digits, "0123456789abcdefABCDEF"); len(rest) > 0 {
		return nil, fmt.Errorf("the record has %.1q; it may have only the digits 0-9 and A-F", rest)
	}
	record, err := hex.AppendDecode(nil, digits)
	if err != nil || len(record) < recordFraming {
		return nil, fmt.Errorf("the record has %d digits; it must have an even number, at least %d", len(digits), 2*recordFraming)
	}
	if held := len(record) - recordFraming; held != int(record[0]) {
		return nil, fmt.Errorf("the length says %d bytes of data, but the record has %d", record[0], held)
	}
	var sum byte
	for _, b := range record {
		sum += b
	}
	if checksum := record[len(record)-1]; sum != 0 {
		return nil, fmt.Errorf("the checksum is %02X; for this record it must be %02X", checksum, checksum-sum)
	}
	return record, nil
}
