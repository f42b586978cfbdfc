"""Builds sketches for the Uno, with Debian's gcc-avr and arduino-core-avr."""

import subprocess
from pathlib import Path

ROOT = Path("/usr/share/arduino/hardware/arduino/avr")
CORE, WIRE = ROOT / "cores/arduino", ROOT / "libraries/Wire/src"
FLAGS = [
    *("-mmcu=atmega328p", "-Os", "-w", "-ffunction-sections", "-fdata-sections", "-DF_CPU=16000000L"),
    *("-DARDUINO=10819", "-DARDUINO_AVR_UNO", "-DARDUINO_ARCH_AVR", "-DDECIMAL_DIG=__DECIMAL_DIG__"),
    *(f"-I{folder}" for folder in (CORE, WIRE, ROOT / "variants/standard")),
]
CPP = ["avr-g++", *FLAGS, "-std=gnu++11", "-fpermissive", "-fno-exceptions", "-fno-threadsafe-statics"]


def sketch_builder(folder):
    """Compile the core, and return a function from a sketch's text to its ELF."""

    def run(*command, text=None):
        subprocess.run(command, cwd=folder, input=text, text=True, check=True)

    run("avr-gcc", *FLAGS, "-c", "-std=gnu11", *CORE.glob("*.c"), *WIRE.glob("utility/*.c"))
    run("avr-gcc", *FLAGS, "-c", "-x", "assembler-with-cpp", CORE / "wiring_pulse.S", "-o", "pulse.o")
    run(*CPP, "-c", *CORE.glob("*.cpp"), *WIRE.glob("*.cpp"))
    run("avr-ar", "rcs", "core.a", *folder.glob("*.o"))

    def build(sketch):
        source = ["-include", "Arduino.h", "-x", "c++", "-", "-x", "none"]
        run(*CPP, *source, "core.a", "-Wl,--gc-sections", "-lm", "-o", "sketch.elf", text=sketch)
        return (folder / "sketch.elf").read_bytes()

    return build
