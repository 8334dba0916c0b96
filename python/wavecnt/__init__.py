"""Checks, repairs, runs, times and compares AMD GPU code.

    wavecnt.verify(code, mcpu="gfx942").findings[0].rule
    wavecnt.fix(code, optimize=True).text
    wavecnt.run(code, grid=(8, 8), args={"a": a, "b": b, "c": c, "K": 512}).findings
    wavecnt.simulate(code, device="mi300x", grid=(64, 64), args={"K": 4096}).kernels[0].microseconds
    wavecnt.rank(candidates, device="mi300x", grid=(64, 64), args={"K": 4096})[0].candidate

`code` is assembly as a str, assembly or a binary as bytes, a pathlib.Path, or a kernel that Triton has compiled. Options are
named as those of the command line are, and attributes as the keys of its JSON. Other threads run during a call, and Ctrl-C ends it.
"""
from __future__ import annotations

import codecs
from typing import TYPE_CHECKING

from ._autotune import keep_best
from ._native import InputError
from ._option_types import DiffOptions, DisassembleOptions, FixOptions, RunOptions, SimulateOptions, VerifyOptions
from ._rank import Candidate, Ranked, rank
from ._request import DESCRIPTION, Code, send
from .results import Advice, Diffed, Finding, Fixed, FunctionDiff, Kernel, Ran, Simulated, Verified

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Advice", "Candidate", "Code", "Diffed", "Finding", "Fixed", "FunctionDiff", "InputError", "Kernel", "Ran", "Ranked",
           "Simulated", "Verified", "diff", "disassemble", "fix", "keep_best", "rank", "run", "simulate", "verify"]
__version__: str = DESCRIPTION["version"]


def _text_of(data: bytes) -> str:
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16") if is_wide else data.decode("utf-8", "surrogateescape")


def verify(code: Code, **options: Unpack[VerifyOptions]) -> Verified:
    """Finds missing waits on every path. A path may be a directory. Raises InputError if the code cannot be read."""
    result, report = send("verify", [code], options)
    findings = [finding for file in result["files"] for finding in file["findings"]]
    return Verified({**result, "findings": findings, "report": _text_of(report)})


def fix(code: Code, **options: Unpack[FixOptions]) -> Fixed:
    """Gives the assembly with its faults repaired, and changes no file."""
    result, data = send("fix", [code], options)
    return Fixed({**result, "text": _text_of(data), "data": data})


def run(code: Code, **options: Unpack[RunOptions]) -> Ran:
    """Runs a kernel on the CPU, and reports what goes wrong. The arrays in `args` are written in place."""
    result, report = send("run", [code], {"threads": 0, **options})
    findings = [finding for file in result["files"] for finding in file["findings"]]
    return Ran({**result, "run": result["files"][0]["run"], "findings": findings, "report": _text_of(report)})


def simulate(code: Code, **options: Unpack[SimulateOptions]) -> Simulated:
    """Times each kernel. A path may be Triton's cache, or a folder of rocprofv3."""
    result, report = send("simulate", [code], options)
    return Simulated({**result, "report": _text_of(report)})


def diff(old: Code, new: Code, **options: Unpack[DiffOptions]) -> Diffed:
    """Tells which results, waits, findings and cycles have changed."""
    result, report = send("diff", [old, new], options)
    return Diffed({**result, "report": _text_of(report)})


def disassemble(code: Code, **options: Unpack[DisassembleOptions]) -> str:
    """Gives a code object as assembly that assembles again."""
    return _text_of(send("disassemble", [code], options).text)
