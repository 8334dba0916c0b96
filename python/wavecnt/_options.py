"""The options of each call, and how the library takes them."""
from __future__ import annotations

import json
import operator
import os
from pathlib import Path
from typing import Any, Callable, Mapping, Sequence, TypedDict, Union

Sizes = Union[int, Sequence[int]]
Names = Union[str, Sequence[str]]


class ReadOptions(TypedDict, total=False):
    name: str  # Of code that is no path: for messages, and for finding what it includes.
    mcpu: str
    mattr: str
    include: Sequence[str | os.PathLike[str]]  # -I
    defsym: Mapping[str, int | str]
    define: Mapping[str, int | str]  # -D
    kernel: str


class _Launched(ReadOptions, total=False):
    workgroup_size: Sizes
    args: Mapping[str | int, int]


class _Checked(_Launched, total=False):
    enable: Names
    disable: Names


class VerifyOptions(_Checked, total=False):
    strict: bool
    perf: bool
    assume_plain: bool
    fail_on: str
    baseline: os.PathLike[str] | str  # A path.
    threads: int
    format: str  # Of the result's `report`.
    all: bool


class FixOptions(_Checked, total=False):
    optimize: bool
    assume_plain: bool


class SimulateOptions(_Launched, total=False):
    device: str
    grid: Sizes
    lds: int
    clock: int
    waves: int
    trips: Mapping[str, int]
    model: os.PathLike[str] | str | Mapping[str, Any]  # A path, or what its JSON holds.
    max_instructions: int
    format: str
    all: bool


class DiffOptions(SimulateOptions, total=False):
    enable: Names
    disable: Names
    strict: bool


def _count(value: int) -> int:
    if not 0 <= operator.index(value) < 2**31:
        raise ValueError(f"{value} is out of range")
    return operator.index(value)


def _large_count(value: int) -> int:
    if not 0 <= operator.index(value) < 2**63:
        raise ValueError(f"{value} is out of range")
    return operator.index(value)


def _sizes(value: Sizes) -> list[int]:
    return [_count(size) for size in (value if isinstance(value, Sequence) else [value])]


def _names(value: Names) -> list[str]:
    return value.split(",") if isinstance(value, str) else list(value)


def _paths(value: str | os.PathLike[str] | Sequence[str | os.PathLike[str]]) -> list[str]:
    return [os.fspath(path) for path in ([value] if isinstance(value, (str, os.PathLike)) else value)]


def _file(path: os.PathLike[str] | str) -> str:
    return Path(path).read_text("utf-8-sig")


# The name in the library, and the conversion.
_CONVERSIONS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "include": ("include_directories", _paths),
    "defsym": ("definitions", lambda values: [f"{name}={value}" for name, value in values.items()]),
    "define": ("definitions", lambda values: [f"-D{name}={value}" for name, value in values.items()]),
    "args": ("arguments", lambda values: {str(name): operator.index(value) % 2**64 for name, value in values.items()}),
    "trips": ("trips", lambda values: {label: _large_count(count) for label, count in values.items()}),
    "model": ("model", lambda model: json.dumps(model) if isinstance(model, Mapping) else _file(model)),
    "baseline": ("baseline", _file),
    "optimize": ("perf", bool),
    "max_instructions": ("max_instructions", _large_count),
    **{name: (name, _sizes) for name in ("grid", "workgroup_size")},
    **{name: (name, _names) for name in ("enable", "disable")},
    **{name: (name, _count) for name in ("lds", "clock", "waves", "threads")},
}


def checked(kind: type, options: Mapping[str, Any]) -> dict[str, Any]:
    """Raises TypeError for an option that the call does not have. One that is None is left out."""
    converted: dict[str, Any] = {}
    for name, value in options.items():
        if name not in kind.__annotations__:
            raise TypeError(f"there is no option {name!r} here, only {', '.join(sorted(kind.__annotations__))}")
        if value is not None:
            key, convert = _CONVERSIONS.get(name, (name, lambda same: same))
            converted[key] = converted[key] + convert(value) if key in converted else convert(value)
    return converted
