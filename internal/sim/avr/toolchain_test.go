package avr

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"worldsim/internal/format/firmware"
)

const (
	arduinoRoot = "/usr/share/arduino/hardware/arduino/avr" // Debian's arduino-core-avr
	arduinoCore = arduinoRoot + "/cores/arduino"
	arduinoWire = arduinoRoot + "/libraries/Wire/src"
)

var (
	compileFlags = []string{
		"-mmcu=atmega328p", "-Os", "-w", "-ffunction-sections", "-fdata-sections", "-DF_CPU=16000000L",
		"-DARDUINO=10819", "-DARDUINO_AVR_UNO", "-DARDUINO_ARCH_AVR", "-DDECIMAL_DIG=__DECIMAL_DIG__",
		"-I" + arduinoCore, "-I" + arduinoRoot + "/variants/standard", "-I" + arduinoWire,
	}
	cppFlags = []string{"-std=gnu++11", "-fpermissive", "-fno-exceptions", "-fno-threadsafe-statics"}

	buildDir string // for the whole test run
)

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "avr"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(buildDir) }()
	m.Run()
}

// need skips without a Debian package, known by a program or a path of its own.
func need(t testing.TB, debianPackage, sign string) {
	t.Helper()
	_, err := exec.LookPath(sign)
	if filepath.IsAbs(sign) {
		_, err = os.Stat(sign)
	}
	switch {
	case err == nil:
	case os.Getenv("WORLDSIM_NO_SKIP") != "":
		t.Fatalf("needs %s: %v", debianPackage, err)
	default:
		t.Skipf("needs %s: %v", debianPackage, err)
	}
}

// tool runs a program in buildDir.
func tool(name string, arguments ...string) error {
	command := exec.Command(name, arguments...)
	command.Dir = buildDir
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func glob(patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern) // the patterns are well formed
		paths = append(paths, matches...)
	}
	return paths
}

func testdata(name string) string {
	path, _ := filepath.Abs(filepath.Join("testdata", name)) // the compiler reports a wrong path
	return path
}

var buildArduino = sync.OnceValue(func() error {
	c := glob(arduinoCore+"/*.c", arduinoWire+"/utility/*.c")
	if err := tool("avr-gcc", slices.Concat(compileFlags, []string{"-c", "-std=gnu11"}, c)...); err != nil {
		return err
	}
	cpp := glob(arduinoCore+"/*.cpp", arduinoWire+"/*.cpp")
	if err := tool("avr-g++", slices.Concat(compileFlags, cppFlags, []string{"-c"}, cpp)...); err != nil {
		return err
	}
	return tool("avr-ar", append([]string{"rcs", "arduino.a"}, glob(buildDir+"/*.o")...)...)
})

var buildPeer = sync.OnceValue(func() error {
	return tool("gcc", "-O1", "-o", "peer", testdata("peer.c"), "-lsimavr", "-lelf")
})

// buildSketch returns the path of the ELF of testdata/name.ino.
func buildSketch(t testing.TB, name string) string {
	t.Helper()
	need(t, "gcc-avr", "avr-g++")
	need(t, "arduino-core-avr", arduinoCore)
	must(t, buildArduino())
	elf := filepath.Join(t.TempDir(), name+".elf")
	source := []string{"-include", "Arduino.h", "-x", "c++", testdata(name + ".ino"), "-x", "none"}
	must(t, tool("avr-g++", slices.Concat(compileFlags, cppFlags, source, []string{"arduino.a", "-Wl,--gc-sections", "-lm", "-o", elf})...))
	return elf
}

// listingPreamble gives I/O registers their I/O addresses. "put" writes a constant to any register in three cycles,
// and "await" waits for a bit of one to be set.
const listingPreamble = `#define __SFR_OFFSET 0
#include <avr/io.h>
.macro put register, value
ldi r25, \value
sts \register + 0x20 * (1 & (\register < 0x40)), r25
.endm
.macro await register, bit
8: lds r25, \register + 0x20 * (1 & (\register < 0x40))
sbrs r25, \bit
rjmp 8b
.endm
.global main
main:
`

// assemble builds statements that are separated by semicolons, with avr-libc's vectors and start-up code.
func assemble(t testing.TB, statements string) *Program {
	t.Helper()
	need(t, "gcc-avr", "avr-gcc")
	source := filepath.Join(t.TempDir(), "main.S")
	text := listingPreamble + strings.ReplaceAll(statements, ";", "\n") + "\n"
	must(t, os.WriteFile(source, []byte(text), 0o600))
	must(t, tool("avr-gcc", "-mmcu=atmega328p", source, "-o", source+".elf"))
	return loadProgram(t, source+".elf")
}

func loadProgram(t testing.TB, path string) *Program {
	t.Helper()
	file, err := os.ReadFile(path)
	must(t, err)
	flash, err := firmware.Read(file)
	must(t, err)
	p, err := NewProgram(flash)
	must(t, err)
	return p
}
