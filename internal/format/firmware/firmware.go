// Package firmware reads the file that one would flash to an Arduino Uno: Intel HEX, or an ELF from avr-gcc.
package firmware

import (
	"bytes"
	"errors"
	"fmt"

	"worldsim/internal/format/input"
)

const (
	flashBytes = 32 << 10
	erased     = 0xff

	// The GNU linker gives each AVR memory a range of addresses: flash, RAM, then EEPROM, fuses, lock bits and signatures.
	eepromOrigin = 0x810000
	memoriesEnd  = 0x860000
)

// Read returns what flash holds from address 0 to the last byte that the file sets. Gaps are erased, as 0xff.
// What the file has for the EEPROM and the fuses is ignored, as an upload through the bootloader ignores it.
func Read(file []byte) (flash []byte, err error) {
	var m image
	if bytes.HasPrefix(file, []byte(elfMagic)) {
		err = m.readELF(file)
	} else {
		err = m.readHex([]byte(input.FileText(file)))
	}
	if err != nil {
		return nil, err
	}
	if len(m.flash) == 0 {
		return nil, errors.New("the firmware puts nothing in flash; it must hold a linked program")
	}
	return m.flash, nil
}

// image is flash as it is filled.
type image struct {
	flash []byte
	isSet [flashBytes]bool
}

func (m *image) place(address uint64, data []byte) error {
	if len(data) == 0 || address >= eepromOrigin && address < memoriesEnd {
		return nil
	}
	end := address + uint64(len(data))
	if end > flashBytes {
		return fmt.Errorf("data reaches address 0x%x; the 32 KB of an ATmega328P end at 0x%x", end-1, flashBytes-1)
	}
	for len(m.flash) < int(end) {
		m.flash = append(m.flash, erased)
	}
	for i, b := range data {
		at := int(address) + i
		if m.isSet[at] && m.flash[at] != b {
			return fmt.Errorf("address 0x%x is set to 0x%02x and again to 0x%02x; it can hold only one", at, m.flash[at], b)
		}
		m.flash[at], m.isSet[at] = b, true
	}
	return nil
}
