package firmware

import (
	"encoding/binary"
	"fmt"
)

// The 32-bit ELF header and program header, from the System V ABI. They are read here,
// not by debug/elf, which is not hardened against corrupt files and needs package os.
const (
	elfMagic = "\x7fELF"

	atClass, atByteOrder, atType, atMachine = 4, 5, 16, 18
	atSegments, atFlags                     = 28, 36
	atSegmentSize, atSegmentCount           = 42, 44
	headerBytes                             = 52

	atFileOffset, atPhysicalAddress, atFileSize = 4, 12, 16
	segmentBytes                                = 32

	class32, littleEndian, bigEndian = 1, 1, 2
	typeExecutable, segmentLoad      = 2, 1
	machineAVR                       = 83

	architectureMask, avr5 = 0x7f, 5 // in the flags
)

var machineNames = map[uint16]string{
	3: "x86", 40: "ARM", 62: "x86-64", 94: "Xtensa, as in an ESP32", 183: "ARM64", 243: "RISC-V",
}

func (m *image) readELF(file []byte) error {
	if err := checkELFHeader(file); err != nil {
		return err
	}
	half := func(at uint64) uint64 { return uint64(binary.LittleEndian.Uint16(file[at:])) }
	word := func(at uint64) uint64 { return uint64(binary.LittleEndian.Uint32(file[at:])) }
	table, stride, count := word(atSegments), half(atSegmentSize), half(atSegmentCount)
	if count > 0 && stride != segmentBytes {
		return fmt.Errorf("the ELF's program headers are %d bytes each; they must be %d", stride, segmentBytes)
	}
	if end := table + count*stride; end > uint64(len(file)) {
		return fmt.Errorf("the ELF's program headers end at byte %d, but the file has %d", end, len(file))
	}
	for i := range count {
		at := table + i*stride
		start, size := word(at+atFileOffset), word(at+atFileSize)
		if word(at) != segmentLoad || size == 0 {
			continue
		}
		if start+size > uint64(len(file)) {
			return fmt.Errorf("ELF segment %d ends at byte %d, but the file has %d", i, start+size, len(file))
		}
		if err := m.place(word(at+atPhysicalAddress), file[start:start+size]); err != nil {
			return fmt.Errorf("ELF segment %d: %w", i, err)
		}
	}
	return nil
}

func checkELFHeader(file []byte) error {
	if len(file) < headerBytes {
		return fmt.Errorf("the ELF is %d bytes; its header alone takes %d", len(file), headerBytes)
	}
	machine := binary.LittleEndian.Uint16(file[atMachine:])
	if file[atByteOrder] == bigEndian {
		machine = binary.BigEndian.Uint16(file[atMachine:])
	}
	if machine != machineAVR {
		name := fmt.Sprintf("machine %d", machine)
		if known, ok := machineNames[machine]; ok {
			name += " (" + known + ")"
		}
		return fmt.Errorf("the ELF is for %s; it must be for AVR, built with avr-gcc -mmcu=atmega328p", name)
	}
	if file[atClass] != class32 || file[atByteOrder] != littleEndian {
		return fmt.Errorf("the ELF has class %d and byte order %d; an AVR's are 1 (32-bit) and 1 (little-endian)", file[atClass], file[atByteOrder])
	}
	if kind := binary.LittleEndian.Uint16(file[atType:]); kind != typeExecutable {
		return fmt.Errorf("the ELF has type %d; it must be a linked program, type %d, not an object file", kind, typeExecutable)
	}
	if architecture := file[atFlags] & architectureMask; architecture != avr5 {
		return fmt.Errorf("the ELF is for architecture avr%d; it must be for avr5, built with -mmcu=atmega328p", architecture)
	}
	return nil
}
