"""Robots that are described in a few lines, checked before they are built, and predicted from their physics.

The names are those of physsim 0.1. Its vectors have z up, and the angles that it takes are in degrees.
"""

from . import predict
from ._builder import Robot
from ._diagnostics import BuildError, Diagnostic, DiagnosticList, Level
from ._imported import from_mjcf, from_urdf
from ._model import Model
from ._simulator import Simulator

PhyssimError, CompiledModel = BuildError, Model

__all__ = [
    "BuildError",
    "CompiledModel",
    "Diagnostic",
    "DiagnosticList",
    "Level",
    "Model",
    "PhyssimError",
    "Robot",
    "Simulator",
    "from_mjcf",
    "from_urdf",
    "predict",
]
