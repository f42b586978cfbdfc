"""An LED blinks in simulated time. Each call to the board takes a little of it, so plain sleeps drift."""

from __future__ import annotations

from pathlib import Path

from worldsim.robotics import Board, FirmwareRun, Robot, gui, run_firmware

from ._command import command, require

FIRMWARE = """
from machine import Pin
from utime import sleep_ms

def main():
    led = Pin(13, Pin.OUT)
    while True:
        led.on()
        sleep_ms(250)
        led.off()
        sleep_ms(250)
"""


def main(view: bool = False, out: Path | None = None) -> FirmwareRun:
    board = Board("esp32")
    robot = Robot("blink", board=board)
    robot.base(mass=0.1).tip().led(board.gpio(13), name="lamp")
    panel = gui.Dashboard([gui.MeterPanel("lamp.level"), gui.TracePanel(["pin.13"])])

    run = run_firmware(robot.build(), FIRMWARE, duration=3, view=view and panel)
    print(run.summary())
    lateness = [edge.t - 0.25 * i for i, edge in enumerate(run.transitions(13))]
    for edge, late in zip(run.transitions(13), lateness):
        print(f"  {edge.t:.6f} s  {'on ' if edge.level else 'off'}  {late * 1e6:.0f} µs late")
    if out:
        run.trace.save_csv(out / "blink.csv", ["pin.13"])
    require(len(lateness) == 12 and all(0 <= late < 1e-4 for late in lateness), "12 edges are on time to 0.1 ms")
    return run


if __name__ == "__main__":
    command(main, __doc__)
