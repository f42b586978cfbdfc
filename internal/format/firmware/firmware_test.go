package firmware

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	endRecord = ":00000001FF\n"
	smallHex  = ":020000000C945E\n:02000400FFCF2C\n" + endRecord
)

var smallFlash = []byte{0x0c, 0x94, 0xff, 0xff, 0xff, 0xcf}

func record(offset uint16, kind byte, data ...byte) string {
	fields := append([]byte{byte(len(data)), byte(offset >> 8), byte(offset), kind}, data...)
	var sum byte
	for _, b := range fields {
		sum += b
	}
	return fmt.Sprintf(":%X%02X\n", fields, -sum)
}

// elfOf returns an ELF with one loadable segment, after setting the given bytes of it.
func elfOf(address uint32, data []byte, changes map[int]byte) string {
	file := make([]byte, 52+32)
	copy(file, "\x7fELF\x01\x01\x01")
	file[16], file[18], file[28], file[36], file[42], file[44] = 2, 83, 52, 5, 32, 1
	for at, value := range map[int]uint32{52: 1, 56: 84, 60: 0x800100, 64: address, 68: uint32(len(data))} {
		binary.LittleEndian.PutUint32(file[at:], value)
	}
	for at, value := range changes {
		file[at] = value
	}
	return string(append(file, data...))
}

func TestFilesAreReadAsPeopleSaveThem(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(smallHex)
	for name, file := range map[string]string{
		"plain": smallHex, "BOM": "\ufeff" + smallHex, "UTF-16": wide, "lower case": strings.ToLower(smallHex),
		"CRLF": strings.ReplaceAll(smallHex, "\n", "\r\n") + "\x1a", "CR": strings.ReplaceAll(smallHex, "\n", "\r"),
		"blanks":        strings.TrimSpace(strings.ReplaceAll(strings.ReplaceAll(smallHex, "\n", " \n\n\t"), ":02", ": 02 ")),
		"start address": record(0, 3, 0, 0, 0, 0) + record(0, 5, 0, 0, 0, 0) + smallHex,
		"EEPROM":        record(0, 4, 0, 0x81) + record(0, 0, 1, 2) + record(0, 4, 0, 0) + smallHex,
		"ELF":           elfOf(0, smallFlash, nil),
	} {
		if flash, err := Read([]byte(file)); err != nil || !bytes.Equal(flash, smallFlash) {
			t.Errorf("%s: % x, %v", name, flash, err)
		}
	}
}

func TestSegmentRecordReachesTheLastByte(t *testing.T) {
	flash, err := Read([]byte(record(0, 2, 0x07, 0xff) + record(15, 0, 7) + endRecord))
	if err != nil || len(flash) != 32768 || flash[32767] != 7 {
		t.Errorf("%d bytes, %v", len(flash), err)
	}
}

func TestBadFilesSayWhatIsWrong(t *testing.T) {
	for file, want := range map[string]string{
		" \n":                               "is empty",
		"void setup() {}":                   "must be a compiled program",
		endRecord:                           "nothing in flash",
		"\r\n\r\n:020000000C945F":           "line 3: the checksum is 5F; for this record it must be 5E",
		":020000000C945E\n":                 "line 1: the file is cut short",
		":020000000C945E\n00000001FF":       `line 2: the record starts with "00000001FF"`,
		":02000000OC945E":                   `has "O"`,
		":020000000C945":                    "13 digits",
		":030000000C945E":                   "says 3 bytes of data, but the record has 2",
		record(0, 6):                        "type is 06",
		record(0, 4, 1):                     "must have 2",
		smallHex + smallHex:                 "line 4: \":020000000C945E\" follows the end-of-file record",
		record(0x7fff, 0, 1, 2):             "reaches address 0x8000",
		record(1, 0, 9) + smallHex:          "line 2: address 0x1 is set to 0x09 and again to 0x94",
		"\x7fELF":                           "header alone",
		elfOf(0, make([]byte, 32769), nil):  "32 KB",
		elfOf(0xffffffff, smallFlash, nil):  "32 KB",
		elfOf(0x820000, smallFlash, nil):    "nothing in flash",
		elfOf(0, nil, map[int]byte{18: 94}): "ESP32",
		elfOf(0, nil, map[int]byte{4: 2}):   "class 2",
		elfOf(0, nil, map[int]byte{16: 1}):  "object file",
		elfOf(0, nil, map[int]byte{36: 6}):  "avr6",
		elfOf(0, nil, map[int]byte{42: 1}):  "must be 32",
		elfOf(0, nil, map[int]byte{45: 9}):  "headers end at",
		elfOf(0, nil, map[int]byte{71: 99}): "segment 0 ends at",
	} {
		if _, err := Read([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: %v; want %q", file, err, want)
		}
	}
}

func TestELFAndHexGiveWhatObjcopyGives(t *testing.T) {
	if _, err := exec.LookPath("avr-gcc"); err != nil && os.Getenv("WORLDSIM_NO_SKIP") == "" {
		t.Skip("needs gcc-avr")
	}
	dir := t.TempDir()
	const source = `#include <avr/eeprom.h>
		FUSES = {0xff, 0xde, 0xfd};
		volatile char greeting[] = "in RAM", zeroed[9];
		uint8_t EEMEM setting = 7;
		int main(void) { return greeting[zeroed[0]] + eeprom_read_byte(&setting); }`
	for _, line := range []string{
		"avr-gcc -mmcu=atmega328p -Os -x c - -o a.elf", "avr-objcopy -O ihex a.elf a.hex", "avr-objcopy -O binary -j .text -j .data a.elf a.bin",
	} {
		words := strings.Fields(line)
		command := exec.Command(words[0], words[1:]...)
		command.Dir, command.Stdin = dir, strings.NewReader(source)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", line, err, output)
		}
	}
	read := func(name string) []byte {
		file, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	for _, name := range []string{"a.elf", "a.hex"} {
		if flash, err := Read(read(name)); err != nil || !bytes.Equal(flash, read("a.bin")) || !bytes.Contains(flash, []byte("in RAM")) {
			t.Errorf("%s: %v\n% x", name, err, flash)
		}
	}
}

func checkRead(t *testing.T, file []byte) {
	if flash, err := Read(file); (err == nil) != (len(flash) > 0) || len(flash) > flashBytes {
		t.Fatalf("%q gives %d bytes and %v", file, len(flash), err)
	}
}

func TestEveryCutAndDamagedByteGivesFlashOrAnError(t *testing.T) {
	for _, file := range []string{smallHex, elfOf(0, smallFlash, nil)} {
		for at := range len(file) {
			checkRead(t, []byte(file[:at]))
			for _, value := range []byte{0, 1, '\n', '0', ':', 'F', 0x7f, 0x80, 0xff} {
				damaged := []byte(file)
				damaged[at] = value
				checkRead(t, damaged)
			}
		}
	}
}
