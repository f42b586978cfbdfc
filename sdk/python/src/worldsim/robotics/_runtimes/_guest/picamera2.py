"""`picamera2`, as far as capturing arrays."""

from __future__ import annotations

from typing import Any

from . import link, machine

_FORMATS = ("BGR888", "RGB888")


def __getattr__(name: str) -> Any:
    if name != "Frame":
        raise AttributeError(f"the simulated picamera2 has no {name!r}; it has Picamera2 and Frame")
    from .frame import Frame  # late, as NumPy is slow to import

    return Frame


class Picamera2:
    def __init__(self, camera_num: int = 0) -> None:
        self.camera_num, self.started = camera_num, False
        self._camera = machine.Camera(camera_num)

    def __enter__(self) -> Picamera2:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def create_still_configuration(
        self, main: dict[str, Any] | None = None, size: tuple[int, int] | None = None, **options: Any
    ) -> dict[str, Any]:
        size = size or (self._camera.width, self._camera.height)
        return {"main": {"size": size, "format": "BGR888", **(main or {})}, **options}

    create_preview_configuration = create_video_configuration = create_still_configuration

    def configure(self, camera_config: dict[str, Any] | str | None = None) -> None:
        given = camera_config.get("main") if isinstance(camera_config, dict) else None
        main = self.create_still_configuration(given)["main"]
        if main["format"] not in _FORMATS:
            raise ValueError(f"format is {main['format']!r}; it must be one of {', '.join(_FORMATS)}")
        if main["format"] == "RGB888":
            link.log('picamera2: pixels are [R, G, B] here; a Pi gives that for "BGR888", and [B, G, R] for "RGB888"')
        self._camera = machine.Camera(self.camera_num, width=main["size"][0], height=main["size"][1])

    def start(self, config: dict[str, Any] | str | None = None, show_preview: bool = False) -> None:
        if config:
            self.configure(config)
        self.started = True

    def stop(self) -> None:
        self.started = False

    close = stop

    def capture_array(self, name: str = "main") -> Any:
        if name != "main":
            raise ValueError(f"the stream is {name!r}; it must be 'main'")
        if not self.started:
            raise link.HardwareError("the camera is stopped; call start() first")
        return __getattr__("Frame")(self._camera.capture(), self._camera.width, self._camera.height)

    @property
    def camera_properties(self) -> dict[str, Any]:
        return {"Model": "worldsim", "PixelArraySize": (self._camera.width, self._camera.height)}
