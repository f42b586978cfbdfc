"""Grids of 1024²: WorldSim beside PyTorch on two threads, and beside Golly on one, in steps a second.

Usage: python bench/grids.py, on Linux with torch for the CPU, and Golly's bgolly on PATH.
WorldSim is stepped through a server, so its times include requests, hashes and checkpoints.
"""

import ctypes
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch.nn import functional

import worldsim
from worldsim._server import _find_binary

SIDE, ROUNDS = 1024, 5
Step = Callable[[Any], Any]


def directly(kernel: Any) -> Step:
    halo = kernel.shape[0] // 2

    def convolve(a: Any) -> Any:
        padded = functional.pad(a[None], (halo,) * 4, "circular")
        return functional.conv2d(padded, kernel.expand(len(a), 1, -1, -1), groups=len(a))[0]

    return convolve


def by_fft(kernel: Any) -> Step:
    size = kernel.shape[0]
    spectrum = torch.fft.rfft2(functional.pad(kernel, (0, SIDE - size) * 2).roll((-(size // 2),) * 2, (0, 1)))
    return lambda a: torch.fft.irfft2(torch.fft.rfft2(a) * spectrum, s=(SIDE, SIDE))


def life(convolution: Callable[[Any], Step]) -> Step:
    # With the cell itself at a half, the sums 2.5, 3 and 3.5 live. It is the fewest operations that we know.
    around = convolution(torch.tensor([[1, 1, 1], [1, 0.5, 1], [1, 1, 1]]))
    return lambda a: ((around(a) - 3).abs() < 0.75).float()


def gray_scott(convolution: Callable[[Any], Step]) -> Step:
    laplacian = convolution(torch.tensor([[0.05, 0.2, 0.05], [0.2, -1, 0.2], [0.05, 0.2, 0.05]]))

    def step(a: Any) -> Any:
        (u, v), (lu, lv) = a, laplacian(a)
        reaction = u * v * v
        new = u + 0.21 * lu - reaction + 0.0367 * (1 - u), v + 0.105 * lv + reaction - (0.0367 + 0.0649) * v
        return torch.stack(new).clamp_(0, 1)

    return step


def lenia(convolution: Callable[[Any], Step]) -> Step:
    axis = torch.arange(-13.0, 14)
    r = torch.hypot(axis[:, None], axis) / 13
    kernel = torch.where((r > 0) & (r < 1), torch.exp(4 - 1 / (r * (1 - r))), 0)
    potential = convolution(kernel / kernel.sum())
    return lambda a: (a + (2 * torch.exp((potential(a) - 0.15) ** 2 / (-2 * 0.014**2)) - 1) / 10).clamp_(0, 1)


def repeated(step: Step, cells: Any, count: int) -> Any:
    for _ in range(count):
        cells = step(cells)
    return cells


def rate(count: int, work: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    work(*arguments, count)
    return count / (time.perf_counter() - start)


def report(title: str, rounds: list[dict[str, float]]) -> None:
    middles = {name: statistics.median(each[name] for each in rounds) for name in rounds[0]}
    best_peer = max(middle for name, middle in middles.items() if name != "WorldSim")
    print(f"{title}: {middles['WorldSim'] / best_peer:.1f}x the fastest peer")
    for name, middle in middles.items():
        low, *_, high = sorted(each[name] for each in rounds)
        print(f"  {name:24}{middle:10.1f} ({low:.1f} to {high:.1f})")


def new_world(client: worldsim.Client, rule: str, workers: int) -> worldsim.World:
    return client.new_world({"systems": {"grid": {"rule": rule, "width": SIDE, "height": SIDE, "workers": workers}}})


def beside_torch(client: worldsim.Client, rule: str, build: Callable[[Any], Step], steps: int) -> None:
    with new_world(client, rule, 2) as world:
        peers = {"PyTorch, conv2d": build(directly), "PyTorch, FFT": build(by_fft)}
        start = torch.from_numpy(world.grid.cells())
        world.step(10)
        for name, step in peers.items():
            gap = (repeated(step, start, 10) - torch.from_numpy(world.grid.cells())).abs().max()
            assert gap < 1e-3, f"{name} did other work: a cell differs by {gap}"
        rounds = []
        for _ in range(ROUNDS):
            ours = {"WorldSim": rate(steps, world.step)}
            rounds.append(ours | {name: rate(40, repeated, step, start) for name, step in peers.items()})
    report(f"{rule}, two threads", rounds)


def golly(path: Path, algorithm: str, steps: int) -> tuple[float, str]:
    """Return the seconds that a run takes, and its last line."""
    start = time.perf_counter()
    printed = subprocess.check_output(["bgolly", "-a", algorithm, "-m", str(steps), "-i", str(steps or 1), path])
    return time.perf_counter() - start, printed.decode().splitlines()[-1].replace(",", "")


def beside_golly(client: worldsim.Client, folder: Path, steps: int = 1000) -> None:
    """Golly's time to load the file is taken off. It is faster with no edges, so that is timed too."""
    torus, plane, rounds = folder / "torus.rle", folder / "plane.rle", []
    for _ in range(ROUNDS):
        with new_world(client, "game_of_life", 1) as world:
            torus.write_text(world.grid.rle())
            plane.write_text(torus.read_text().replace(f":T{SIDE},{SIDE}", ""))
            rounds.append({"WorldSim": rate(steps, world.step)})
            for path in (plane, torus):
                (loading, _), (running, last) = golly(path, "QuickLife", 0), golly(path, "QuickLife", steps)
                rounds[-1][f"QuickLife, {path.stem}"] = steps / (running - loading)
            assert last == f"{steps}: {world.grid.population}", f"Golly did other work: {last}"
    report(f"a soup's first {steps} generations, one thread", rounds)


def peak_memory() -> None:
    """A child's peak includes its parent's size at the fork, so a small process starts it."""
    starter = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(f"  at most {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6:.0f} MB resident")"""
    flags = ["--sim=game_of_life", "--width=16384", "--height=16384", "--steps=200"]
    subprocess.run([sys.executable, "-c", starter, _find_binary(), "grid", "run", *flags], check=True)


def help_torch() -> None:
    """Spare it denormals, and the page faults of a glibc that returns each large tensor to the system."""
    torch.set_num_threads(2)
    torch.set_flush_denormal(True)
    trim_threshold, mmap_max = -1, -4
    for option, value in ((trim_threshold, 2**31 - 1), (mmap_max, 0)):
        ctypes.CDLL(None).mallopt(option, value)


if __name__ == "__main__":
    peak_memory()
    help_torch()
    with torch.inference_mode(), worldsim.launch(threads=2) as two:
        beside_torch(two, "game_of_life", life, 20_000)
        beside_torch(two, "gray_scott", gray_scott, 1000)
        beside_torch(two, "lenia", lenia, 200)
    with worldsim.launch(threads=1) as one, tempfile.TemporaryDirectory() as scratch:
        beside_golly(one, Path(scratch))
