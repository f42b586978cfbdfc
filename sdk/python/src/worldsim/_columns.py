"""Observations as NumPy arrays. NumPy is imported on first use."""

from __future__ import annotations

import base64
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Union

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.float64]
    Vector = Union[Sequence[float], NDArray[Any]]


def decode(column: str | None, dtype: str = "<f8") -> NDArray[Any]:
    try:
        import numpy as np
    except ImportError:
        raise ImportError("columns are NumPy arrays; run `pip install numpy`") from None
    return np.frombuffer(bytearray(base64.b64decode(column or "")), dtype)


class Columns:
    """One group of an observation. A column's name gives an array of shape (n,), and `len` gives n.

    `pandas.DataFrame(dict(columns))` makes it a table.
    """

    def __init__(self, group: Mapping[str, Any]) -> None:
        self._packed = {name: value for name, value in group.items() if isinstance(value, str)}
        self.n: int = group["n"]

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._packed:
            raise KeyError(f"there is no column {name!r}; there are {', '.join(self._packed)}")
        values = decode(self._packed[name], "u1" if name == "mat_id" else "<f8")
        return values.astype("i8") if name == "id" else values

    def __iter__(self) -> Iterator[str]:
        return iter(self._packed)

    def __len__(self) -> int:
        return self.n

    def keys(self) -> list[str]:
        return list(self._packed)

    def __repr__(self) -> str:
        return f"<{self.n} rows of {' '.join(self)}>"

    def _stack(self, *names: str) -> Floats:
        columns = [self[name] for name in names]
        import numpy as np

        return np.stack(columns, axis=1)

    @property
    def pos(self) -> Floats:
        """Shape (n, 3), m."""
        return self._stack("px", "py", "pz")

    @property
    def vel(self) -> Floats:
        """Shape (n, 3), m/s."""
        return self._stack("vx", "vy", "vz")

    @property
    def quat(self) -> Floats:
        """Of bodies: shape (n, 4), as x, y, z, w."""
        return self._stack("qx", "qy", "qz", "qw")

    @property
    def angvel(self) -> Floats:
        """Of bodies: shape (n, 3), rad/s."""
        return self._stack("wx", "wy", "wz")


class State:
    """A world at one tick."""

    def __init__(self, observation: Mapping[str, Any]) -> None:
        self._observation = observation
        self.tick: int = observation["tick"]
        self.time: float = observation["time"]
        self.hash: str = observation["hash"]
        self.bodies = Columns(observation["bodies"])
        self.nbody = Columns(observation["nbody"])

    def __repr__(self) -> str:
        return f"<State at tick {self.tick}, hash {self.hash}>"

    def _asked_for(self, group: str, option: str) -> Mapping[str, Any]:
        found: Mapping[str, Any] | None = self._observation[group]
        if found is None:
            raise ValueError(f"this state was taken without its {option}; pass {option}=True")
        return found

    @property
    def fluid(self) -> Columns:
        return Columns(self._asked_for("fluid", "fluid"))

    @property
    def temperature(self) -> Floats:
        """Of each cell: shape (nz, ny, nx), K."""
        fields = self._asked_for("fields", "temperature")
        return decode(fields["temperature"]).reshape(fields["nz"], fields["ny"], fields["nx"])
