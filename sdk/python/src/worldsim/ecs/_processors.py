"""What changes entities in each tick."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from ._component import Kind, sorted_kinds

_T = TypeVar("_T")


class Resources:
    """One object of each type, for processors to share. They are never stored."""

    def __init__(self) -> None:
        self._objects: dict[type, object] = {}

    def insert(self, resource: object) -> None:
        self._objects[type(resource)] = resource

    def get(self, kind: type[_T]) -> _T | None:
        return cast("_T | None", self._objects.get(kind))

    def require(self, kind: type[_T]) -> _T:
        if kind not in self._objects:
            raise KeyError(f"there is no resource {kind.__name__}; there are {self._names()}")
        return cast("_T", self._objects[kind])

    def remove(self, kind: type[_T]) -> _T | None:
        return cast("_T | None", self._objects.pop(kind, None))

    def __contains__(self, kind: type) -> bool:
        return kind in self._objects

    def _names(self) -> list[str]:
        return [kind.__name__ for kind in self._objects]


class AsyncProcessor:
    """Runs in this process, once in a tick for each archetype that has all its components. Lower priority runs first.

    A subclass defines `process(self, df, ...)`, with or without `async`. It gets and returns a Daft frame, and is
    given those of `tick`, `resources`, `debug` and the step's inputs that it names.
    """

    components: Sequence[Kind] = ()
    priority: float = 10


class PolarsProcessor(AsyncProcessor):
    """Like AsyncProcessor, with a Polars frame."""


class ExpressionProcessor:
    """Runs in the server, as an update law. Give the attributes as arguments, or in a subclass.

    `set` maps a field, such as "position.x", to an expression. `reads` are components that the expressions look up
    in other entities. It is part of the world, so it is forked, stored and resumed with it.
    """

    components: Sequence[Kind] = ()
    set: Mapping[str, Any] = {}
    where: str | None = None
    params: Mapping[str, Any] = {}
    priority: float = 10
    reads: Sequence[Kind] = ()
    name: str | None = None
    """That of the class by default. It replaces any law of the same name."""

    def __init__(self, name: str | None = None, **attributes: Any) -> None:
        known = list(ExpressionProcessor.__annotations__)
        if unknown := [key for key in attributes if key not in known]:
            raise TypeError(f"{unknown[0]} is not an attribute of an ExpressionProcessor, which has {known}")
        vars(self).update(attributes, name=name or self.name)


Processor = AsyncProcessor | ExpressionProcessor


def law_name(processor: ExpressionProcessor) -> str:
    if processor.name is None and type(processor) is ExpressionProcessor:
        raise ValueError("name is missing; an ExpressionProcessor that is not of a subclass needs one")
    return processor.name or type(processor).__name__


def law_of(processor: ExpressionProcessor) -> dict[str, Any]:
    on = [kind.__name__ for kind in sorted_kinds(processor.components)]
    given = {key: getattr(processor, key) for key in ("set", "where", "params", "priority")}
    return {"type": "add_law", "name": law_name(processor), "kind": "update", "on": on, **given}


@dataclass(frozen=True)
class Placed:
    """A Python processor, and its place among the laws."""

    processor: AsyncProcessor
    kinds: tuple[Kind, ...]
    rank: tuple[float, int]
    """Its priority, and the id of the newest law when it was added."""
    takes: frozenset[str] | None
    """The arguments that it names, or None if it takes all."""

    @classmethod
    def of(cls, processor: Any, newest_law: int) -> Placed:
        if isinstance(processor, type) or not callable(getattr(processor, "process", None)):
            raise TypeError(f"{processor!r:.80} is not a processor; it must be an instance with a process method")
        if not (isinstance(processor.priority, (int, float)) and abs(processor.priority) <= 1e9):
            raise ValueError(f"priority is {processor.priority!r:.80}; it must be a number within 1e9")
        parameters = list(inspect.signature(processor.process).parameters.values())[1:]
        takes_all = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
        takes = None if takes_all else frozenset(parameter.name for parameter in parameters)
        return cls(processor, sorted_kinds(processor.components), (processor.priority, newest_law), takes)

    @property
    def names(self) -> list[str]:
        return [kind.__name__ for kind in self.kinds]

    async def run(self, frame: Any, offered: Mapping[str, Any]) -> Any:
        arguments = {name: value for name, value in offered.items() if self.takes is None or name in self.takes}
        result = cast("Any", self.processor).process(frame, **arguments)
        return await result if inspect.isawaitable(result) else result
