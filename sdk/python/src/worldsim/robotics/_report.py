"""What came of a scenario."""

from __future__ import annotations

import dataclasses
import os
from pathlib import Path
from typing import Any

from .._extras import needing
from .._picture import Picture
from . import _film
from ._checks import CheckResult
from ._diagnostics import DiagnosticList
from ._metrics import StepMetrics
from ._result import FirmwareRun, LogRecord
from ._trace import Trace


@dataclasses.dataclass(frozen=True, repr=False)
class RunReport:
    scenario: str
    run: FirmwareRun
    checks: list[CheckResult]
    metrics: list[StepMetrics]
    _recorded: list[str]

    def __repr__(self) -> str:
        return f"<RunReport {self.scenario!r}, {'passed' if self.passed else 'failed'}>"

    @property
    def passed(self) -> bool:
        """Whether the firmware ran to the end, every push and input was made, and every check held."""
        return self.run.ok and not self.failures and not self.diagnostics.has("RUN010")

    @property
    def failures(self) -> list[CheckResult]:
        return [each for each in self.checks if not each.passed]

    @property
    def diagnostics(self) -> DiagnosticList:
        return self.run.diagnostics

    @property
    def logs(self) -> list[LogRecord]:
        return self.run.logs

    @property
    def recorder(self) -> Trace:
        return self.run.trace

    @property
    def time(self) -> Any:
        return self.run.time

    def series(self, name: str) -> Any:
        return self.run.series(name)

    def signals(self) -> list[str]:
        """Return those of the CSV."""
        return list(self._recorded)

    def peak(self, signal: str) -> float:
        return max(map(abs, self.recorder.column(signal)))

    def effort(self, signal: str) -> float:
        """Return the integral of its magnitude over time."""
        t, x = self.recorder.time, self.recorder.column(signal)
        return sum((abs(x[i]) + abs(x[i + 1])) / 2 * (t[i + 1] - t[i]) for i in range(len(t) - 1))

    def summary(self) -> str:
        counts = f"{len(self.checks) - len(self.failures)} of {len(self.checks)} checks, in {self.run.sim_time:g} s"
        heading = f"{'PASSED' if self.passed else 'FAILED'} {self.scenario}: {counts}"
        return "\n  ".join([heading, *map(str, [*self.metrics, *self.checks, *self.diagnostics])])

    def to_dict(self) -> dict[str, Any]:
        return {
            "scenario": self.scenario,
            "passed": self.passed,
            "checks": [each.to_dict() for each in self.checks],
            "metrics": [each.to_dict() for each in self.metrics],
            "run": self.run.to_dict(),
        }

    def save_csv(self, path: str | os.PathLike[str]) -> Path:
        return self.recorder.save_csv(path, self._recorded)

    def plot(self, *signals: str, path: str | os.PathLike[str] | None = None, show: bool = False) -> Any:
        """Return a Matplotlib figure of some signals, or else of the joints' positions. It needs the extra `plot`."""
        pyplot = needing("matplotlib.pyplot", "plot")
        names = signals or [name for name in self._recorded if name.endswith((".angle_deg", ".position"))]
        if not names:
            raise ValueError(f"name the signals to plot; there are {self.recorder.signals!s:.600}")
        columns = [self.recorder.column(name) for name in names]
        size = (8, 1 + 1.8 * len(names))
        figure, rows = pyplot.subplots(len(names), sharex=True, squeeze=False, figsize=size, layout="constrained")
        for (axes,), name, column in zip(rows, names, columns):
            axes.plot(self.recorder.time, column)
            axes.set_ylabel(name, parse_math=False)
            axes.grid(alpha=0.3)
            for each in (each for each in self.metrics if each.signal == name):
                axes.axhspan(each.target - each.tolerance, each.target + each.tolerance, alpha=0.15)
        rows[0][0].set_title(self.scenario, parse_math=False)
        rows[-1][0].set_xlabel("time, s")
        if path is not None:
            figure.savefig(path)
        if show:
            pyplot.show()
        pyplot.close(figure)
        return figure

    def cameras(self) -> list[str]:
        return self.run.model.camera_names

    def frames(
        self, *, fps: float = 30, width: int = 640, height: int = 480, camera: str | None = None
    ) -> list[Picture]:
        """Return PNGs of the robot through the run, from the side or from one of its cameras."""
        return list(_film.frames(self.run, fps, width, height, camera))

    def camera_frames(
        self, camera: str, *, fps: float = 15, width: int | None = None, height: int | None = None
    ) -> list[Picture]:
        return list(_film.frames(self.run, fps, width, height, camera))

    def video(
        self,
        path: str | os.PathLike[str],
        *,
        fps: int = 30,
        width: int = 640,
        height: int = 480,
        camera: str | None = None,
    ) -> Path:
        """Write an .mp4. It needs the extra `video`."""
        return _film.write_video(self.run, Path(path), fps, width, height, camera)
