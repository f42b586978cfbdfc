"""Robots that are described in a few lines, checked before they are built, predicted, and run with their own firmware.

The names are those of physsim 0.1. Its vectors have z up, and the angles that it takes are in degrees.
"""

from . import gui, predict
from ._boards import Board, board_names, get_board
from ._builder import Robot
from ._checks import CheckResult
from ._diagnostics import BuildError, Diagnostic, DiagnosticList, Level
from ._film import save_frames
from ._imported import from_mjcf, from_urdf
from ._model import Model
from ._reference import board_info, capabilities, describe, explain, realism_presets
from ._report import RunReport
from ._result import FirmwareRun
from ._run import run_firmware
from ._scenario import Scenario
from ._simulator import Simulator

PhyssimError, CompiledModel = BuildError, Model

__all__ = [
    "Board",
    "BuildError",
    "CheckResult",
    "CompiledModel",
    "Diagnostic",
    "DiagnosticList",
    "FirmwareRun",
    "Level",
    "Model",
    "PhyssimError",
    "Robot",
    "RunReport",
    "Scenario",
    "Simulator",
    "board_info",
    "board_names",
    "capabilities",
    "describe",
    "explain",
    "from_mjcf",
    "from_urdf",
    "get_board",
    "gui",
    "predict",
    "realism_presets",
    "run_firmware",
    "save_frames",
]
