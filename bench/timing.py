"""What the comparisons share."""

import statistics
import time
from collections.abc import Callable, Mapping

Run = Callable[[], tuple[float, float]]
"""Returns how much work it did, and a figure that shows that all did the same."""


def seconds_for(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(title: str, runs: Mapping[str, Run], rounds: int, *, digits: int, figure: str) -> None:
    """Print each run's work a second, to some digits, and its last figure in a format. The first is the peer.

    The rounds are taken in turns, and each ratio is the median of those within a round.
    """
    rates: dict[str, list[float]] = {name: [] for name in runs}
    figures = {}
    for _ in range(rounds):
        for name, run in runs.items():
            start = time.perf_counter()
            work, figures[name] = run()
            rates[name].append(work / (time.perf_counter() - start))
    print(f"{title}, as the median and range of {rounds} rounds")
    for name, own in rates.items():
        ratio = statistics.median(a / b for a, b in zip(own, next(iter(rates.values()))))
        middle, low, high = (f"{pick(own):,.{digits}f}" for pick in (statistics.median, min, max))
        print(f"  {name:28}{middle:>9} {f'({low} to {high})':22}{ratio:7.2f}x   {figure.format(figures[name])}")
