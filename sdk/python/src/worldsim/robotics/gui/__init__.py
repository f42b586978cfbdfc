"""The panel that the viewer shows beside a firmware run, and the inputs that it or a script gives.

The names are those of physsim 0.1. Nothing here draws: a `Dashboard` describes itself, and the browser builds it.
"""

from ._controls import ButtonPanel, SliderPanel, SpeakPanel, TextInputPanel, TogglePanel, TunablePanel
from ._dashboard import Dashboard
from ._events import EventLog, InputEvent, InputScript
from ._panel import Panel
from ._readouts import CameraPanel, ControlPanel, LogPanel, MeterPanel, ScenePanel, StatusPanel, TracePanel, ValuePanel

__all__ = [
    "ButtonPanel",
    "CameraPanel",
    "ControlPanel",
    "Dashboard",
    "EventLog",
    "InputEvent",
    "InputScript",
    "LogPanel",
    "MeterPanel",
    "Panel",
    "ScenePanel",
    "SliderPanel",
    "SpeakPanel",
    "StatusPanel",
    "TextInputPanel",
    "TogglePanel",
    "TracePanel",
    "TunablePanel",
    "ValuePanel",
]
