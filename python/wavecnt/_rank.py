"""Checks and times several versions of a kernel side by side."""
from __future__ import annotations

import ctypes
import numbers
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Callable, Iterable, Mapping, Optional, Sequence, Union

from . import _native, _triton
from ._native import InputError
from ._request import DESCRIPTION, Code, send
from .results import Finding, Kernel

Sizes = Union[int, Sequence[int]]
Grid = Union[Sizes, Callable[[dict[str, Any]], Sizes]]

_CHECK_OPTIONS = set(DESCRIPTION["commands"]["verify"]) - {"format", "threads"}
_TIME_OPTIONS = set(DESCRIPTION["commands"]["simulate"]) - {"format", "summary", "no_advice", "quick", "all", "all_lines"}


class Candidate:
    """Code with options of its own, such as its grid. They overrule those that `rank` is given; `args` add to them."""

    def __init__(self, code: Code, **options: Any) -> None:
        self.code = code
        self.options = options


@dataclass
class Ranked:
    candidate: Any = field(repr=False)  # As it was given.
    key: Any  # Its key in a dict of candidates, or else its index.
    microseconds: Optional[float] = None
    faults: list[str] = field(default_factory=list)  # Why it is wrong, or has no time.
    findings: list[Finding] = field(default_factory=list, repr=False)  # With the warnings and notes.
    kernel: Optional[Kernel] = field(default=None, repr=False)  # The summary of its simulation.
    is_thorough: bool = field(default=False, repr=False)  # If not, it has had only the quick look.

    @property
    def ok(self) -> bool:
        return not self.faults


def _is_number(value: Any) -> bool:
    """An array needs no value to be timed, and may lie on a GPU."""
    return isinstance(value, (numbers.Real, str)) or (getattr(value, "ndim", None) == 0 and not hasattr(value, "data_ptr"))


def _launch_of(code: Code, options: dict[str, Any]) -> dict[str, Any]:
    arguments, grid = options["args"], options["grid"]
    if hasattr(code, "asm"):
        grid = grid({**arguments, **_triton.settings_of(code)}) if callable(grid) else grid
        arguments = _triton.compiled_arguments(code, arguments)
    elif callable(grid):
        grid = grid(arguments)
    return {**options, "grid": grid, "args": {name: value for name, value in arguments.items() if _is_number(value)}}


def _only(names: set[str], options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in names or name == "name"}


def _time(ranked: Ranked, code: Code, options: Mapping[str, Any], stop: ctypes.c_int) -> None:
    kernels = send("simulate", [code], options, stop).result["kernels"]
    if len(kernels) > 1:
        raise InputError(f"it has {len(kernels)} kernels; choose one with the option `kernel`")
    kernel = ranked.kernel = Kernel(kernels[0])
    ranked.microseconds = kernel.microseconds
    if kernel.stopped:
        ranked.faults.append(f"its run {kernel.stopped}")
    if kernel.failure:
        ranked.faults.append(kernel.failure)
    if kernel.stale and not ranked.faults:
        ranked.faults.append(f"its run uses {kernel.stale[0].registers} while a load is in flight")


def _check(ranked: Ranked, code: Code, options: Mapping[str, Any], stop: ctypes.c_int) -> None:
    result = send("verify", [code], options, stop).result
    ranked.findings = [Finding(finding) for file in result["files"] for finding in file["findings"]]
    if result["status"] != 1:
        return
    errors = [finding for finding in ranked.findings if finding.severity == "error"]
    for finding in errors or ranked.findings:
        place = f"{finding.address or 0:#x}" if finding.column is None else f"line {finding.line}"
        ranked.faults.append(f"{place}: {finding.message} [{finding.rule}]")
    ranked.faults = ranked.faults or result["notes"]


def _judge(key: Any, candidate: Code | Candidate, options: dict[str, Any], is_thorough: bool, stop: ctypes.c_int) -> Ranked:
    """A quick look gives the check no grid, which spares it the search for overflows."""
    ranked = Ranked(candidate, key, is_thorough=is_thorough)
    code = candidate.code if isinstance(candidate, Candidate) else candidate
    if stop.value:
        return ranked
    try:
        launch = _launch_of(code, options)
        _check(ranked, code, _only(_CHECK_OPTIONS if is_thorough else _CHECK_OPTIONS - {"grid"}, launch), stop)
        effort = {"summary": True, "quick": not is_thorough, "no_advice": not (is_thorough and options["advice"])}
        _time(ranked, code, {**_only(_TIME_OPTIONS, launch), **effort}, stop)
    except InputError as error:
        ranked.faults.append(str(error))
    return ranked


def _standing(ranked: Ranked) -> tuple[bool, bool, float]:
    return ranked.microseconds is None, not ranked.ok, ranked.microseconds or 0


def _options_for(candidate: Code | Candidate, shared: dict[str, Any]) -> dict[str, Any]:
    own = candidate.options if isinstance(candidate, Candidate) else {}
    options = {**shared, **own, "args": {**(shared["args"] or {}), **(own.get("args") or {})}}
    for name in options.keys() - _CHECK_OPTIONS - _TIME_OPTIONS - {"name", "advice"}:
        raise TypeError(f"rank has no option {name!r}")
    if options["grid"] is None:
        raise TypeError("rank needs a grid, for all candidates or in each Candidate")
    return options


def rank(candidates: Iterable[Code | Candidate] | Mapping[Any, Code | Candidate], *, grid: Grid | None = None,
         args: Mapping[Any, Any] | None = None, thorough: int = 8, advice: bool = False, threads: int = 0,
         **options: Any) -> list[Ranked]:
    """Gives the sound candidates, the fastest first; then those with a fault, likewise; then those that have no time.

    The first `thorough` of the result are checked and timed in full, and the rest may have had only a quick look.
    `grid` may be a function, as in Triton. The other options are those of `verify` and of `simulate`, such as `device`.
    Raises InputError if no candidate can be timed.
    """
    if isinstance(candidates, (str, bytes, bytearray, memoryview)):
        raise TypeError("candidates is a list or a dict of kernels, not one kernel")
    by_key = candidates if isinstance(candidates, Mapping) else dict(enumerate(candidates))
    shared = {**options, "grid": grid, "args": args, "advice": advice}
    own_options = {key: _options_for(candidate, shared) for key, candidate in by_key.items()}

    def judge_all(stop: ctypes.c_int) -> list[Ranked]:
        with ThreadPoolExecutor(threads or os.cpu_count()) as pool:
            def judged(keys: Iterable[Any], is_thorough: bool) -> dict[Any, Ranked]:
                results = pool.map(lambda key: _judge(key, by_key[key], own_options[key], is_thorough, stop), keys)
                return {ranked.key: ranked for ranked in results}

            latest = judged(by_key, len(by_key) <= thorough)
            # A closer look may put a leader back, and then the next takes its place.
            while True:
                ranking = sorted(latest.values(), key=_standing)
                unsure = [ranked.key for ranked in ranking[:thorough] if not ranked.is_thorough]
                if not unsure:
                    return ranking
                latest.update(judged(unsure, True))

    ranking = _native.interruptibly(judge_all)
    if ranking and all(ranked.kernel is None for ranked in ranking):
        raise InputError(f"no candidate can be timed; of the first: {ranking[0].faults[-1]}")
    return ranking
