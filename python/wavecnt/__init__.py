"""Checks, repairs, times and compares the waits in AMD GPU code.

    wavecnt.verify(code, mcpu="gfx942").findings[0].rule
    wavecnt.fix(code, optimize=True).text
    wavecnt.simulate(code, device="mi300x", grid=(64, 64), args={"K": 4096}).kernels[0].microseconds

`code` is assembly as a str, assembly or a binary as bytes, a pathlib.Path, or a kernel that Triton has compiled. Options are
named as those of the command line are, and attributes as the keys of its JSON. Other threads run during a call.
"""
from __future__ import annotations

from typing import TYPE_CHECKING

from . import _native
from ._native import Code, InputError
from ._options import DiffOptions, FixOptions, ReadOptions, SimulateOptions, VerifyOptions, checked
from .results import Diffed, Finding, Fixed, FunctionDiff, Kernel, Simulated, Verified

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Code", "Diffed", "Finding", "Fixed", "FunctionDiff", "InputError", "Kernel", "Simulated", "Verified",
           "diff", "disassemble", "fix", "simulate", "verify"]
__version__: str = _native.call("version", [], {})[0]["version"]


def verify(code: Code, **options: Unpack[VerifyOptions]) -> Verified:
    """Finds missing waits on every path. A path may be a directory. Raises InputError if the code cannot be read."""
    result, report = _native.call("verify", [code], checked(VerifyOptions, options))
    findings = [finding for file in result["files"] for finding in file["findings"]]
    return Verified({**result, "findings": findings, "report": _native.text_of(report)})


def fix(code: Code, **options: Unpack[FixOptions]) -> Fixed:
    """Gives the assembly with its faults repaired, and changes no file."""
    result, data = _native.call("fix", [code], checked(FixOptions, options))
    return Fixed({**result, "text": _native.text_of(data), "data": data})


def simulate(code: Code, **options: Unpack[SimulateOptions]) -> Simulated:
    """Runs each kernel. A path may be Triton's cache, or a folder of rocprofv3."""
    result, report = _native.call("simulate", [code], checked(SimulateOptions, options))
    return Simulated({**result, "report": _native.text_of(report)})


def diff(old: Code, new: Code, **options: Unpack[DiffOptions]) -> Diffed:
    """Tells which waits, findings and cycles have changed."""
    result, report = _native.call("diff", [old, new], checked(DiffOptions, options))
    return Diffed({**result, "report": _native.text_of(report)})


def disassemble(code: Code, **options: Unpack[ReadOptions]) -> str:
    """Gives a code object as assembly that assembles again."""
    return _native.text_of(_native.call("disassemble", [code], checked(ReadOptions, options))[1])
