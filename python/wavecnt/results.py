"""What the calls return. Each attribute is the JSON key of that name, and is None where the JSON has none."""
from __future__ import annotations

import functools
import typing
from typing import Any, Optional


@functools.lru_cache(maxsize=None)
def _hints(kind: type) -> dict[str, Any]:
    return typing.get_type_hints(kind)


def _converted(hint: Any, value: Any) -> Any:
    if typing.get_origin(hint) is list:
        return [_converted(typing.get_args(hint)[0], item) for item in value or []]
    if typing.get_origin(hint) is typing.Union:
        hint = typing.get_args(hint)[0]
    is_record = typing.get_origin(hint) is None and isinstance(hint, type) and issubclass(hint, Record)
    return hint(value) if is_record and value is not None else value


class Record:
    def __init__(self, json: dict[str, Any]) -> None:
        kind: type = type(self)
        hints = _hints(kind)
        vars(self).update({key: _converted(hints.get(key), json.get(key)) for key in {**hints, **json}})

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __repr__(self) -> str:
        brief = (f"{key}={value!r}" for key, value in vars(self).items() if isinstance(value, (int, float, str)) and len(str(value)) < 100)
        return f"{type(self).__name__}({', '.join(brief)})"


class Result(Record):
    status: int  # The program's exit code: 0 clean, 1 a fault, 3 some code could not be checked.
    notes: list[str]

    @property
    def ok(self) -> bool:
        return self.status == 0


class SourceLine(Record):
    path: str
    line: int
    column: Optional[int]


class Source(SourceLine):
    inlined_at: list[SourceLine]


class Place(Record):
    path: Optional[str]
    line: Optional[int]
    address: Optional[int]


class Remark(Place):
    instruction: str
    source: Optional[Source]
    message: str


class Stretch(Record):
    first_line: Optional[int]
    last_line: Optional[int]
    first_address: int
    last_address: int


class Expansion(Record):
    path: str
    line: int
    name: str


class Edit(Record):
    line: int
    column: int
    end_line: int
    end_column: int
    text: str


class Finding(Remark):
    rule: str
    severity: str
    hazard: Optional[str]
    evidence: str
    group: str
    function: str
    column: Optional[int]
    offset: Optional[int]
    producer: Optional[Remark]
    route: list[Stretch]
    cycles_apart: Optional[int]
    margin_cycles: Optional[int]
    expansions: list[Expansion]
    fix: Optional[str]
    help: list[Remark]
    edits: list[Edit]
    cycles: Optional[float]
    per_iteration: Optional[bool]
    launch: Optional[list[str]]
    made_up: Optional[str]
    workgroup: Optional[list[int]]


class Gap(Record):
    function: str
    reason: str


class Assumed(Record):
    function: Optional[str]
    kind: str
    reason: str
    help: Optional[str]


class Lds(Record):
    accesses: int
    resolved: int
    complete: bool
    gaps: list[Gap]
    assumptions: list[Assumed]


class Corruption(Record):
    buffer: str
    bytes: int
    first_byte: int


class Saved(Record):
    buffer: str
    path: str


class Run(Record):
    kernel: str
    grid: list[int]
    workgroup_size: list[int]
    lds: int
    schedule: str
    seed: Optional[int]
    checked: bool
    finished: bool
    workgroups: int
    instructions: int
    defaults: list[str]
    zero_arguments: list[str]
    null_pointers: list[str]
    inexact: list[str]
    corruptions: list[Corruption]
    saved: list[Saved]


class File(Record):
    path: str
    object: Optional[str]
    target: str
    functions: int
    instructions: int
    unreached: int
    baselined: int
    disputed: int
    lds: Lds
    notes: list[str]
    findings: list[Finding]
    run: Optional[Run]


class Verified(Result):
    files: list[File]
    findings: list[Finding]  # Of all the files.
    report: str


class Ran(Verified):
    run: Run  # Of the first of the files. Only `launches` can make them more than one.


class Change(Record):
    name: str
    before: float
    after: float
    before_line: Optional[int]
    after_line: Optional[int]
    before_address: Optional[int]
    after_address: Optional[int]


class Fixed(Result):
    text: str
    data: bytes  # The same, in the encoding of the input.
    inserted: int
    changed: int
    removed: int
    remaining: list[Finding]  # These two name lines of the input.
    refusals: list[str]
    cycles: Optional[Change]  # By optimising.


class Awaited(Place):
    cycles: int


class Line(Place):
    text: str
    count: int
    stall_cycles: int
    stalls: dict[str, int]
    bank_conflict_cycles: int
    colliding_lanes: list[int]
    measured_stall_cycles: Optional[int]
    source: Optional[SourceLine]
    own_source: Optional[SourceLine]
    waited_for: list[Awaited]


class Loop(Place):
    label: str
    depth: int
    iterations: int
    cycles_per_iteration: float


class Stale(Place):
    producer: Place
    registers: str
    access: str
    count: int


class RunWarning(Place):
    message: str


class Occupancy(Record):
    waves_per_simd: float
    workgroups: int
    limit: str


class Launch(Record):
    device: str
    workgroups: int
    units: int
    rounds: float
    sampled: float
    cycles: int
    clock_mhz: float
    overhead_microseconds: float
    flops: float
    tflops: float
    bytes_per_second: dict[str, float]


class Measured(Record):
    cycles: int
    wave_cycles: int
    stall_cycles: int
    clock_mhz: Optional[float]
    engine: int
    workgroups: int


class Advice(Record):
    kind: str
    gain_percent: float
    message: str
    lines: list[int]
    addresses: list[int]
    sources: list[SourceLine]


class Kernel(Record):
    name: str
    path: Optional[str]
    target: str
    cycles: int
    instructions: int
    waves: int
    simds: int
    wave_cycles: int
    issue_cycles: int
    bottleneck: str
    advice: list[Advice]
    futile_changes: list[Advice]
    stopped: Optional[str]
    failure: Optional[str]
    stale: list[Stale]
    stalls: dict[str, int]
    pipes: dict[str, float]
    loops: list[Loop]
    assumptions: list[str]
    warnings: list[RunWarning]
    occupancy: Optional[Occupancy]
    microseconds: Optional[float]
    launch: Optional[Launch]
    measured: Optional[Measured]
    lines: list[Line]


class Simulated(Result):
    summary: Optional[bool]
    kernels: list[Kernel]
    report: str


class ChangedWait(Record):
    kind: str
    moved: bool
    before: Optional[str]
    after: Optional[str]
    before_line: Optional[int]
    after_line: Optional[int]
    before_address: Optional[int]
    after_address: Optional[int]


class FunctionDiff(Record):
    name: str
    target: str
    status: str
    results: str
    results_reason: str
    made_up: list[str]
    waits: list[ChangedWait]
    new_findings: list[Finding]
    cured_findings: list[Finding]
    cycles: Optional[Change]
    microseconds: Optional[Change]
    instructions: Optional[Change]
    stalls: list[Change]
    loops: list[Change]
    lines: list[Change]
    fault: Optional[str]
    before_fault: Optional[str]
    caveats: list[str]
    cycles_for_equal_waves: Optional[Change]
    new_cycles: Optional[int]
    changed_settings: list[str]
    proof: Optional[str]
    assumptions: list[Assumed]
    before_assumptions: list[Assumed]


class Diffed(Result):
    before: str
    after: str
    verdict: str
    failures: list[str]
    unread: list[str]
    functions: list[FunctionDiff]
    report: str
