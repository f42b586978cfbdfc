"""public_names.txt lists what users may rely on. Once released, a line may only gain optional parameters.

After adding a name, run this file as a script to write the list again.
"""

import ast
import dataclasses
import enum
import importlib.util
import inspect
import re
import sys
import types
from pathlib import Path
from unittest import mock

import pytest

import worldsim

LIST = Path(__file__).with_name("public_names.txt")
PACKAGE = Path(worldsim.__file__).parent

# Users get these from public calls, and cannot import them. The fields of parts are the builders' options.
HANDED_OUT = {
    "_builder": "Link",
    "_design": "Joint Site",
    "_imported": "ImportedRobot",
    "_metrics": "StepMetrics",
    "_parts": "Pin Bus Servo Motor Encoder Potentiometer IMU Rangefinder Switch LED Microphone Camera",
    "_result": "LogRecord Transition",
    "_trace": "Trace",
}
# Only the package makes these, so their constructors may change.
MADE_FOR_USERS = {"FirmwareRun", "Model", "RobotModel", "RunReport", "RuntimeWorld", "SyncRuntime", "SyncRuntimeWorld"}
PROTOCOLS = re.compile(r"__(a?enter|contains|getattr|getitem|iter|len)__")


def public_modules():
    library = mock.Mock(VecEnv=object)  # Stable-Baselines3 would need PyTorch
    for path in sorted(PACKAGE.rglob("*.py")):
        parts = [part for part in path.relative_to(PACKAGE.parent).with_suffix("").parts if part != "__init__"]
        if parts[-1] == "sb3":
            with mock.patch.dict(sys.modules, {"stable_baselines3.common.vec_env.base_vec_env": library}):
                module = importlib.import_module(".".join(parts))
            yield module
        elif "examples" not in parts[:-1] and not any(part.startswith("_") for part in parts):
            yield importlib.import_module(".".join(parts))


def signature(function):
    """Leave out the annotations, whose text depends on the version of Python."""
    parameters = []
    for each in inspect.signature(function).parameters.values():
        default = each.default.name if isinstance(each.default, enum.Enum) else each.default
        if each.name not in ("self", "cls") and not each.name.startswith("_"):
            parameters.append(each.replace(annotation=each.empty, default=default))
    return str(inspect.Signature(parameters))


def describe_function(name, function):
    return f"{name}{signature(function)}{' async' * inspect.iscoroutinefunction(function)}"


def attributes_of(kind):
    """Return the names that a class declares, or that its methods assign."""
    module = ast.parse(Path(importlib.util.find_spec(kind.__module__).origin).read_bytes())
    (definition,) = (node for node in module.body if isinstance(node, ast.ClassDef) and node.name == kind.__name__)
    stores = [node for node in ast.walk(definition) if isinstance(node, ast.Attribute) and type(node.ctx) is ast.Store]
    assigned = [node.attr for node in stores if ast.unparse(node.value) == "self"]
    names = {*vars(kind), *inspect.get_annotations(kind), *assigned}
    return {name for name in names if not name.startswith("model_")}  # those are Pydantic's


def describe_class(name, kind, listed):
    """A base that is listed has its own lines. Any other of ours counts as part of the class."""
    bases = [base for base in kind.__mro__[1:] if base in listed or issubclass(base, Exception)]
    inherited = {each for base in bases if base in listed for each in base.__mro__}
    own = [each for each in kind.__mro__ if each.__module__.startswith("worldsim") and each not in inherited]
    takes_arguments = issubclass(kind, tuple) or (inspect.isfunction(kind.__init__) and not issubclass(kind, enum.Enum))
    call = signature(kind) if takes_arguments and kind in listed and kind.__name__ not in MADE_FOR_USERS else ""
    parents = [base.__name__ for base in bases if not base.__name__.startswith("_") and base is not Exception]
    yield f"{name}{call}" + (f" extends {', '.join(parents)}" if parents else "")
    attributes = []
    for member in sorted({member for each in own for member in attributes_of(each)}):
        value = getattr(kind, member, None)
        if member.startswith("_") and not PROTOCOLS.fullmatch(member):
            continue
        if isinstance(value, (types.FunctionType, types.MethodType)):
            yield describe_function(f"{name}.{member}", value)
        elif dataclasses.is_dataclass(kind) and kind not in listed and member in kind.__dataclass_fields__:
            attributes.append(f"{member}={value!r}" if hasattr(kind, member) else member)
        else:
            attributes.append(member)
    if attributes:
        yield f"{name} has {', '.join(attributes)}"


def public_names():
    exported = {f"{each.__name__}.{name}": getattr(each, name) for each in public_modules() for name in each.__all__}
    classes, first_names = [value for value in exported.values() if inspect.isclass(value)], {}
    for name, value in sorted(exported.items(), key=lambda item: (item[0].count("."), is_alias(*item), item[0])):
        if not callable(value):
            yield name
        elif first_names.setdefault(value, name) != name:
            yield f"{name} = {first_names[value]}"
        elif inspect.isclass(value):
            yield from describe_class(name, value, classes)
        else:
            yield describe_function(name, value)
    for module, names in HANDED_OUT.items():
        for name in names.split():
            kind = getattr(importlib.import_module(f"worldsim.robotics.{module}"), name)
            yield from describe_class(f"worldsim.robotics: {name}", kind, classes)
    yield from (f"gymnasium: {name}" for name in sys.modules["gymnasium"].registry if name.startswith("worldsim/"))


def is_alias(name, value):
    return not name.endswith(f".{getattr(value, '__name__', '')}")


@pytest.mark.skipif(sys.version_info < (3, 10), reason="worldsim.ecs needs Python 3.10")
def test_public_names_and_signatures_are_those_listed():
    listed, found = set(LIST.read_text("utf-8").splitlines()), set(public_names())
    assert sorted(listed - found) == [], "these are gone or have changed, which may break users' programs"
    assert sorted(found - listed) == [], "these are new: make them private, or list them for good"


if __name__ == "__main__":
    LIST.write_text("".join(f"{line}\n" for line in public_names()), "utf-8")
