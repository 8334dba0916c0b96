#!/usr/bin/env python3
"""Scores the simulator's cache fences against published times of an MI355X.

usage: score_fences.py WAVECNT [TABLE...]     the tables are operations, handshakes, arrivals and lone-fences; by default, all

The times are those of experiments/memory_model_litmus in https://github.com/jamesbowley/gfx950-gluon-tutorials at 694df4b0:
section 5 of its README, and results/handshake_release.md. The kernels, in fence_kernels.cl, are this project's.
Only the operations were fitted. It exits with 1 if a time is further off than its table allows.
"""
import csv
import functools
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterable, Iterator, NamedTuple

SOURCE = Path(__file__).with_name("fence_kernels.cl")
MHZ = 2400
DIES = 8
UNITS = 32  # On each die.
ROW = 4096

WRITE_BACK = "buffer_wbl2 sc1"
INVALIDATE = "buffer_inv sc1"
BITS = {"plain": 0, "sc0 nt": 3, "sc0 sc1": 17}


class Build(NamedTuple):
    store: str = "plain"
    load: str = "plain"
    fence: str = ""
    release: str = ""
    acquire: str = ""
    has_stored_flag: bool = False
    order: str = "RELAXED"
    one_acquires: bool = False


class Case(NamedTuple):
    name: str
    measured: float  # In microseconds.
    kernel: str
    build: Build
    workgroups: int
    arguments: tuple[int, ...]  # Those after the two pointers.


def operations() -> Iterator[Case]:
    # By the rows that each unit has stored: the time for one unit of each die, and for all.
    write_backs = {0: (0.5, 6.4), 1: (0.8, 6.7), 8: (1.7, 7.6), 16: (2.1, 7.9), 32: (3.0, 8.8)}
    for fence, times in ((WRITE_BACK, write_backs), (INVALIDATE, dict.fromkeys(write_backs, (0.5, 6.4)))):
        for rows, pair in times.items():
            for units, measured in zip((1, UNITS), pair):
                yield Case(f"{fence} by {units}, {rows * ROW * UNITS / 2**20:.1f} MiB dirty", measured, "operation",
                           Build(fence=fence), DIES * UNITS, (rows, DIES * units))


def handshake_cases(table: Iterable[tuple[str, Build, float, float]]) -> Iterator[Case]:
    """A row has the cold times with 1 and with 16 writers on each die."""
    for name, build, *times in table:
        for writers, measured in zip((1, 16), times):
            yield Case(f"{name}, {writers} writing", measured, "handshake", build, DIES * writers, (DIES * writers,))


def handshakes() -> Iterator[Case]:
    through = Build("sc0 sc1", "sc0 sc1")
    streamed = Build(load="sc0 nt")
    table = (("other die, written through", through, 8.2, 10.0),
             ("other die, written through, nt loads", through._replace(load="sc0 nt"), 8.2, 10.1),
             ("other die, written through, stored flag", through._replace(has_stored_flag=True), 8.1, 9.9),
             ("other die, release", streamed._replace(release=WRITE_BACK), 8.2, 22.3),
             ("other die, release and acquire", Build(release=WRITE_BACK, acquire=INVALIDATE), 8.5, 22.9),
             ("same die, nt loads", streamed, 9.3, 10.7),
             ("same die, nt loads, stored flag", streamed._replace(has_stored_flag=True), 9.0, 10.6),
             ("same die, acquire", Build(acquire=INVALIDATE), 9.6, 13.6),
             ("same die, written through", through, 8.0, 9.9),
             ("same die, written through, stored flag", through._replace(has_stored_flag=True), 7.9, 9.8))
    return handshake_cases(table)


def lone_fences() -> Iterator[Case]:
    """Handshakes in which one wave fences, as a compiler has it."""
    return handshake_cases((("other die, release", Build(load="sc0 nt", order="RELEASE"), 8.0, 13.8),
                            ("other die, release and acquire", Build(order="RELEASE", one_acquires=True), 8.1, 14.2),
                            ("same die, acquire", Build(one_acquires=True), 9.5, 11.4)))


def arrivals() -> Iterator[Case]:
    bypassing = Build(load="sc0 sc1")
    through = Build("sc0 sc1", "sc0 sc1")
    fenced = Build(order="ACQ_REL")
    # Cold, with groups of 4 and of 16. An atomic of the workgroup's scope is the same instruction as a relaxed one.
    table = (("one die, workgroup acq_rel", bypassing, 4.9, 4.5),
             ("one die, workgroup relaxed", bypassing, 4.8, 4.5),
             ("one die, relaxed", bypassing, 4.8, 4.5),
             ("one die, relaxed, nt loads", Build(load="sc0 nt"), 4.8, 4.5),
             ("one die, written through", through, 3.6, 3.6),
             ("one die, acq_rel", fenced, 7.0, 6.9),
             ("spread, written through", through, 3.8, 4.1),
             ("spread, written through, workgroup acq_rel", through, 3.8, 4.1),
             ("spread, acq_rel", fenced, 7.2, 7.4),
             ("spread, workgroup acq_rel", bypassing, 4.5, 4.6))
    for name, build, *times in table:
        for members, measured in zip((4, 16), times):
            stride = DIES if name.startswith("one die") else 1
            yield Case(f"{name}, groups of {members}", measured, "last_arriver", build, DIES * UNITS, (members, stride))


TABLES = {"operations": (operations, 0.25), "handshakes": (handshakes, 0.3), "arrivals": (arrivals, 0.3),
          "lone-fences": (lone_fences, 0.3)}


@functools.cache
def compiled(build: Build) -> str:
    macros = {"STORE": BITS[build.store], "LOAD": BITS[build.load], "FENCE": f'"{build.fence}"', "RELEASE": f'"{build.release}"',
              "ACQUIRE": f'"{build.acquire}"', "FLAG": int(build.has_stored_flag), "ORDER": f"__ATOMIC_{build.order}",
              "ONE_ACQUIRES": int(build.one_acquires)}
    command = ["clang-22", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx950", "-cl-std=CL2.0", "-nogpulib", "-O3", "-w", "-S",
               *(f"-D{name}={value}" for name, value in macros.items()), str(SOURCE), "-o", "-"]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def simulated(tool: str, case: Case) -> float:
    """An operation is timed between the marks around it, and a hand-off is the launch less its start."""
    with tempfile.TemporaryDirectory() as folder:
        code, log = Path(folder, "k.s"), Path(folder, "log.csv")
        code.write_text(compiled(case.build))

        def cycles(kernel: str, workgroups: int, *options: str) -> int:
            command = [tool, "simulate", str(code), "--format=json", "--device=mi355x", f"--kernel={kernel}",
                       f"--grid={workgroups}", *options]
            report = json.loads(subprocess.run(command, check=True, capture_output=True, text=True).stdout)
            return int(report["kernels"][0]["launch"]["cycles"])

        arguments = (f"--arg={16 + 4 * place}={value}" for place, value in enumerate(case.arguments))
        whole = cycles(case.kernel, case.workgroups, f"--issue-log={log}", *arguments)
        if case.kernel != "operation":
            return (whole - cycles("prologue", case.workgroups)) / MHZ
        lines = code.read_text().split("\n")
        with open(log, newline="") as file:
            marks = [int(row["issue_cycle"]) for row in csv.DictReader(file) if "s_setprio" in lines[int(row["line"]) - 1]]
        return (max(marks) - min(marks)) / MHZ


def score(tool: str, table: str) -> bool:
    cases, limit = TABLES[table]
    errors = []
    print(f"{table:<58} measured simulated")
    for case in cases():
        time = simulated(tool, case)
        error = time / case.measured - 1
        errors.append(abs(error))
        print(f"  {case.name:<56} {case.measured:8.1f} {time:9.2f} {error:+6.0%}", flush=True)
    within = sum(error <= limit for error in errors)
    print(f"  median {statistics.median(errors):.0%}, worst {max(errors):.0%}; {within} of {len(errors)} within {limit:.0%}")
    return within == len(errors)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(TABLES):
        sys.exit(__doc__)
    sys.exit(not all([score(sys.argv[1], table) for table in sys.argv[2:] or TABLES]))
