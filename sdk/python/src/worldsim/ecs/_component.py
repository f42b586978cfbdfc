"""Components as classes, and as the server takes them."""

from __future__ import annotations

import array
import base64
import math
import sys
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, get_args, get_origin

import pyarrow as pa  # type: ignore[import-untyped]
from pydantic import BaseModel, ConfigDict, create_model


class Component(BaseModel):
    """Subclass it with fields of bool, int, float, str, bytes, or a list of one of those."""

    model_config = ConfigDict(extra="forbid")


class BodyLink(Component):
    """Binds an entity to the body with that id. The place and velocity are the body's, and the force acts on it."""

    id: int = 0
    px: float = 0.0
    py: float = 0.0
    pz: float = 0.0
    vx: float = 0.0
    vy: float = 0.0
    vz: float = 0.0
    fx: float = 0.0
    fy: float = 0.0
    fz: float = 0.0


Kind = type[Component]
Fields = tuple[tuple[str, str], ...]
"""The name of each, and its type as the server writes it."""

_SCALARS = {"bool": bool, "int": int, "float": float, "str": str, "bytes": bytes}
_ARROW = {"bool": pa.bool_(), "int": pa.int64(), "float": pa.float64(), "str": pa.string(), "bytes": pa.binary()}


def _item_of(type_name: str) -> str:
    return type_name.removeprefix("list[").removesuffix("]")


def _type_name(kind: Kind, field: str, annotation: Any) -> str:
    is_list = get_origin(annotation) is list and bool(get_args(annotation))
    scalar = get_args(annotation)[0] if is_list else annotation
    if scalar not in _SCALARS.values():
        raise TypeError(
            f"{kind.__name__}.{field} is {annotation!r}; it must be bool, int, float, str, bytes or a list of one of "
            "those. Keep anything else as JSON in a str"
        )
    return f"list[{scalar.__name__}]" if is_list else str(scalar.__name__)


_fields: weakref.WeakKeyDictionary[Kind, Fields] = weakref.WeakKeyDictionary()


def fields_of(kind: Kind) -> Fields:
    if kind not in _fields:
        _fields[kind] = tuple(
            (name, _type_name(kind, name, each.annotation)) for name, each in kind.model_fields.items()
        )
    return _fields[kind]


def sorted_kinds(kinds: Iterable[Any]) -> tuple[Kind, ...]:
    """Check some component types, and return each once, by name."""
    given = list(kinds)
    for kind in given:
        if not (isinstance(kind, type) and issubclass(kind, Component)):
            raise TypeError(f"{kind!r:.80} is not a component type; it must be a subclass of Component")
    return tuple(sorted(dict.fromkeys(given), key=lambda kind: kind.__name__))


def check_instances(components: Sequence[Any]) -> None:
    for component in components:
        if not isinstance(component, Component):
            raise TypeError(f"{component!r:.80} is not a component; it must be an instance of a subclass of Component")
    names = [type(component).__name__ for component in components]
    if len(set(names)) < len(names):
        raise ValueError(f"the components are {names}; an entity has each type once")


def columns_of(kinds: Iterable[Kind]) -> list[pa.Field]:
    return [
        pa.field(f"{kind.__name__.lower()}__{name}", _ARROW.get(type_name) or pa.list_(_ARROW[_item_of(type_name)]))
        for kind in kinds
        for name, type_name in fields_of(kind)
    ]


def as_json(value: Any) -> Any:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    return [as_json(item) for item in value] if isinstance(value, (list, tuple)) else value


def _cells(label: str, type_name: str, values: list[Any]) -> Any:
    if len(values) == 1:
        return as_json(values[0])
    if type_name not in ("float", "int") or sys.byteorder != "little":
        return {"each": as_json(values)}
    try:
        return {"packed": base64.b64encode(array.array("d" if type_name == "float" else "q", values)).decode()}
    except (TypeError, OverflowError) as cause:
        raise ValueError(f"{label} has a value that is not a 64-bit {type_name}: {cause}") from None


def values_of(entities: Sequence[Sequence[Component]]) -> dict[str, Any]:
    """Return an event's components, for entities that have the same types in the same order."""
    return {
        (kind := type(column[0])).__name__: {
            name: _cells(f"{kind.__name__}.{name}", type_name, [each.__dict__[name] for each in column])
            for name, type_name in fields_of(kind)
        }
        for column in zip(*entities)
    }


def definition_of(kind: Kind) -> dict[str, Any]:
    """Return the event that defines it. The defaults serve only the events of laws and other clients."""
    fields: dict[str, Any] = {name: {"type": type_name} for name, type_name in fields_of(kind)}
    for name, field in kind.model_fields.items():
        if type(field.default).__name__ == fields[name]["type"] and len(repr(field.default)) < 500 and field.default:
            fields[name]["default"] = as_json(field.default)
    return {"type": "define_component", "name": kind.__name__, "fields": fields}


def stored_fields(definition: Mapping[str, Any]) -> Fields:
    return tuple((name, field["type"]) for name, field in (definition["fields"] or {}).items())


def check_same(kind: Kind, stored: Fields) -> None:
    if fields_of(kind) != stored:
        raise ValueError(
            f"{kind.__name__} has the fields {dict(fields_of(kind))}, and the world's has {dict(stored)}; "
            "a component's fields cannot change"
        )


def kinds_named(name: str, base: Kind = Component) -> Iterator[Kind]:
    for kind in base.__subclasses__():
        if kind.__name__ == name:
            yield kind
        yield from kinds_named(name, kind)


def is_like(kind: Kind, stored: Fields) -> bool:
    try:
        return fields_of(kind) == stored
    except TypeError:
        return False


def kind_for(name: str, stored: Fields) -> Kind:
    """Find the class of a component that another process defined, or make one."""
    for kind in kinds_named(name):
        if is_like(kind, stored):
            return kind
    scalars = {field: _SCALARS[_item_of(type_name)] for field, type_name in stored}
    fields: dict[str, Any] = {
        field: (scalars[field], scalars[field]())
        if type_name in _SCALARS
        else (list.__class_getitem__(scalars[field]), [])
        for field, type_name in stored
    }
    return create_model(name, __base__=Component, **fields)
