#!/usr/bin/env python3
"""Times wavecnt against LLVM's tools in the same run.

usage: benchmark.py WAVECNT [FILE.s...]     the files are for the comparison with the assembler
"""
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple, Sequence

BODY = """\
  global_load_dword v1, v0, s[0:1]
  ds_read_b32 v2, v0
  v_add_f32 v3, v4, v5
  v_mul_f32 v6, v3, v3
  s_waitcnt vmcnt(0) lgkmcnt(0)
  v_fma_f32 v7, v1, v2, v6
  v_add_u32 v0, 4, v0
  s_add_i32 s4, s4, -1
  s_cmp_lg_u32 s4, 0
"""
HEADER = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\nk:\n'
LOOP_LENGTH = BODY.count("\n") + 1
REPEATS = 3


class Cost(NamedTuple):
    seconds: float
    kibibytes: int


def run(command: Sequence[object]) -> Cost:
    """The best time of a few runs, and the peak resident memory."""
    costs = []
    with tempfile.NamedTemporaryFile("r") as peak:
        for _ in range(REPEATS):
            start = time.perf_counter()
            # A child's own peak would include this interpreter's, which it starts as a copy of.
            done = subprocess.run(["/usr/bin/time", "-q", "-f", "%M", "-o", peak.name, *map(str, command)],
                                  stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
            if done.returncode not in (0, 1, 3):
                sys.exit(f"{command[0]} exits with {done.returncode}")
            costs.append(Cost(time.perf_counter() - start, int(Path(peak.name).read_text())))
    return min(costs)


def simulation(tool: str, folder: Path) -> None:
    trips = 1_000_000 // LOOP_LENGTH
    loop = folder / "loop.s"
    loop.write_text(HEADER + ".Lloop:\n" + BODY + "  s_cbranch_scc1 .Lloop\n")
    ours, longer = (run([tool, "simulate", loop, "--trip", f".Lloop={count}"]) for count in (trips, 10 * trips))
    peer = run(["llvm-mca-22", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx942", f"-iterations={trips}", loop])
    print(f"simulate, a million instructions: {ours.seconds:.3f} s, llvm-mca {peer.seconds:.3f} s: "
          f"{peer.seconds / ours.seconds:.1f} times as fast")
    print(f"simulate, ten times longer: {longer.kibibytes / ours.kibibytes:.2f} times the memory ({longer.kibibytes} KiB)")


def scaling(tool: str, folder: Path) -> None:
    def straight(count: int) -> str:
        return BODY * count

    def blocks(count: int) -> str:
        return "".join(f"  s_cbranch_scc1 .L{n}\n{BODY}.L{n}:\n" for n in range(count))

    def nested(count: int) -> str:
        return "".join(f".L{n}:\n{BODY}" for n in range(count)) + "".join(f"  s_cbranch_scc1 .L{n}\n" for n in reversed(range(count)))

    for shape in (straight, blocks, nested):
        costs = []
        for count in (5_000, 50_000):
            (folder / "large.s").write_text(HEADER + shape(count) + "  s_endpgm\n")
            costs.append(run([tool, "verify-waits", "-j1", folder / "large.s"]))
        print(f"verify-waits, a {shape.__name__} function ten times larger: {costs[1].seconds / costs[0].seconds:.1f} times the time, "
              f"{costs[1].kibibytes / costs[0].kibibytes:.1f} times the memory")


def assembly(tool: str, paths: list[str]) -> None:
    ours = peer = 0.0
    for path in paths:
        gpu = re.findall(r"--(gfx\w+)", Path(path).read_text())[0]
        ours += run([tool, "verify-waits", "-j1", path]).seconds
        peer += run(["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-filetype=obj", "-o", os.devnull, path]).seconds
    print(f"verify-waits, {len(paths)} files, one process each: {ours:.2f} s, llvm-mc {peer:.2f} s: {peer / ours:.1f} times as fast")


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        simulation(sys.argv[1], Path(folder))
        scaling(sys.argv[1], Path(folder))
    if len(sys.argv) > 2:
        assembly(sys.argv[1], sys.argv[2:])


if __name__ == "__main__":
    main()
