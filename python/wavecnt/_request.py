"""Turns a call's code and options into the library's request. Which options there are is the library's to say."""
from __future__ import annotations

import ctypes
import json
import math
import numbers
import os
from collections.abc import Iterable, Mapping, Set
from typing import Any, Protocol, Sequence, Union

from . import _native, _triton
from ._arrays import array_of, is_array
from ._native import Array, InputError, Reply

DESCRIPTION = _native.call({"command": "describe"}).result


class TritonKernel(Protocol):
    """What triton.compile returns, or a launch."""

    @property
    def asm(self) -> Mapping[str, Any]: ...

    @property
    def metadata(self) -> Any: ...


Code = Union[str, bytes, bytearray, memoryview, "os.PathLike[str]", TritonKernel]


def _plain(value: Any) -> Any:
    """NumPy's and PyTorch's numbers and arrays, as Python's own."""
    return value.tolist() if hasattr(value, "tolist") else value


class _Request:
    def __init__(self) -> None:
        self.attached: list[bytes | Array] = []

    def attach(self, data: bytes | Array) -> dict[str, int]:
        self.attached.append(data)
        return {"@bytes": len(self.attached) - 1}

    def string(self, text: str | os.PathLike[str]) -> Any:
        """JSON has no place for a name that is not UTF-8."""
        return text if isinstance(text, str) and text.isascii() else self.attach(os.fsencode(text))

    def input(self, code: Code, name: str) -> Any:
        if isinstance(code, os.PathLike):
            return self.string(code)
        if isinstance(code, (str, bytes, bytearray, memoryview)):
            data = code.encode("utf-8", "surrogateescape") if isinstance(code, str) else bytes(code)
            return {"name": self.string(name), "content": self.attach(data)}
        if not hasattr(code, "asm") or not hasattr(code, "metadata"):
            raise TypeError(f"code is a str, bytes, a path or a compiled Triton kernel, not {type(code).__name__}")
        if "amdgcn" not in code.asm:
            raise InputError("this Triton kernel was not compiled for an AMD GPU")
        metadata = code.metadata
        stored = {"name": metadata.name, "num_warps": metadata.num_warps, "warp_size": metadata.target.warp_size, "shared": metadata.shared}
        return {**self.input(code.asm["amdgcn"], f"<{metadata.name}>"), "triton": stored, "ir": self.string(_triton.ir_of(code))}

    def value(self, option: str, value: Any) -> Any:
        """As JSON. The library then decides whether the option takes such a value."""
        value = _plain(value)
        if isinstance(value, (str, os.PathLike)):
            return self.string(value)
        if isinstance(value, bool):
            return value
        if hasattr(value, "__index__"):
            whole = int(value.__index__())
            return whole if -2**63 <= whole < 2**64 else str(whole)  # As a number, JSON's reader would round it.
        if isinstance(value, numbers.Real):
            if not math.isfinite(value):
                raise InputError(f"{option} cannot take {value}")
            return float(value)
        if isinstance(value, Mapping):
            return [self.value(option, pair) for pair in value.items()]  # A symbol may use those before it.
        if isinstance(value, Iterable) and not isinstance(value, (bytes, bytearray)):
            return [self.value(option, item) for item in value]
        raise TypeError(f"{option} cannot take {value!r}")

    def buffer(self, name: Any, source: Any) -> Any:
        if not is_array(source):
            return self.value("buffers", source)
        array = array_of(name, source)
        return {"array": self.attach(array), "type": array.type, "writable": array.writable}

    def argument(self, name: Any, value: Any) -> Any:
        value = _plain(value)
        if isinstance(value, (list, tuple)):
            raise TypeError(f"the argument {name} is a number or an array, not a {type(value).__name__}")
        return repr(value) if isinstance(value, float) else self.value("args", value)  # JSON has no infinity.

    def option(self, name: str, kind: str, value: Any) -> Any:
        if kind == "file" and isinstance(value, Mapping):
            return self.input(json.dumps(dict(value), default=lambda item: self.value(name, item)), f"<{name}>")
        if kind in ("buffers", "arguments") and isinstance(value, Mapping):
            convert = self.buffer if kind == "buffers" else self.argument
            return [[self.value(name, key), convert(key, item)] for key, item in value.items()]
        if kind == "sizes" and isinstance(value, (Set, Mapping)):
            raise TypeError(f"{name} takes a number or a sequence, not {value!r}")
        return self.value(name, value)


def _is_memory(command: str, value: Any) -> bool:
    """The simulator writes nothing, so an array with no dimension is a number to it."""
    return isinstance(value, os.PathLike) or is_array(value) and not (command == "simulate" and getattr(value, "ndim", None) == 0)


def _with_arrays_apart(command: str, code: Code, options: dict[str, Any]) -> dict[str, Any]:
    """The library takes the arrays among `args` as `buffers`. None is a null pointer, which only the simulator must be told."""
    arguments = options.get("args")
    if not isinstance(arguments, Mapping):
        return options
    if hasattr(code, "asm"):
        arguments = _triton.compiled_arguments(code, arguments)
    arrays = {name: value for name, value in arguments.items() if _is_memory(command, value)}
    scalars = {name: 0 if value is None else value for name, value in arguments.items()
               if name not in arrays and (value is not None or command == "simulate")}
    if arrays and not isinstance(options.get("buffers", {}), Mapping):
        raise TypeError("beside arrays in args, buffers must be a dict")
    return {**options, "args": scalars, **({"buffers": {**options.get("buffers", {}), **arrays}} if arrays else {})}


def send(command: str, codes: Sequence[Code], options: Mapping[str, Any], stop: ctypes.c_int | None = None) -> Reply:
    """Raises TypeError for an option that the command does not have. One that is None is left out.

    Without a flag that stops it, the call heeds Ctrl-C by itself.
    """
    table = DESCRIPTION["commands"][command]
    for key in options:
        if key != "name" and key not in table:
            raise TypeError(f"there is no option {key!r} here, only {', '.join(sorted([*table, 'name']))}")
    given = {key: value for key, value in options.items() if value is not None}
    if "buffers" in table:
        given = _with_arrays_apart(command, codes[0], given)
    names = [given.pop("name", "<code>")] if len(codes) == 1 else ["<old>", given.pop("name", "<new>")]
    request = _Request()
    body = {"command": command,
            "inputs": [request.input(code, name) for code, name in zip(codes, names)],
            "options": {key: request.option(key, table[key]["type"], value) for key, value in given.items()}}
    if stop is not None:
        return _native.call(body, request.attached, stop)
    return _native.interruptibly(lambda own_stop: _native.call(body, request.attached, own_stop))
