"""The options of each call, for type checkers. tools/option_types.py writes this from the library's table."""
from __future__ import annotations

import os
from typing import Any, Mapping, Sequence, TypedDict, Union

Path = Union[str, "os.PathLike[str]"]
Names = Union[str, Sequence[str]]


class DiffOptions(TypedDict, total=False):
    name: str
    all: bool
    all_lines: bool
    args: Mapping[Any, Any] | Names
    assume_plain: bool
    buffers: Mapping[Any, Any] | Names
    clock: int
    define: Mapping[str, float | str] | Names
    defsym: Mapping[Any, int | str] | Names
    device: str
    device_file: Path | Mapping[str, Any]
    disable: Names
    enable: Names
    fail_on: Names
    flat_is_global: bool
    format: str
    grid: int | Sequence[int]
    include: Path | Sequence[Path]
    kernel: str
    launches: Path | Mapping[str, Any]
    lds: int
    mattr: Names
    max_cycles: int
    max_instructions: int
    max_memory: int
    max_slowdown: float
    mcpu: str
    model: Path | Mapping[str, Any]
    no_flat_is_global: bool
    no_results: bool
    only: Names
    perf: bool
    seed: int
    sgpr: Mapping[Any, int | str] | Names
    simds: int
    strict: bool
    tolerance: float
    trips: Mapping[Any, int | str] | Names
    warm: bool
    waves: int
    workgroup_size: int | Sequence[int]
    worst_case: bool


class DisassembleOptions(TypedDict, total=False):
    name: str
    define: Mapping[str, float | str] | Names
    defsym: Mapping[Any, int | str] | Names
    flat_is_global: bool
    include: Path | Sequence[Path]
    kernel: str
    mattr: Names
    mcpu: str
    no_flat_is_global: bool


class FixOptions(TypedDict, total=False):
    name: str
    allow: Names
    args: Mapping[Any, Any] | Names
    assume_plain: bool
    buffers: Mapping[Any, Any] | Names
    define: Mapping[str, float | str] | Names
    defsym: Mapping[Any, int | str] | Names
    disable: Names
    enable: Names
    flat_is_global: bool
    grid: int | Sequence[int]
    include: Path | Sequence[Path]
    kernel: str
    launches: Path | Mapping[str, Any]
    lds: int
    mattr: Names
    max_memory: int
    mcpu: str
    no_flat_is_global: bool
    only: Names
    optimize: bool
    workgroup_size: int | Sequence[int]


class RunOptions(TypedDict, total=False):
    name: str
    all: bool
    args: Mapping[Any, Any] | Names
    buffers: Mapping[Any, Any] | Names
    define: Mapping[str, float | str] | Names
    defsym: Mapping[Any, int | str] | Names
    disable: Names
    enable: Names
    flat_is_global: bool
    format: str
    grid: int | Sequence[int]
    include: Path | Sequence[Path]
    kernel: str
    launches: Path | Mapping[str, Any]
    lds: int
    mattr: Names
    max_instructions: int
    max_memory: int
    mcpu: str
    no_checks: bool
    no_flat_is_global: bool
    only: Names
    seed: int
    threads: int
    workgroup_size: int | Sequence[int]
    worst_case: bool


class SimulateOptions(TypedDict, total=False):
    name: str
    all: bool
    all_lines: bool
    args: Mapping[Any, Any] | Names
    assume_plain: bool
    buffers: Mapping[Any, Any] | Names
    clock: int
    define: Mapping[str, float | str] | Names
    defsym: Mapping[Any, int | str] | Names
    device: str
    device_file: Path | Mapping[str, Any]
    engine: int
    flat_is_global: bool
    format: str
    grid: int | Sequence[int]
    include: Path | Sequence[Path]
    kernel: str
    launches: Path | Mapping[str, Any]
    lds: int
    mattr: Names
    max_cycles: int
    max_instructions: int
    max_memory: int
    mcpu: str
    model: Path | Mapping[str, Any]
    no_advice: bool
    no_flat_is_global: bool
    quick: bool
    replay: Path | Mapping[str, Any]
    seed: int
    sgpr: Mapping[Any, int | str] | Names
    simds: int
    summary: bool
    trips: Mapping[Any, int | str] | Names
    warm: bool
    waves: int
    workgroup_size: int | Sequence[int]
    worst_case: bool


class VerifyOptions(TypedDict, total=False):
    name: str
    all: bool
    args: Mapping[Any, Any] | Names
    assume_plain: bool
    baseline: Path | Mapping[str, Any]
    cache: Path
    define: Mapping[str, float | str] | Names
    defsym: Mapping[Any, int | str] | Names
    disable: Names
    enable: Names
    fail_on: Names
    flat_is_global: bool
    format: str
    grid: int | Sequence[int]
    include: Path | Sequence[Path]
    kernel: str
    launches: Path | Mapping[str, Any]
    lds: int
    mattr: Names
    mcpu: str
    no_flat_is_global: bool
    only: Names
    perf: bool
    sort: str
    strict: bool
    threads: int
    workgroup_size: int | Sequence[int]
