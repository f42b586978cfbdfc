"""What `build()` finds wrong with a design."""

from __future__ import annotations

import dataclasses
import enum
from collections.abc import Iterable


class Level(str, enum.Enum):
    ERROR = "error"
    WARN = "warn"


@dataclasses.dataclass(frozen=True)
class Diagnostic:
    code: str
    level: Level
    message: str
    fix_hint: str
    location: str | None = None
    """The name of the part."""

    def __str__(self) -> str:
        where = f" [{self.location}]" if self.location else ""
        return f"{self.level.name} {self.code}{where}: {self.message}\n    fix: {self.fix_hint}"

    def to_dict(self) -> dict[str, str | None]:
        return {**dataclasses.asdict(self), "level": self.level.value}


class DiagnosticList(list[Diagnostic]):
    @property
    def errors(self) -> list[Diagnostic]:
        return [each for each in self if each.level is Level.ERROR]

    @property
    def warnings(self) -> list[Diagnostic]:
        return [each for each in self if each.level is Level.WARN]

    def codes(self) -> set[str]:
        return {each.code for each in self}

    def has(self, code: str) -> bool:
        return code in self.codes()

    def to_list(self) -> list[dict[str, str | None]]:
        return [each.to_dict() for each in self]


class BuildError(ValueError):
    """A design has errors. `diagnostics` has them all, and the warnings too."""

    def __init__(self, name: str, diagnostics: Iterable[Diagnostic]) -> None:
        self.name, self.diagnostics = name, DiagnosticList(diagnostics)
        super().__init__(name, self.diagnostics)

    def __str__(self) -> str:
        count = len(self.diagnostics.errors)
        return "\n  ".join([f"{self.name!r} has {count} error{'s' * (count != 1)}", *map(str, self.diagnostics)])
