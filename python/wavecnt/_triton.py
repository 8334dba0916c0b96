"""Fits the arguments of a Triton function to the kernel that was compiled from it, which has only some of them."""
from __future__ import annotations

import numbers
import re
from typing import Any, Mapping

from ._arrays import is_array
from ._native import InputError

_PARAMETER = re.compile(r"%([\w.$]+): ([^%]*)")


def _constants_of(source: Any, names: list[str]) -> dict[str, Any]:
    """Triton's keys are names, indices, or paths of indices into tuples."""
    constants = {}
    for key, value in (getattr(source, "constants", None) or {}).items():
        name = key[0] if isinstance(key, tuple) and len(key) == 1 else key
        constants[names[name] if isinstance(name, int) and name < len(names) else name] = getattr(value, "value", value)
    return constants


def _parameters_of(ir: str) -> list[tuple[str, str]]:
    """The name in the IR, and the text, of each that the compiled kernel takes."""
    signature = ir.partition("tt.func public @")[2].partition("\n")[0]
    return _PARAMETER.findall(signature)


def ir_of(kernel: Any) -> str:
    """Its IR, in which the arguments have the author's names. Some releases of Triton call them arg0 and so on."""
    text: str = kernel.asm.get("ttgir", "")
    source = getattr(kernel, "src", None)
    names = list(getattr(getattr(source, "fn", None), "arg_names", []))
    constants, signature = _constants_of(source, names), getattr(source, "signature", {})
    kept = [name for name in names if name not in constants and signature.get(name) != "constexpr"]
    parameters = _parameters_of(text)
    if not kept or len(kept) != len(parameters):
        return text
    return "tt.func public @kernel(" + "".join(f"%{name}: {rest.partition(' loc(')[0]}, " for name,
                                               (_, rest) in zip(kept, parameters)) + ")\n"


def settings_of(kernel: Any) -> dict[str, Any]:
    """What a function that gives the grid may ask for: the constants that it was compiled with, and its warps."""
    source = getattr(kernel, "src", None)
    names = list(getattr(getattr(source, "fn", None), "arg_names", []))
    return {"num_warps": kernel.metadata.num_warps, **_constants_of(source, names)}


def compiled_arguments(kernel: Any, arguments: Mapping[Any, Any]) -> dict[Any, Any]:
    """Without those that Triton has made constants. Raises InputError for a value that it would have compiled another kernel for."""
    source = getattr(kernel, "src", None)
    names = list(getattr(getattr(source, "fn", None), "arg_names", []))
    constants = _constants_of(source, names)
    factors = {name: re.search(r"tt\.divisibility = (\d+)", rest) for name, rest in _parameters_of(ir_of(kernel))}
    for name, value in arguments.items():
        if name in constants and isinstance(constants[name], (numbers.Number, str, type(None))):
            given = value.item() if hasattr(value, "item") and not is_array(value) else getattr(value, "value", value)
            if not isinstance(given, (numbers.Number, str, type(None))) or given != constants[name]:
                raise InputError(f"this kernel was compiled for {name}={constants[name]!r}, and is given another value")
        factor = factors.get(name)
        if factor and isinstance(value, numbers.Integral) and int(value) % int(factor[1]) != 0:
            raise InputError(f"this kernel was compiled for a multiple of {factor[1]} as {name}, and is given {value}")
    return {name: value for name, value in arguments.items() if name not in constants}
