"""Pictures of a run, drawn afterwards from its trace."""

from __future__ import annotations

import bisect
import math
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from .._arguments import checked, named, whole
from .._extras import needing
from .._picture import Picture
from ._attach import attach_event
from ._boards import get_board
from ._result import FirmwareRun
from ._simulator import Simulator

_ONLOOKER = "the onlooker"


def _pose(sim: Simulator, qpos: list[float]) -> None:
    if qpos:
        sim.world.apply({"type": "set_robot", "target": {"name": "robot"}, "qpos": qpos})


def _onlooker(sim: Simulator, poses: list[list[float]], aspect: float) -> dict[str, Any]:
    """Return a camera that stays still, and sees the robot in all of some poses."""
    fovy, tilt, points = 35, math.radians(75), list[list[float]]()
    links = [link for link in sim.model.description["links"] if link.get("name") in sim.model.body_names]
    for qpos in poses[:: max(len(poses) // 20, 1)]:
        _pose(sim, qpos)
        sim._read()
        for link in links:  # a link ends about as far beyond its centre as it starts before it
            points += [sim._point(link["name"], [k * x for x in link.get("center") or (0, 0, 0)]) for k in (0, 2)]
    x, y, z = centre = [(min(each) + max(each)) / 2 for each in zip(*points)]
    reach = 1.15 * max(math.dist(centre, point) for point in points) + 0.05
    away = reach / math.tan(math.radians(fovy / 2)) / min(aspect, 1)
    place = {"pos": [x, y - away * math.sin(tilt), z + away * math.cos(tilt)]}
    lens = {"width": 640, "height": 480, "fovy": fovy, "rate_hz": 1}
    return {
        "kind": "camera",
        "name": _ONLOOKER,
        **place,
        "quat": [math.sin(tilt / 2), 0, 0, math.cos(tilt / 2)],
        **lens,
    }


def frames(
    run: FirmwareRun, fps: float, width: int | None, height: int | None, camera: str | None
) -> Iterator[Picture]:
    sim, poses, times = Simulator(run.model), run.trace._positions(run._joint_kinds), run.trace.time
    attach = attach_event(run.model, get_board(run.model.board or ""))
    if camera is None:
        attach["parts"].append(_onlooker(sim, poses, checked("width", width) / checked("height", height)))
    else:
        named("camera", camera, dict.fromkeys(run.model.camera_names))
    sim.world.apply(attach)
    path = sim.world._path("board", "cameras", camera or _ONLOOKER, width=width, height=height)
    for frame in range(max(math.ceil(times[-1] * checked("fps", fps) - 1e-9), 1)):
        _pose(sim, poses[bisect.bisect_right(times, frame / fps + 1e-9) - 1])
        yield Picture(sim.world.client._http.raw("GET", path))


def save_frames(
    pictures: Iterable[Picture], directory: str | os.PathLike[str], *, prefix: str = "frame", every: int = 1
) -> list[Path]:
    """Write numbered PNG files, and return their paths."""
    every = whole("every", every)
    Path(directory).mkdir(parents=True, exist_ok=True)
    paths = []
    for i, picture in list(enumerate(pictures))[::every]:
        paths.append(Path(directory, f"{prefix}_{i:04}.png"))
        picture.save(paths[-1])
    return paths


def write_video(run: FirmwareRun, path: Path, fps: int, width: int, height: int, camera: str | None) -> Path:
    if path.suffix.lower() != ".mp4":
        raise ValueError(f"path is {str(path)!r}; it must end in .mp4")
    if width % 2 or height % 2 or checked("fps", fps) % 1:
        raise ValueError(f"the video is {width} by {height} at {fps} fps; the sides must be even, and the rate whole")
    av, pictures = needing("av", "video"), list(frames(run, fps, width, height, camera))
    decoder = av.CodecContext.create("png", "r")
    with av.open(str(path), "w") as file:
        stream = file.add_stream("h264", rate=int(fps), width=width, height=height, pix_fmt="yuv420p")
        for picture in pictures:
            for frame in decoder.decode(av.Packet(picture)):
                file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path
